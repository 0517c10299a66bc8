"""Money moves with no tap only if every word and figure of the message has an account.

The lists here say what is harmless, not what is suspect. So a word or a turn of phrase that nobody foresaw costs the
sender a tap, and never a wrong booking.
"""

from collections.abc import Sequence

from graphs.reading.borrowers import SMALLEST_PLAIN_SUM, VERBS
from graphs.reading.clauses import Clause
from graphs.reading.entries import Entry
from graphs.reading.names import shared
from graphs.reading.note import Note
from graphs.reading.purposes import has_odd_purpose, is_given_money
from graphs.reading.speech import Act
from graphs.reading.tokens import Row, Token

SHORTEST_SENTENCE = 4  # words; a shorter remark may be a label on the sum, such as "burial fund"


def _tags(names: str) -> frozenset[str]:
    return frozenset(names.split())


# Words that leave the sum, the day and the payer as they were read, wherever they stand.
_HARMLESS = _tags("""
    word phrase guessed conjugated last_in_clause stem light shy same_day counted some_time home point numeral scale
    day_of_month_before attendance times noun past present filler determiner article i they me my their you given_me
    to_me applied passive for_someone relative_clause that title human somebody anybody relative name_too doer source
    recipient owner of from to for purpose with via via_before behalf behalf_before at within locative locative_before
    auxiliary copula it_was only already now please greeting thanks okay dash colon equals slash pay send get book
    come do leave loan instalment payment money whole all channel sends prompt till paybill account id number code
    label place lender entry ordinal clock link also correct each timing deadline day_of_month reason star is slip
    banking banknote cents
""")
_OF_AN_ADVANCE = _tags("advance change next later trails extra part rest status total said unit weeks months days")
_OF_AN_ORDER = _tags("wish intends can future ask yes_or_no to_another cancel part")
_OF_A_REMARK = _tags("""
    month counted checking remind trade owe duty promise talk show said wish intends future next later trails status
    rest accrued penalty policy rules ask how_much when where yes_or_no relative_word any can unit weeks months days
    to_another instead instead_before habit expecting principal in_all_so_far since extra each shared other_business
    elsewhere not nothing after roughly
""")
_THINGS = ("unknown", "stranger", "elsewhere", "other_business", "unit")  # harmless in the name of a place
_SUBJECTS = ("they", "their", "borrower", "relative", "somebody", "title", "my")
_EXPLAIN_A_SUM = ("trade", "owe", "duty", "promise", "status", "rest", "ask", "instalment", "loan", "penalty")
_THE_MONEY = ("money", "payment", "channel", "code", "instalment", "checking", *VERBS)


def is_accounted_for(entry: Entry) -> bool:
    """Whether the entry's own clauses hold nothing but what was read from them."""
    return _facts_are_firm(entry) and all(
        clause.has("sms")
        or _is_plain(clause, entry)
        or (_is_beside_the_point(clause, entry) and _is_harmless(clause, entry))
        for clause in entry.clauses
    )


def leaves_nothing_over(money: Sequence[Entry], entries: Sequence[Entry], note: Note) -> bool:
    """Whether all else in the message is a promise, or a remark that cannot be about the money."""
    taken = {id(clause) for entry in entries for clause in entry.clauses}
    remarks = [clause for clause in note.clauses if id(clause) not in taken]
    if len(money) > 1:  # a list gets a card anyway, so only a line that it lacks is worth a warning
        remarks = [clause for clause in remarks if clause.has("sum", "wrong") and not clause.has("total")]
        remarks = [clause for clause in remarks if not clause.joined_by("line") or clause.has("unknown", "wrong")]
    return all(_is_harmless(remark, money[0]) for remark in remarks)


def _is_beside_the_point(clause: Clause, entry: Entry) -> bool:
    """As in "got to her stall at noon, she paid 500", where the first clause gave no more than a name or a day."""
    if entry.act is not Act.PAID or entry.sum is None or clause.has("sum"):
        return False
    return not clause.has("pay", "send") if _precedes(clause, entry) else not clause.has("date", "borrower")


