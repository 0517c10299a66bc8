"""Words with several senses, settled by their neighbours."""

from collections.abc import Callable

from graphs.reading.lexicon import VERB_TAGS
from graphs.reading.tokens import Row, Token

VALUES = ("quantity", "borrower", "date", "target", "reference")
_SUBJECTS = ("borrower", "stranger", "i", "they", "my", "their", "you")


def settle_senses(row: Row) -> None:
    for at, token in enumerate(row):
        for tag in [tag for tag in token.tags if tag in _RULES]:
            if token.has(tag):
                _RULES[tag](row, at)


def _become(token: Token, *tags: str) -> None:
    token.tags = dict.fromkeys(("word", *tags, *token.tags.keys() & {"banking"}), "")


def _drop(token: Token, *tags: str) -> None:
    for tag in tags:
        token.tags.pop(tag, None)


def _no(row: Row, at: int) -> None:
    """As in "loan no 8832", "3000 no 3500" and "no receipt"."""
    token, before, following = row[at], row[at - 1], row[at + 1]
    if token.has("guessed"):
        _become(token, "filler")
    if token.key != "no":
        return
    numbered = (
        before.has("bare")
        and len(before.key) < 3
        and row[row.skip(at + 1, "stop", most=1)].has("locative_before", "label")
    )
    if numbered:
        _become(token, "label")  # "10 no. market"
    elif before.has("id", "label", "code", "loan", "till", "channel", "my", "their", "that", "to") or following.has(
        "owner"
    ):
        _become(token, "number")
    elif following.has(
        *VALUES, "stop", "comma", "correction", "not", "that", "i", "they", "filler", "retract", "auxiliary", "it_was"
    ):
        _become(token, "correction", "weak")
    else:
        _become(token, "not")


def _not_after(row: Row, at: int) -> None:
    """Hindi "3000 nahi 3500" corrects, where "3000 nahi diye" denies."""
    before = row[row.skip(at - 1, "doer", "source", "recipient", "owner", "title", step=-1)]
    following = row[row.skip(at + 1, "comma", "correction", "only", most=2)]
    same_kind = any(before.has(kind) and following.has(kind) for kind in VALUES)
    afterthought = before.has("comma", "stop") and not before.has("edge", "line") and following.has(*VALUES)
    after_verb = before.has("past") and row[at - 2].has("quantity") and row[at + 1].has("quantity")
    if row[at + 1].has("after") and row[row.skip(at + 2, "comma", "only", most=2)].has(*VALUES):  # "nai nai 3500"
        _become(row[at + 1], "correction")
        _become(row[at], "correction")
    elif same_kind or afterthought or after_verb:
        _become(row[at], "correction")


def _coaxing(row: Row, at: int) -> None:
    """As in "update kar do na"."""
    urged = row[at - 1].has("book", "send", "do", "light") and not row[at - 1].has("past")
    if row[at].key in ("na", "ना") and urged and row[at + 1].has("stop", "comma", "title", "please"):
        _become(row[at], "please")
    elif row[at].key in ("na", "ना") and row[at - 1].has("past") and row[at + 1].has("comma"):
        _become(row[at], "tag_question")  # "de di na, add kar do"


def _hedge_near(row: Row, at: int) -> None:
    """Swahili "kama" is "about" beside a sum, and "if" elsewhere."""
    beside = row[at + 1].has("quantity") or (row[at - 1].has("quantity") and not row[at].has("if", "for"))
    if (beside and not row[at].has("for")) or (beside and row[at - 1].has(*VERB_TAGS)):
        _become(row[at], "hedge")
    elif row[at].has("if") and row[at + 1].has("advance", "instalment", "payment"):
        _become(row[at], "filler")
    else:
        _drop(row[at], "hedge_near")
        row[at].tag("filler")


def _roughly(row: Row, at: int) -> None:
    """As in "about 500", but not "about her loan" or "around noon"."""
    beside = (row[row.skip(at + 1, "filler", most=1)], row[at - 1])
    if not any(token.has("quantity") for token in beside) or row[at + 1].has("count"):
        _become(row[at], "filler")


def _or(row: Row, at: int) -> None:
    if row[at].key == "ya" and not (
        row[at - 1].has("last_in_clause", *VALUES) and row[row.skip(at + 1, "and", "hedge")].has(*VALUES)
    ):
        _become(row[at], "filler")


