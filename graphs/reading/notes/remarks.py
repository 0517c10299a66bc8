"""The clauses that no action took. Each must be shown not to be about the money that is to move."""

from graphs.reading.entities.borrowers import VERBS
from graphs.reading.entities.names import shared
from graphs.reading.notes.clauses import Clause
from graphs.reading.notes.harmless import HARMLESS, THINGS, is_its_day, names_a_place, precedes, tag_set
from graphs.reading.notes.partial_drafts import PartialDraft
from graphs.reading.notes.speech_acts import Act
from graphs.reading.tokens import Row

SHORTEST_SENTENCE = 4  # words; a shorter remark may be a label on the sum, such as "burial fund"

_OF_A_REMARK = HARMLESS | tag_set("""
    counted checking remind trade owe duty promise talk show said wish intends future next later trails status rest
    accrued penalty policy rules ask how_much when where yes_or_no relative_word any can unit weeks months days
    to_another instead instead_before habit expecting principal in_all_so_far since extra each shared other_business
    elsewhere not nothing after roughly
""")
_SUBJECTS = ("they", "their", "borrower", "relative", "somebody", "title", "my")
_EXPLAIN_A_SUM = ("trade", "owe", "duty", "promise", "status", "rest", "ask", "instalment", "loan", "penalty")
_THE_MONEY = ("money", "payment", "channel", "code", "instalment", "checking", *VERBS)


def is_harmless(remark: Clause, entry: PartialDraft) -> bool:
    if _is_gibberish(remark):
        return False
    if _is_an_apology(remark, entry) or _excuses_the_delay(remark, entry) or _says_it_was_checked(remark):
        return True
    if remark.has("not_a_payment") or _may_unsettle(remark, entry):
        return False
    row, off_topic = remark.row, _is_about_something_else(remark, entry)
    return all(_is_known(remark, row, at, entry, off_topic) for at in range(len(row)))


def leaves_it_unchecked(remark: Clause) -> bool:
    """As in "I have to count it" or "the figure is from my diary"."""
    if not (remark.does("show") or remark.has("checking")):
        return False
    if remark.has("not"):
        return not (remark.has("checking") and remark.does("come", "get"))  # "but no SMS came"
    done = remark.has("counted") or any(token.has("past") for token in remark.all("show", "checking"))
    still_to_do = remark.has("future", "present", "intends", "rest", "later", "i", "checking")
    return still_to_do and not done and not remark.has("how_much", "penalty")


def _is_gibberish(remark: Clause) -> bool:
    """With not one known word in it, there is no telling what it is about."""
    words = remark.all("word", "borrower", "stranger")
    return len(words) > 2 and all(word.has("unknown", "stranger") and not word.has("everyday") for word in words)


def _is_an_apology(remark: Clause, entry: PartialDraft) -> bool:
    """It stands between a slip and its correction."""
    is_the_slip = len(remark.tokens) == 1 and remark.has("borrower") and remark.end < entry.clause.start
    if is_the_slip and entry.clause.joined_by("correction") and entry.who is entry.clause.tokens[0]:
        return True  # "Peter, sorry, Lucy paid"
    return any(remark.start in apology for apology in entry.corrections[-2:]) and not remark.has("hedge", "advance")


def _excuses_the_delay(remark: Clause, entry: PartialDraft) -> bool:
    """A note of an earlier day mostly says why it comes late, in any words that raise no doubt and hold no fact."""
    is_late = entry.act is Act.PAID and entry.day is not None and not entry.day.has("today")
    doubts = ("hedge", "checking", "if", "wrong", "retract", "currency", "elsewhere", "advance", "next", "get")
    facts = ("sum", "borrower", "target", "reference", "money", "payment", "not_a_payment")
    if (
        not is_late
        or (len(remark.tokens) == 1 and not remark.has("conjugated"))
        or remark.has(*doubts, *facts)
        or remark.does("show", "cancel")
    ):
        return False
    on_its_day = all(is_its_day(day, entry, remark.row) for day in remark.all("date"))
    return on_its_day and (remark.does("book") or not remark.does("pay"))


def _says_it_was_checked(remark: Clause) -> bool:
    """As in "gave her a receipt" or "I have counted it"."""
    is_done = (remark.has("slip") and remark.has("past", "please")) or remark.has("counted")
    return is_done and not (remark.query or remark.has("not", "sum", "date", "hedge", "future", "intends", "to", "ask"))


def _is_known(remark: Clause, row: Row, at: int, entry: PartialDraft, off_topic: bool) -> bool:
    token = row[at]
    if token.has("date", "quantity", "count", "reference"):
        return _is_its_own_fact(remark, row, at, entry)
    if token.has("wrong"):
        return bool(entry.corrections)
    if token.has("borrower", "denied", "everyday") or (token.has("filler") and token.has("elsewhere")):
        return True
    if token.has("daylike") and entry.day is None and (len(row) < 3 or row[at - 1].key == "on"):
        return False
    if token.has("unknown", "stranger", "elsewhere", "unknown_verb"):
        return off_topic or remark.does("trade") or remark.has("ask") or names_a_place(row, at)
    if token.has("month") and (remark.looks_ahead or row[at - 1].has("for", "of", "since", "deadline")):
        return True
    if token.has("vague_day", "last", "ago", "month"):
        of_her_own = off_topic and remark.has("they", "their") and not precedes(remark, entry)
        return (
            entry.day is not None
            or of_her_own
            or remark.has("borrower", "not", "owe", "duty")
            or row[at + 1].has("owner")
        )
    if token.has("hedge", "if"):
        return remark.does("trade")
    return token.tags.keys() <= _OF_A_REMARK