def _facts_are_firm(entry: Entry) -> bool:
    payer = entry.first("payer")
    who = entry.who or payer
    if entry.unchecked or (who and (who.value.near or who.has("doubtful"))):
        return False
    if payer and entry.who and payer.value.ids and payer.value.ids != entry.who.value.ids:
        return False
    if entry.sum and entry.amount and entry.amount < SMALLEST_PLAIN_SUM / 2:
        return entry.sum.has("priced") or "amount" in [doubt.field for doubt in entry.doubts]  # "paid 5" may be 5,000
    if entry.act in (Act.SEND, Act.PAY_LOAN):
        return entry.day is None or entry.day.has("today")  # it would go at once
    if entry.act is not Act.PAID:
        return True
    if entry.day and entry.day.has("uncertain") and not entry.has("book"):
        return False
    # A borrower's "my neighbour paid 3000".
    return not entry.has("relative") or bool(who) or entry.has("loan", "instalment", "me", "behalf", "i", "reference")


def _is_plain(clause: Clause, entry: Entry) -> bool:
    if entry.act is Act.REVERSE:
        return True  # it always gets a card
    if entry.act is Act.PAID and clause.has("sum", *VERBS) and _is_roundabout(clause, entry):
        return False
    if clause.trails_off or (entry.act in (Act.SEND, Act.PAY_LOAN) and _is_no_plain_order(clause, entry)):
        return False
    row = clause.row
    return all(_has_a_part(row, at, entry) for at in range(len(row)))


def _is_no_plain_order(clause: Clause, entry: Entry) -> bool:
    """As in "send 500 at 5pm", "send a receipt of 500" or "send 500 from 0700…"."""
    row = clause.row
    if entry.act is Act.PAY_LOAN:
        return clause.has("some_time", "giver", "taker") or (row[0].has("you") and clause.has("wish"))
    for at, token in enumerate(row):
        if token.has("send") and token.has("i") and token.has("wish") and not token.key.endswith("ie"):
            return True  # "nitume 500": shall I send it?
        timed = token.has("some_time") or (token.has("count") and not token.has("quantity"))
        other_thing = token.has("code", "prompt") and row[at + 1].has("of", "for", "sum")
        if timed or other_thing or (token.has("from") and not token.has("to") and row[at + 1].has("target")):
            return True
    return clause.has("already", "timing", "you") or clause.joined_by("timing")


def _is_roundabout(clause: Clause, entry: Entry) -> bool:
    """Harmless words, in an order that does not say outright that the borrower paid the lender."""
    row = clause.row
    another_borrower = entry.who is not None and any(
        who.has("go_between") and not who.has("agent") and len(who.value.ids) == 1 for who in clause.all("borrower")
    )  # "Kamau's neighbour Lucy paid"
    return (
        another_borrower
        or (
            entry.implied and clause is entry.clause and clause.has("with", "copula", "said", "principal")
        )  # "Kamau left with 3000"
        or (entry.implied and clause.has("loan") and not clause.has("for", "of", "to", "their", "owner", "by_id"))
        or (
            entry.implied and any(token.has("do") and row[at + 1].has("sum") for at, token in enumerate(row))
        )  # "made 500"
        or (clause.has("each") and clause.has("count"))
        or (clause.has("taker") and not clause.does("book"))
        or (clause.does("pay") and (clause.does("come") or (entry.implied and not clause.does("past", "book"))))
        or any(token.has("somebody") and row[at + 1].key == "who" for at, token in enumerate(row))
        or (has_odd_purpose(clause) and not (entry.advance and clause.has("advance")))
        or any(
            token.has("target") and (row[at - 1].key == "to" or row[at + 1].has("recipient"))
            for at, token in enumerate(row)
        )
        or is_given_money(clause)
    )