def _auxiliary(row: Row, at: int) -> None:
    """As in "did she pay", against "have received"."""
    if row[at].has("light") and row[row.skip(at - 1, "not", step=-1, most=1)].has(*VERB_TAGS):
        _drop(row[at], "auxiliary")
        return
    _drop(row[at], "light", "last_in_clause")
    opens = row[row.skip(at - 1, "greeting", "please", "title", "okay", step=-1)].has("stop", "comma", "and", "but")
    following = row[at + 1]
    subject = following.has(*_SUBJECTS, "determiner", "article") or following.key in ("there", "it", "any")
    subject = subject or (following.has("bare") and not row[at + 2].has("to", "from", "for"))
    anywhere = following.has("i", "you") and row[at].key not in ("have", "had")
    if anywhere or (opens and (subject or _is_inverted(row, at))):
        row[at].tag("ask", "yes_or_no")


def _is_inverted(row: Row, at: int) -> bool:
    """As in "can foreigners borrow". "Is" and "do" are also Hindi words."""
    return row[at].key in ("can", "does", "are", "must", "should") and row[at + 1].has(
        "unknown", "human", "id", "relative"
    )


def _any(row: Row, at: int) -> None:
    if row[at - 1].has("stop", "comma"):
        row[at].tag("ask")


def _relative_word(row: Row, at: int) -> None:
    """As in "it is Rose who paid", against "who paid?"."""
    opens = row[row.skip(at - 1, "greeting", "please", "title", "okay", step=-1)].has("stop", "show", "ask")
    still_to_happen = row[at + 1].has("i") and row[at + 2].has(*VERB_TAGS) and not row[at + 2].has("past")
    if row[at].key == "when" and still_to_happen and not opens:
        _become(row[at], "if", "until")  # "I will pay when I get paid"
        return
    inverted = row[at + 1].has("auxiliary", "owner") and row[at].key not in ("which", "who")
    if not inverted and (not opens or (row[at].key == "when" and row[at + 1].has("i", "they", "borrower"))):
        _become(row[at], "filler")


def _leave(row: Row, at: int) -> None:
    """As in "she left 500", against "she left town" and "500 left"."""
    if not row[row.skip(at + 1, "me", "hedge", "hedge_near", "filler", "only", "money", most=2)].has(
        "quantity"
    ) and not (row[at].has("me") and row[at + 1].has("money", "banknote")):
        _become(
            row[at],
            *(
                ("rest", "status")
                if (row[at - 1].has("quantity", "auxiliary", "how_much", "owner") and not row[at + 1].has("borrower"))
                or row[at + 1].has("query")
                else ("filler",)
            ),
        )


def _channel(row: Row, at: int) -> None:
    """As in "mpesa 500 to 0700…", where the service is the verb."""
    if row[at].has("money") or not row[row.skip(at - 1, "please", "filler", step=-1)].has("stop", "comma", "and"):
        return
    ahead = [row[place] for place in range(at + 1, at + 12)]
    payee = next(
        (
            place
            for place, token in enumerate(ahead)
            if token.has("target", "stop", "from", "past") and not token.has("to")
        ),
        None,
    )
    if row[at].has("sends") and payee is not None and ahead[payee].has("target"):
        row[at].tag("send")


def _noun_or_verb(row: Row, at: int) -> None:
    """As in "the deposit", "by transfer" and "receipt book"."""
    if row[at].has("banknote") and row[at + 1].has("of"):
        _become(row[at], "filler", "banknote")
    elif row[at - 1].key in (
        "a",
        "the",
        "by",
        "via",
        "bank",
        "receipt",
        "my",
        "her",
        "his",
        "your",
        "cash",
        "upi",
        "neft",
    ):
        kind = "payment" if row[at].has("pay", "send") else "filler"
        if not row[at + 1].has("last_in_clause"):
            _become(row[at], kind)


def _owner(row: Row, at: int) -> None:
    """Hindi "payment ki" is "made a payment"."""
    if (
        row[at].key in ("ki", "की")
        and row[at - 1].has("payment", "pay", "send", "channel")
        and row[at + 1].has("stop", "comma", "filler")
    ):
        _become(row[at], "do", "past", "last_in_clause")


def _place_name(row: Row, at: int) -> None:
    """As in "Tabaka group", which chances to parse as a verb."""
    name = row[at - 1]
    if name.text.istitle() and name.has("conjugated") and not name.has("past"):
        _become(name, "unknown")