def _is_its_own_fact(remark: Clause, row: Row, at: int, entry: PartialDraft) -> bool:
    """A figure that follows the payment may be a correction of it, and one beside another name a second payment."""
    token = row[at]
    if token.has("reference"):
        return token is entry.reference
    if token.has("count"):
        return len(row) > 1 or not token.has("quantity")
    if token.has("date"):
        beside_its_day = entry.day is not None and bool(remark.verb or remark.has("not"))
        return remark.looks_ahead or remark.does("owe", "duty") or beside_its_day or is_its_day(token, entry, row)
    of_another = _names_another(remark, entry)
    if precedes(remark, entry) and not of_another and len(row) > 1:
        return True
    only_denied = row[0].has("not") and row.skip(1, "copula", "determiner", "instalment", "their") == at
    return (
        only_denied
        or (remark.has("not") and of_another)
        or (remark.has(*_EXPLAIN_A_SUM) and not (remark.has("said") and remark.has("i")))
    )


def _is_about_something_else(remark: Clause, entry: PartialDraft) -> bool:
    """It has a subject of its own or is a whole sentence, and does not speak of money."""
    has_a_subject = remark.has(*_SUBJECTS, "copula", "trade")
    if precedes(remark, entry):  # it cannot take back what is still to be said, but it may be a heading
        is_close = entry.implied or remark.sentence == entry.clause.sentence
        is_a_heading = remark.has("elsewhere") or (len(remark.tokens) <= 2 and is_close and not remark.has("past"))
        return has_a_subject or remark.has("i") or not is_a_heading
    length = len(remark.tokens) + remark.has("auxiliary", "is", "conjugated")
    length += remark.joined_by("timing") or remark.has("timing")
    is_a_sentence = length >= SHORTEST_SENTENCE and not remark.has("elsewhere", "for", "behalf_before")
    return (has_a_subject or is_a_sentence) and not _speaks_of_the_money(remark)


def _may_unsettle(remark: Clause, entry: PartialDraft) -> bool:
    """Harmless words may still cast doubt on the payment, wherever they stand."""
    if remark.does("show") or remark.has("checking"):
        if leaves_it_unchecked(remark):
            return True
        if remark.has("not"):
            return False
    was_booked = remark.does("book") and remark.does("past") and not remark.has("not", "wish", "filler")
    joins_in = _names_another(remark, entry) and not (
        remark.verb or remark.has("not", "status", "said", "unknown", "copula")
    )
    must_wait = remark.joined_by("timing", "extra") or remark.has("timing", "not", "later", "future")
    if was_booked or joins_in or _denies_it(remark) or (entry.act is Act.SEND and must_wait):
        return True
    asks_of_the_book = remark.has("status", "policy", "penalty", "rest", "how_much")
    return not (asks_of_the_book or precedes(remark, entry)) and _is_an_afterthought(remark, entry)


def _denies_it(remark: Clause) -> bool:
    if not remark.has("not") or remark.has("entry") or remark.does("book") or remark.before_a_list:
        return False  # "not booked yet" is no worry
    of_others = remark.has("sum", "borrower", "date", "rest", "stranger") or not _speaks_of_the_money(remark)
    return not of_others or _says_nothing(remark)


def _is_an_afterthought(remark: Clause, entry: PartialDraft) -> bool:
    """As in "right?", "so his wife says", "but I refused it", "it was for the fees" or "and next week's"."""
    if (remark.query or remark.has("ask")) and not remark.has("borrower", "when"):
        return True
    if remark.has("said") and (remark.has("relative", "somebody", "i") or _points_back(remark)):
        return True
    if remark.joined_by("correction") and not entry.corrections:
        return _speaks_of_the_money(remark) or _says_nothing(remark) or remark.has("unknown", "count", "not")
    explained = remark.has("not", "duty", "future", "promise", "habit", "book", "ask", "do", "given_me")
    if remark.does("pay", "send") and not explained:
        return True
    earmarks = _says_nothing(remark) or (not remark.looks_ahead and remark.has("for", "of", "owner", "extra"))
    return not remark.has("borrower") and (
        (remark.joined_by("contrast") and not _is_another_trouble(remark))
        or (_points_back(remark) and not remark.does("book", "get") and remark.has("past", "trade", "for", "of", "to"))
        or (remark.does("owe") and not remark.joint and not remark.has("sum"))  # "paid 500 short"
        or (remark.has("next") and earmarks)
        or (entry.act is Act.SEND and remark.joined_by("and"))
    )


def _is_another_trouble(remark: Clause) -> bool:
    """As in "but her child is ill"."""
    of_the_borrower = remark.has("they", "their", "relative") or (
        remark.has("everyday", "copula") and not remark.has("i", "not")
    )
    return of_the_borrower and not (_speaks_of_the_money(remark) or _says_nothing(remark))


def _names_another(remark: Clause, entry: PartialDraft) -> bool:
    return entry.who is not None and any(
        not shared(who.value.ids, entry.who.value.ids) for who in remark.all("borrower")
    )


def _speaks_of_the_money(remark: Clause) -> bool:
    met = remark.has("locative_before") and remark.does("get") and not remark.has("money", "payment", "pay", "send")
    return (remark.has(*_THE_MONEY) and not met) or _points_back(remark)


def _says_nothing(remark: Clause) -> bool:
    """As in "not really" or "but still", which can only be about what went before."""
    return len(remark.tokens) <= 2 and not remark.has("borrower", "everyday", "conjugated", "nothing", "sum", "date")


def _points_back(remark: Clause) -> bool:
    """As in "it was for the burial", but not "this week"."""
    row = remark.row
    return any(
        token.has("that", "it_was")
        and not (row[at + 1].has("unit", "everyday") or row[at - 1].has(*THINGS, "filler", "label"))
        for at, token in enumerate(row)
    )
