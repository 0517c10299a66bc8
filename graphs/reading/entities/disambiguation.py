"""Words with several senses, settled by their neighbours."""

from collections.abc import Callable

from graphs.reading.entities.self_corrections import SLIP_RULES, VALUES
from graphs.reading.lexicon import VERB_TAGS
from graphs.reading.tokens import Row, Token

_SUBJECTS = ("borrower", "stranger", "i", "they", "my", "their", "you")


def settle_senses(row: Row) -> None:
    for at, token in enumerate(row):
        for tag in [tag for tag in token.tags if tag in _RULES]:
            if token.has(tag):
                _RULES[tag](row, at)


def _drop(token: Token, *tags: str) -> None:
    for tag in tags:
        token.tags.pop(tag, None)


def _hedge_near(row: Row, at: int) -> None:
    """Swahili "kama" is "about" beside a sum, and "if" elsewhere."""
    beside = row[at + 1].has("quantity") or (row[at - 1].has("quantity") and not row[at].has("if", "for"))
    if (beside and not row[at].has("for")) or (beside and row[at - 1].has(*VERB_TAGS)):
        row[at].become("hedge")
    elif row[at].has("if") and row[at + 1].has("advance", "instalment", "payment"):
        row[at].become("filler")
    else:
        _drop(row[at], "hedge_near")
        row[at].tag("filler")


def _roughly(row: Row, at: int) -> None:
    """As in "about 500", but not "about her loan" or "around noon"."""
    beside = (row[row.skip(at + 1, "filler", most=1)], row[at - 1])
    if not any(token.has("quantity") for token in beside) or row[at + 1].has("count"):
        row[at].become("filler")


def _or(row: Row, at: int) -> None:
    if row[at].key == "ya" and not (
        row[at - 1].has("last_in_clause", *VALUES) and row[row.skip(at + 1, "and", "hedge")].has(*VALUES)
    ):
        row[at].become("filler")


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
        row[at].become("if", "until")  # "I will pay when I get paid"
        return
    inverted = row[at + 1].has("auxiliary", "owner") and row[at].key not in ("which", "who")
    if not inverted and (not opens or (row[at].key == "when" and row[at + 1].has("i", "they", "borrower"))):
        row[at].become("filler")