def _conjugated(row: Row, at: int) -> None:
    token = row[at]
    if token.has("passive") and token.has("pay", "send") and not token.has("for_someone"):
        _drop(token, "pay", "send")  # "nimepewa": I was given
        token.tag("get")
    if token.has("passive") and token.has("i") and token.has("send"):
        _drop(token, "send")
        token.tag("get")
    if token.key.startswith("ku") and row[at - 1].key == "na":  # "ameuza na kulipa": sold, and paid
        first = row[row.skip(at - 2, "unknown", "filler", "count", "quantity", "label", "their", step=-1)]
        token.tag(*first.tags.keys() & {"past", "future", "they", "i"})
    if token.has("if") and token.has("filler", "trade") and not row[at - 1].has("stop", "comma", "and", "but"):
        _drop(token, "if")  # "akipeleka maziwa": as he was taking the milk
    if token.has("wish") and token.has("past", "future", "present") and token.has("pay", "send", "get", "book"):
        _drop(token, "wish")  # an English stem that ends in e


def _compound_verb(row: Row, at: int) -> None:
    """In "chuka dega" the last verb gives the tense."""
    following = row[at + 1]
    if (
        following.key in ("ke", "kar", "के", "कर")
        and row[at + 2].has("past")
        and not row[at].has("past", "book", "light")
    ):
        _become(following, "filler")  # "bhar ke gaya", "nikaal ke diya"
        if row[at + 2].has("pay") and not row[at].has("pay", "send", "do"):
            _become(row[at], "filler")
    elif row[at].has("stem") and following.has("last_in_clause") and following.has("light", "pay", "do"):
        _drop(row[at], "past")


def _until(row: Row, at: int) -> None:
    if row[at].has("if") and row[row.skip(at + 1, "filler", "next")].has("date"):
        _become(row[at], "deadline")


def _and(row: Row, at: int) -> None:
    """Hindi "500 aur diye" is "gave 500 more". Swahili "na" is also "with" and "by"."""
    before, following = row[at - 1], row[at + 1]
    if (
        row[at].key in ("also", "pia")
        and before.has("borrower", "they", "auxiliary")
        and following.has(*VERB_TAGS, "auxiliary")
    ):
        _become(row[at], "also")
    elif before.has("quantity") and row[at].has("extra") and following.has("stop", "comma"):
        _become(row[at], "hedge")  # "3000 plus"
    elif before.has("quantity") and following.has("last_in_clause"):
        _become(row[at], "extra")
    elif row[at].key == "na" and following.has("quantity") and _came_just_now(row, at):
        _become(row[at], "with")
    elif row[at].key == "na" and (before.has("passive") or (row[at - 2].has("passive") and following.has("borrower"))):
        _become(row[at], "from")


def _came_just_now(row: Row, at: int) -> bool:
    """As in "amefika ofisi na 1850"."""
    return row[row.skip(at - 1, "filler", "date", "count", "to", "unknown", "now", step=-1)].has("come")


def _wish(row: Row, at: int) -> None:
    """Hindi "dene hain" is "have to pay", but "dene par" is "on paying"."""
    token = row[at]
    if (
        token.has("last_in_clause")
        and token.key.endswith(("ne", "ने"))
        and row[at + 1].has("recipient", "source", "owner")
    ):
        _become(token, "filler")
    elif token.has("last_in_clause") and row[at + 1].key in ("tha", "thi", "the", "था", "थी", "थे"):
        token.tag("duty")
    elif not token.has(*VERB_TAGS) or (token.has("last_in_clause") and token.has("pay")):
        token.tag("intends")


def _epithet(row: Row, at: int) -> None:
    """As in "Shadrack wa nduthi", Shadrack the rider."""
    if row[at].key == "wa" and row[at - 1].has("borrower") and row[at + 1].has("unknown", "elsewhere", "label"):
        _become(row[at + 1], "filler")
        if row[at + 2].has("unknown") and not row[at + 2].has("daylike"):
            _become(row[at + 2], "filler")


def _after_doing(row: Row, at: int) -> None:
    """As in "baada ya kuuza maziwa", which begins a remark."""
    if row[at].has("within") and row[at + 1].key.startswith("ku"):
        _become(row[at], "but", "timing")