def _has_a_part(row: Row, at: int, entry: Entry) -> bool:
    token = row[at]
    if token.has("date"):
        return _is_its_day(token, entry, row)
    if token.has("count"):
        return _counts_something(row, at)
    if token.has("borrower") and entry.act is Act.PAID and entry.who and token is not entry.who:
        return _is_beside_the_payer(token, entry.who, entry)
    if token.has("target"):
        return _is_its_number(token, entry)
    if token.has("sum", "borrower", "reference", "denied", "paybill_account") or token is entry.who:
        return not token.has("either")
    if token.has("vague"):
        return False
    if entry.day and entry.day.start <= token.start < entry.day.end:
        return True  # "last week", which is asked about
    left = token.tags.keys() - _HARMLESS
    if entry.act is not Act.PAID:
        return _is_of_an_order(row, at, left, entry)
    if entry.advance or entry.added or entry.has("bracketed"):
        left -= _OF_AN_ADVANCE
    return not left or _is_of_a_repayment(row, at, entry)


def _is_of_an_order(row: Row, at: int, left: set[str], entry: Entry) -> bool:
    """A payment may say whom it is for and why, in any words."""
    if entry.act is Act.PAY_LOAN:  # whoever else is named may be the one to be paid
        someone_else = row[at].has("relative", "somebody", "to_another") and not entry.has("loan", "instalment")
        return left <= _OF_AN_ORDER and not someone_else
    if left <= _OF_AN_ORDER or row[at].has("everyday"):
        return True
    lead = row[row.skip(at - 1, *_THINGS, "filler", "count", "my", "their", "relative", "somebody", step=-1)]
    tail = row[row.skip(at + 1, *_THINGS, "filler")]
    explains = lead.has("for", "of", "to", "send", "pay", "target") or tail.has("recipient", "owner", "behalf_before")
    return row[at].has(*_THINGS) and explains and not row[at - 1].has("sum")


def _is_of_a_repayment(row: Row, at: int, entry: Entry) -> bool:
    token, before, following = row[at], row[at - 1], row[at + 1]
    if _is_of_an_earlier_instalment(row, at):
        return True
    if token.has("days", "weeks", "months"):  # "this week's", "week 6", "siku ya Ijumaa"
        if any(
            word.has("count", "date")
            for word in (row[row.skip(at - 1, "owner", step=-1)], row[row.skip(at + 1, "of", "number")])
        ):
            return True
        this = before.has("that") or following.has("that") or before.key in ("is", "इस")
        whose = row[row.skip(at - 1, "that", step=-1)].has("for", "of") or following.has("owner", "behalf_before")
        return this and (whose or entry.day is not None or following.has("instalment", "payment"))
    if token.has("month", "status"):  # "for March", "cleared her arrears"
        return before.has("for", "of", "their") or following.has("owner", "instalment", "payment")
    if token.has("unknown_verb"):
        return token.has("me") or entry.has("loan", "instalment")  # "amenichapia 500"
    if token.has("wish") and token.has("book"):
        return True  # "iandike"
    if token.has("relative"):
        return True
    if token.has("total"):  # of its parts; "500 in total" by itself may be all that was ever paid
        return not (before.has("sum") or following.has("sum")) or len(entry.clauses) > 2
    if token.has("part"):
        return before.has("edge") or following.has("money")  # "sold a goat and paid 500 out of that money"
    if token.has("checking"):
        return not before.has("to", "auxiliary", "from")
    if token.has("to_another"):
        return token.has("i") or entry.has("beneficiary")
    if token.has("instead", "instead_before", "hedge", "currency"):
        return not token.has("currency") or entry.sum is None
    if token.has("everyday"):  # but "tyre 500" may be what the money was for
        is_its_object = following.has("last_in_clause") and following.has("pay", "send")
        return not (is_its_object or (entry.implied and (before.has("sum") or following.has("sum"))))
    if token.has("daylike") and entry.day is None:
        return False
    return token.has(*_THINGS) and (token.has("filler") or _names_a_place(row, at) or _sets_the_scene(row, at, entry))