def _leave(row: Row, at: int) -> None:
    """As in "she left 500", against "she left town" and "500 left"."""
    if not row[row.skip(at + 1, "me", "hedge", "hedge_near", "filler", "only", "money", most=2)].has(
        "quantity"
    ) and not (row[at].has("me") and row[at + 1].has("money", "banknote")):
        row[at].become(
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
        row[at].become("filler", "banknote")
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
            row[at].become(kind)


def _owner(row: Row, at: int) -> None:
    """Hindi "payment ki" is "made a payment"."""
    if (
        row[at].key in ("ki", "की")
        and row[at - 1].has("payment", "pay", "send", "channel")
        and row[at + 1].has("stop", "comma", "filler")
    ):
        row[at].become("do", "past", "last_in_clause")


def _place_name(row: Row, at: int) -> None:
    """As in "Tabaka group", which chances to parse as a verb."""
    name = row[at - 1]
    if name.text.istitle() and name.has("conjugated") and not name.has("past"):
        name.become("unknown")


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
        following.become("filler")  # "bhar ke gaya", "nikaal ke diya"
        if row[at + 2].has("pay") and not row[at].has("pay", "send", "do"):
            row[at].become("filler")
    elif row[at].has("stem") and following.has("last_in_clause") and following.has("light", "pay", "do"):
        _drop(row[at], "past")


def _until(row: Row, at: int) -> None:
    if row[at].has("if") and row[row.skip(at + 1, "filler", "next")].has("date"):
        row[at].become("deadline")


def _and(row: Row, at: int) -> None:
    """Hindi "500 aur diye" is "gave 500 more". Swahili "na" is also "with" and "by"."""
    before, following = row[at - 1], row[at + 1]
    if (
        row[at].key in ("also", "pia")
        and before.has("borrower", "they", "auxiliary")
        and following.has(*VERB_TAGS, "auxiliary")
    ):
        row[at].become("also")
    elif before.has("quantity") and row[at].has("extra") and following.has("stop", "comma"):
        row[at].become("hedge")  # "3000 plus"
    elif before.has("quantity") and following.has("last_in_clause"):
        row[at].become("extra")
    elif row[at].key == "na" and following.has("quantity") and _came_just_now(row, at):
        row[at].become("with")
    elif row[at].key == "na" and (before.has("passive") or (row[at - 2].has("passive") and following.has("borrower"))):
        row[at].become("from")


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
        token.become("filler")
    elif token.has("last_in_clause") and row[at + 1].key in ("tha", "thi", "the", "था", "थी", "थे"):
        token.tag("duty")
    elif not token.has(*VERB_TAGS) or (token.has("last_in_clause") and token.has("pay")):
        token.tag("intends")


def _epithet(row: Row, at: int) -> None:
    """As in "Shadrack wa nduthi", Shadrack the rider."""
    if row[at].key == "wa" and row[at - 1].has("borrower") and row[at + 1].has("unknown", "elsewhere", "label"):
        row[at + 1].become("filler")
        if row[at + 2].has("unknown") and not row[at + 2].has("daylike"):
            row[at + 2].become("filler")


def _after_doing(row: Row, at: int) -> None:
    """As in "baada ya kuuza maziwa", which begins a remark."""
    if row[at].has("within") and row[at + 1].key.startswith("ku"):
        row[at].become("but", "timing")


def _by(row: Row, at: int) -> None:
    if row[at].key == "by" and row[at + 1].has("date"):
        row[at].become("deadline")


def _but(row: Row, at: int) -> None:
    """Hindi "par" is "on", but after a verb it is "but"."""
    after_verb = row[row.skip(at - 1, "filler", "comma", step=-1)].has("past") and not row[at - 1].has("place")
    if row[at].key in ("par", "pr", "पर") and (after_verb or row[at - 1].has("is", "comma")):
        row[at].become("but", "contrast")


def _got(row: Row, at: int) -> None:
    """As in "it got entered twice"."""
    if row[at].key == "got" and row[at + 1].has("past"):
        row[at].become("filler")


def _to(row: Row, at: int) -> None:
    """After a Hindi verb, "to" is "then"."""
    if (
        row[at].key == "to"
        and row[at - 1].has("relative")
        and row[at + 1].has("borrower")
        and row[at + 2].has("auxiliary", "pay")
    ):
        row[at].become("of")  # "the husband to Nancy has brought"
    elif (
        row[at].key == "to"
        and row[row.skip(at - 1, "filler", step=-1)].has("last_in_clause")
        and not row[at + 1].has("target")
    ):
        row[at].become("but")


def _since(row: Row, at: int) -> None:
    """As in "since she will be away" or "as we were closing", which begin a remark."""
    if row[at + 1].has("i", "they") or (row[at + 1].has("my", "their") and row[at + 3].has("auxiliary")):
        row[at].become("but")


def _relative(row: Row, at: int) -> None:
    """As in "Bwana Wycliffe", against "my brother Wycliffe"."""
    name = row[at + 1]
    if name.has("unknown") and name.text.istitle() and not row[at - 1].has("my", "their", "owner"):
        row[at].become("title")


def _shri(row: Row, at: int) -> None:
    if row[at].key == "sh" and row[row.skip(at + 1, "stop", most=1)].has("borrower"):
        row[at].become("title")


def _trade(row: Row, at: int) -> None:
    """As in "the buying centre"."""
    if row[at - 1].has("determiner", "at", "article") and row[at + 1].has("locative_before", "filler"):
        row[at].become("filler")


_RULES: dict[str, Callable[[Row, int], None]] = {
    **SLIP_RULES,
    "timing": _after_doing,
    "locative_before": _place_name,
    "trade": _trade,
    "reason": _since,
    "relative": _relative,
    "currency": _shri,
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
    "from": _by,
    "recipient": _but,
    "wish": _wish,
    "of": _epithet,
    "and": _and,
    "until": _until,
    "last_in_clause": _compound_verb,
    "conjugated": _conjugated,
}