def _by(row: Row, at: int) -> None:
    if row[at].key == "by" and row[at + 1].has("date"):
        _become(row[at], "deadline")


def _but(row: Row, at: int) -> None:
    """Hindi "par" is "on", but after a verb it is "but"."""
    after_verb = row[row.skip(at - 1, "filler", "comma", step=-1)].has("past") and not row[at - 1].has("place")
    if row[at].key in ("par", "pr", "पर") and (after_verb or row[at - 1].has("is", "comma")):
        _become(row[at], "but", "contrast")


def _got(row: Row, at: int) -> None:
    """As in "it got entered twice"."""
    if row[at].key == "got" and row[at + 1].has("past"):
        _become(row[at], "filler")


def _retract(row: Row, at: int) -> None:
    """As in "send 2000, ruko 2400" or "paid 2000, strike that, 2400"."""
    if row[at].has("retract") and row[at + 1].has("quantity") and row[at].key not in ("ignore", "disregard", "stop"):
        _become(row[at], "correction")
    elif row[row.skip(at - 1, "comma", "stop", step=-1)].has("quantity") and row[at + 1].key == "that":
        value = row.skip(at + 2, "comma", "it_was")
        if row[value].has("quantity") and row[value + 1].has("stop"):
            _become(row[at], "correction")


def _to(row: Row, at: int) -> None:
    """After a Hindi verb, "to" is "then"."""
    if (
        row[at].key == "to"
        and row[at - 1].has("relative")
        and row[at + 1].has("borrower")
        and row[at + 2].has("auxiliary", "pay")
    ):
        _become(row[at], "of")  # "the husband to Nancy has brought"
    elif (
        row[at].key == "to"
        and row[row.skip(at - 1, "filler", step=-1)].has("last_in_clause")
        and not row[at + 1].has("target")
    ):
        _become(row[at], "but")


def _since(row: Row, at: int) -> None:
    """As in "since she will be away" or "as we were closing", which begin a remark."""
    if row[at + 1].has("i", "they") or (row[at + 1].has("my", "their") and row[at + 3].has("auxiliary")):
        _become(row[at], "but")


def _star(row: Row, at: int) -> None:
    """A last line of "*1750" corrects."""
    apart = row[at - 1].has("line") or not row.touches(at)
    if apart and row[at + 1].has(*VALUES) and row.touches(at + 1) and row[at + 2].has("edge"):
        _become(row[at], "correction")


def _relative(row: Row, at: int) -> None:
    """As in "Bwana Wycliffe", against "my brother Wycliffe"."""
    name = row[at + 1]
    if name.has("unknown") and name.text.istitle() and not row[at - 1].has("my", "their", "owner"):
        _become(row[at], "title")


def _shri(row: Row, at: int) -> None:
    if row[at].key == "sh" and row[row.skip(at + 1, "stop", most=1)].has("borrower"):
        _become(row[at], "title")


def _trade(row: Row, at: int) -> None:
    """As in "the buying centre"."""
    if row[at - 1].has("determiner", "at", "article") and row[at + 1].has("locative_before", "filler"):
        _become(row[at], "filler")


def _actually(row: Row, at: int) -> None:
    """As in "did not actually pay"."""
    if row[at].key == "actually" and row[at + 1].has(*VERB_TAGS) and not row[at - 1].has("stop", "comma", *VALUES):
        _become(row[at], "filler")


_RULES: dict[str, Callable[[Row, int], None]] = {
    "weak": _no,
    "not": _coaxing,
    "timing": _after_doing,
    "locative_before": _place_name,
    "correction": _actually,
    "trade": _trade,
    "reason": _since,
    "star": _star,
    "relative": _relative,
    "currency": _shri,
    "after": _not_after,
    "hedge_near": _hedge_near,
    "roughly": _roughly,
    "or": _or,
    "auxiliary": _auxiliary,
    "relative_word": _relative_word,
    "leave": _leave,
    "channel": _channel,
    "noun": _noun_or_verb,
    "owner": _owner,
    "to": _to,
    "any": _any,
    "get": _got,
    "retract": _retract,
    "cancel": _retract,
    "from": _by,
    "recipient": _but,
    "wish": _wish,
    "of": _epithet,
    "and": _and,
    "until": _until,
    "last_in_clause": _compound_verb,
    "conjugated": _conjugated,
}