def _is_of_an_earlier_instalment(row: Row, at: int) -> bool:
    """As in "last week's" or "pichle hafte ki", which does not say when it was paid."""
    return any(
        row[first].has("last") and row[first + 1].has("weeks", "months") and row[first + 2].has("owner")
        for first in (at, at - 1)
    )


def _sets_the_scene(row: Row, at: int, entry: Entry) -> bool:
    """It comes before the sum, and too far from it and its verb to be a numeral, a purpose or a mistyped "not"."""
    following = row[at + 1]
    touches_a_fact = following.has("sum", "owner", "recipient", "me", "colon", *VERBS) or row[at - 1].has(*VERBS)
    governs = following.has("borrower", "that") and row[at - 1].has("edge", "i")  # "I dreamt Kamau paid"
    early = entry.sum is not None and row[at].start < entry.sum.start and entry.has("past") and not entry.implied
    return early and not (touches_a_fact or governs or row[at].has("elsewhere"))


def _names_a_place(row: Row, at: int) -> bool:
    """As in "at her Gikomba stall", "Mominpura wali" or "Kadzo wa viazi"."""
    before, following = row[at - 1], row[at + 1]
    lead = row[row.skip(at - 1, *_THINGS, "their", "determiner", "article", "count", "of", step=-1)]
    tail = row[row.skip(at + 1, "unknown", "count", most=2)]
    if lead.has("locative", "place", "via") or (before.has("locative_before", "of") and not row[at - 2].has("sum")):
        return True
    if before.has("sum") or following.has("sum") or row[at].has("elsewhere"):
        return False
    is_proper = row[at].text.istitle() and not before.has("edge", "for", "to") and not following.has("borrower")
    return tail.has("locative_before", "place") or is_proper


def _is_its_day(day: Token, entry: Entry, row: Row) -> bool:
    if day is entry.day or (day.has("today") and any(token.has("past", "book", "trade", "come") for token in row)):
        return True
    if entry.day is None:
        return day.has("today")  # "paid for Monday"
    return day.has("of_instalment") or day.value.past == entry.day.value.past or _was_corrected(day, entry.day, entry)


def _is_its_number(target: Token, entry: Entry) -> bool:
    """The payee, the phone that a repayment came from, or the one that is to be prompted."""
    if entry.act is Act.SEND:
        return entry.target is not None and (target is entry.target or _was_corrected(target, entry.target, entry))
    return target.value is not None and (entry.act is Act.PAID or entry.has("prompt"))


def _is_beside_the_payer(other: Token, who: Token, entry: Entry) -> bool:
    """A second name is the same person, a go-between, one who shares the verb, or a slip that was taken back."""
    if who.has("beneficiary") or other.has("agent", "go_between") or entry.in_company:
        return True
    return _was_corrected(other, who, entry) or bool(shared(other.value.ids, who.value.ids))


def _was_corrected(fact: Token, by: Token, entry: Entry) -> bool:
    return fact.start < by.start and bool(entry.corrections)


def _counts_something(row: Row, at: int) -> bool:
    """A time, an ordinal, or a number beside the word for what it counts."""
    token, before, following = row[at], row[at - 1], row[at + 1]
    if not token.has("quantity"):
        return not (before.has("sum", "target") and token.key[-1].isdigit() and ":" not in token.key)
    if before.key == "on":
        return False  # it may be a day
    label = row[row.skip(at - 1, "of", step=-1, most=1)]
    labelled = label.has("count", "label", "place", "number", "code", "principal", "at") or following.has(
        "loan", "owner"
    )
    if (following.has("banknote", "instalment", "payment", "times") and row[at + 2].has("of", "sum")) or (
        before.has("times") and row[at - 2].has("sum")
    ):
        return False  # "3 notes of 1000"
    return labelled or (following.has("word") and not before.has("sum", "target")) or following.has("unit", "clock")


def _is_harmless(remark: Clause, entry: Entry) -> bool:
    if any(remark.start in apology for apology in entry.corrections[-2:]) and not remark.has("hedge", "advance"):
        return True
    if _excuses_the_delay(remark, entry):
        return True
    is_done = (remark.has("slip") and remark.has("past", "please")) or remark.has("counted")
    if is_done and not remark.has("not", "sum", "date", "hedge", "future", "intends", "to", "ask") and not remark.query:
        return True  # "gave her a receipt", "I have counted it"
    if remark.has("not_a_payment") or _may_be_about_it(remark, entry):
        return False
    row = remark.row
    elsewhere = _is_about_something_else(remark, entry)
    for at, token in enumerate(row):
        if token.has("date"):
            own_day = (
                remark.looks_ahead or remark.does("owe", "duty") or (entry.day and (remark.verb or remark.has("not")))
            )
            known = bool(own_day) or _is_its_day(token, entry, row)
        elif token.has("count"):
            known = len(row) > 1 or not token.has("quantity")
        elif token.has("sum"):
            known = _explains_its_sum(remark, entry)
        elif token.has("wrong"):
            known = bool(entry.corrections)
        elif token.has("borrower", "denied", "everyday") or {"filler", "elsewhere"} <= token.tags.keys():
            known = True
        elif token.has("daylike") and entry.day is None and (len(row) < 3 or row[at - 1].key == "on"):
            known = False
        elif token.has("unknown", "stranger", "elsewhere", "unknown_verb"):
            known = elsewhere or remark.does("trade") or remark.has("ask") or _names_a_place(row, at)
        elif token.has("reference"):
            known = token is entry.reference
        elif token.has("vague_day", "last", "ago"):
            known = entry.day is not None or remark.has("borrower", "not", "owe", "duty") or row[at + 1].has("owner")
        elif token.has("hedge", "if"):
            known = remark.does("trade")
        else:
            known = token.tags.keys() <= _HARMLESS | _OF_A_REMARK
        if not known:
            return False
    return True


def _excuses_the_delay(remark: Clause, entry: Entry) -> bool:
    """A note of an earlier day mostly says why it comes late, in any words that raise no doubt and hold no fact."""
    is_late = entry.act is Act.PAID and entry.day is not None and not entry.day.has("today")
    doubts = ("hedge", "checking", "if", "wrong", "retract", "currency", "elsewhere", "advance", "next", "get")
    facts = ("sum", "borrower", "target", "reference", "money", "payment", "not_a_payment")
    if not is_late or len(remark.tokens) == 1 or remark.has(*doubts, *facts) or remark.does("show", "cancel"):
        return False
    on_its_day = all(_is_its_day(day, entry, remark.row) for day in remark.all("date"))
    return on_its_day and (remark.does("book") or not remark.does("pay"))


def _is_about_something_else(remark: Clause, entry: Entry) -> bool:
    """It has a subject of its own or is a whole sentence, and does not speak of money."""
    has_a_subject = remark.has(*_SUBJECTS, "copula", "trade")
    if _precedes(remark, entry):  # it cannot take back what is still to be said
        is_a_label = remark.has("elsewhere") or (
            len(remark.tokens) <= 2 and (entry.implied or remark.sentence == entry.clause.sentence)
        )
        return has_a_subject or remark.has("i") or not is_a_label
    length = len(remark.tokens) + remark.has("auxiliary", "is", "conjugated")
    is_a_sentence = length >= SHORTEST_SENTENCE and not remark.has("elsewhere", "for", "behalf_before")
    return (has_a_subject or is_a_sentence) and not _speaks_of_the_money(remark)


def _names_another(remark: Clause, entry: Entry) -> bool:
    return entry.who is not None and any(
        not shared(who.value.ids, entry.who.value.ids) for who in remark.all("borrower")
    )


def _explains_its_sum(remark: Clause, entry: Entry) -> bool:
    """A sum that follows the payment may be a correction of it, and one beside another name a second payment."""
    of_another = _names_another(remark, entry)
    if remark.has(*_EXPLAIN_A_SUM) or (
        remark.has("not") and (of_another or (not remark.verb and len(remark.all("not")) == 1))
    ):
        return True
    return _precedes(remark, entry) and not of_another and len(remark.tokens) > 1


def _speaks_of_the_money(remark: Clause) -> bool:
    met = remark.has("locative_before") and remark.does("get") and not remark.has("money", "payment", "pay", "send")
    return (remark.has(*_THE_MONEY) and not met) or _points_back(remark)


def _is_another_trouble(remark: Clause) -> bool:
    """As in "but her child is ill"."""
    of_the_borrower = remark.has("they", "their", "relative") or (
        remark.has("everyday", "copula") and not remark.has("i", "not")
    )
    return of_the_borrower and not (_speaks_of_the_money(remark) or _says_nothing(remark))


def _says_nothing(remark: Clause) -> bool:
    """As in "not really" or "but still", which can only be about what went before."""
    return len(remark.tokens) <= 2 and not remark.has("borrower", "everyday", "conjugated", "nothing", "sum", "date")


def _precedes(remark: Clause, entry: Entry) -> bool:
    return remark.start < (entry.sum or entry.clause.tokens[0]).start


def _points_back(remark: Clause) -> bool:
    """As in "it was for the burial", but not "this week"."""
    row = remark.row
    return any(
        token.has("that", "it_was")
        and not (row[at + 1].has("unit", "everyday") or row[at - 1].has(*_THINGS, "filler", "label"))
        for at, token in enumerate(row)
    )


def _may_be_about_it(remark: Clause, entry: Entry) -> bool:
    """Harmless words may still take the payment back: "I have to check", "but it did not come", "for next week"."""
    asks_of_the_book = remark.has("status", "policy", "penalty", "rest", "how_much")
    if remark.has("not") and remark.has("checking") and remark.does("come", "get"):
        return False  # "but no SMS came"
    if remark.does("show") or remark.has("checking"):
        unchecked = remark.has("future", "present", "intends", "rest", "later", "i", "checking")
        done = remark.has("counted") or any(
            token.has("past") and token.has("show", "checking") for token in remark.tokens
        )
        unchecked = unchecked and not done
        if (unchecked and not remark.has("how_much", "penalty")) or remark.has("not"):
            return True
    if remark.has("not"):
        not_booked_yet = remark.does("book") or remark.has("entry")
        of_others = remark.has("sum", "borrower", "date", "rest", "stranger") or not _speaks_of_the_money(remark)
        if not (not_booked_yet or remark.before_a_list or (of_others and not _says_nothing(remark))):
            return True
    if entry.act is Act.SEND and (
        remark.joined_by("timing", "extra") or remark.has("timing", "not", "later", "future")
    ):
        return True
    if remark.does("book") and remark.does("past") and not remark.has("not", "wish", "filler"):
        return True  # "I have entered it"
    if (
        _names_another(remark, entry)
        and not remark.verb
        and not remark.has("not", "status", "said", "unknown", "copula")
    ):
        return True  # "and Lucy"
    if asks_of_the_book or _precedes(remark, entry):
        return False
    if (remark.query or remark.has("ask")) and not remark.has("borrower", "when"):
        return True  # "Lucy paid 500, right?"
    if remark.has("said") and (remark.has("relative", "somebody", "i") or _points_back(remark)):
        return True  # "so his wife says"
    if remark.joined_by("correction") and not entry.corrections:
        return _speaks_of_the_money(remark) or _says_nothing(remark) or remark.has("unknown", "count", "not")
    if remark.does("pay", "send") and not remark.has(
        "not", "duty", "future", "promise", "habit", "book", "ask", "do", "given_me"
    ):
        return True
    return not remark.has("borrower") and (
        (remark.joined_by("contrast", "or") and not _is_another_trouble(remark))
        or (_points_back(remark) and not remark.does("book", "get") and remark.has("past", "trade", "for", "of", "to"))
        or (remark.does("owe") and not remark.joint and not remark.has("sum"))  # "paid 500 short"
        or (remark.has("next") and _says_nothing(remark))
        or (remark.has("next") and not remark.looks_ahead and remark.has("for", "of", "owner", "extra"))
        or (entry.act is Act.SEND and remark.joined_by("and"))
    )
