"""Money moves with no tap only if every word and figure of the message has an account.

The lists say what is harmless, not what is suspect, so a turn of phrase that nobody foresaw tends to cost a tap.
"""

from collections.abc import Sequence

from graphs.reading.entities.borrowers import TINY_SUM, VERBS
from graphs.reading.entities.names import shared
from graphs.reading.note import Note
from graphs.reading.notes.clauses import Clause
from graphs.reading.notes.harmless import (
    HARMLESS,
    THINGS,
    counts_something,
    is_its_day,
    names_a_place,
    precedes,
    tag_set,
    was_corrected,
)
from graphs.reading.notes.partial_drafts import PartialDraft
from graphs.reading.notes.purposes import has_odd_purpose, is_given_money
from graphs.reading.notes.remarks import is_harmless, leaves_it_unchecked
from graphs.reading.notes.speech_acts import Act
from graphs.reading.tokens import Row, Token

_OF_AN_ADVANCE = tag_set("advance change next later trails extra part rest status total said unit weeks months days")
_OF_AN_ORDER = tag_set("wish intends can future ask yes_or_no to_another cancel part")


def is_accounted_for(entry: PartialDraft) -> bool:
    """Whether the entry's own clauses hold nothing but what was read from them."""
    return _facts_are_firm(entry) and all(
        clause.has("sms")
        or _is_plain(clause, entry)
        or (_is_beside_the_point(clause, entry) and is_harmless(clause, entry))
        for clause in entry.clauses
    )


def leaves_nothing_over(money: Sequence[PartialDraft], entries: Sequence[PartialDraft], note: Note) -> bool:
    """Whether all else in the message is a promise, or a remark that cannot be about the money."""
    taken = {id(clause) for entry in entries for clause in entry.clauses}
    remarks = [clause for clause in note.clauses if id(clause) not in taken]
    if len(money) > 1:  # a list gets a card anyway, so only a line that it lacks is worth a warning
        remarks = [clause for clause in remarks if clause.has("sum", "wrong") and not clause.has("total", "get")]
        remarks = [clause for clause in remarks if not clause.joined_by("line") or clause.has("unknown", "wrong")]
    promised = [clause for entry in entries if entry.act is Act.PROMISE for clause in entry.clauses]
    if any(leaves_it_unchecked(clause) and not clause.has("borrower") for clause in promised):
        return False  # "paid 500, will count it tomorrow"
    return all(is_harmless(remark, money[0]) for remark in remarks)


def _is_beside_the_point(clause: Clause, entry: PartialDraft) -> bool:
    """As in "got to her stall at noon, she paid 500", where the first clause gave no more than a name or a day."""
    if entry.act is not Act.PAID or entry.sum is None or clause.has("sum"):
        return False
    return not clause.has("pay", "send") if precedes(clause, entry) else not clause.has("date", "borrower")


def _facts_are_firm(entry: PartialDraft) -> bool:
    payer = entry.first("payer")
    who = entry.who or payer
    if entry.unchecked or (who and (who.value.near or who.has("doubtful"))):
        return False
    if payer and entry.who and payer.value.ids and payer.value.ids != entry.who.value.ids:
        return False
    if entry.sum and entry.amount and entry.amount < TINY_SUM:
        return entry.sum.has("priced") or "amount" in [doubt.field for doubt in entry.doubts]
    if entry.act in (Act.SEND, Act.PAY_LOAN):
        return entry.day is None or entry.day.has("today")  # it would go at once
    if entry.act is not Act.PAID:
        return True
    if entry.day and entry.day.has("uncertain") and not entry.has("book"):
        return False
    # A borrower's "my neighbour paid 3000".
    return not entry.has("relative") or bool(who) or entry.has("loan", "instalment", "me", "behalf", "i", "reference")


def _is_plain(clause: Clause, entry: PartialDraft) -> bool:
    if entry.act is Act.REVERSE:
        return True  # it always gets a card
    if entry.act is Act.PAID and clause.has("sum", *VERBS) and _is_roundabout(clause, entry):
        return False
    if clause.trails_off or (entry.act in (Act.SEND, Act.PAY_LOAN) and _is_no_plain_order(clause, entry)):
        return False
    row = clause.row
    return all(_has_a_part(row, at, entry) for at in range(len(row)))


def _is_no_plain_order(clause: Clause, entry: PartialDraft) -> bool:
    """As in "send 500 at 5pm", "send a receipt of 500" or "send 500 from 0700…"."""
    row = clause.row
    if any(verb.has("past") for verb in clause.all("pay", "send")):
        return True
    if entry.act is Act.PAY_LOAN:
        in_person = clause.has("lender") or (clause.does("come") and not clause.does("past"))
        only_books = clause.does("book") and not clause.has("wish", "prompt", "now")  # "meri kist jama karo"
        long_since = any(token.has("past") and token.has("i") for token in row)
        reported = row[0].has("you") and clause.has("wish")
        return in_person or only_books or long_since or reported or clause.has("some_time", "giver", "taker")
    for at, token in enumerate(row):
        if token.has("send") and token.has("i") and token.has("wish") and not token.key.endswith("ie"):
            return True  # "nitume 500": shall I send it?
        timed = token.has("some_time") or (token.key in ("on", "upon") and row[at + 1].has(*THINGS, "everyday"))
        other_thing = token.has("code", "prompt") and row[at + 1].has("of", "for", "sum")
        if timed or other_thing or (token.has("from") and not token.has("to") and row[at + 1].has("target")):
            return True
    # What is sent cannot be undone, so no spare number is harmless: "500 for each of 3 bags".
    return clause.has("already", "timing", "you", "count") or clause.joined_by("timing")


def _is_roundabout(clause: Clause, entry: PartialDraft) -> bool:
    """Harmless words, in an order that does not say outright that the borrower paid the lender."""
    row = clause.row
    for at, token in enumerate(row):
        another_borrower = token.has("go_between") and not token.has("agent") and len(token.value.ids) == 1
        to_a_number = token.has("target") and (row[at - 1].key == "to" or row[at + 1].has("recipient"))
        if (another_borrower and entry.who) or to_a_number or (token.has("somebody") and row[at + 1].key == "who"):
            return True
    return (
        (entry.implied and _says_more_than_a_sum(clause, entry))
        or (clause.has("each") and clause.has("count"))
        or (clause.has("taker") and not clause.does("book"))
        or (clause.does("pay") and clause.does("come"))
        or (has_odd_purpose(clause) and not (entry.advance and clause.has("advance")))
        or is_given_money(clause)
    )


def _says_more_than_a_sum(clause: Clause, entry: PartialDraft) -> bool:
    """As in "Kamau left with 3000", "Kamau 3000 loan", "Kamau made 3000" or "Kamau pay 3000"."""
    row = clause.row
    return (
        (clause is entry.clause and clause.has("with", "copula", "said", "principal"))
        or (clause.has("loan") and not clause.has("for", "of", "to", "their", "owner", "by_id"))
        or any(token.has("do") and row[at + 1].has("sum") for at, token in enumerate(row))
        or (clause.does("pay") and not clause.does("past", "book"))
        or (clause.joined_by("weak") and not entry.corrections)  # "no 3000 from Lucy"
    )


def _has_a_part(row: Row, at: int, entry: PartialDraft) -> bool:
    token = row[at]
    if token.has("date"):
        return is_its_day(token, entry, row)
    if token.has("count"):
        return counts_something(row, at)
    if token.has("borrower") and entry.act is Act.PAID and entry.who and token is not entry.who:
        return _is_beside_the_payer(token, entry.who, entry)
    if token.has("target"):
        return _is_its_number(token, entry)
    if token.has("sum", "borrower", "reference", "denied", "paybill_account") or token is entry.who:
        return not token.has("either")
    if token.has("vague"):
        return False
    if token.has("already"):  # "tayari" is also "ready"
        return True
    if entry.day and entry.day.start <= token.start < entry.day.end:
        return True  # "last week", which is asked about
    left = token.tags.keys() - HARMLESS
    if entry.act is not Act.PAID:
        return _is_of_an_order(row, at, left, entry)
    if entry.advance or entry.added or entry.has("bracketed"):
        left -= _OF_AN_ADVANCE
    return not left or _is_of_a_repayment(row, at, entry)


def _is_its_number(target: Token, entry: PartialDraft) -> bool:
    """The payee, the phone that a repayment came from, or the one that is to be prompted."""
    if entry.act is Act.SEND:
        return entry.target is not None and (target is entry.target or was_corrected(target, entry.target, entry))
    return target.value is not None and (entry.act is Act.PAID or entry.has("prompt"))


def _is_beside_the_payer(other: Token, who: Token, entry: PartialDraft) -> bool:
    """A second name is the same person, a go-between, one who shares the verb, or a slip that was taken back."""
    if who.has("beneficiary") or other.has("agent", "go_between") or entry.in_company:
        return True
    return was_corrected(other, who, entry) or bool(shared(other.value.ids, who.value.ids))


def _is_of_an_order(row: Row, at: int, left: set[str], entry: PartialDraft) -> bool:
    """A payment may say whom it is for and why, in any words."""
    if entry.act is Act.PAY_LOAN:  # whoever else is named may be the one to be paid
        someone_else = row[at].has("relative", "somebody", "to_another") and not entry.has("loan", "instalment")
        return left <= _OF_AN_ORDER and not someone_else
    if left <= _OF_AN_ORDER or row[at].has("everyday"):
        return True
    lead = row[row.skip(at - 1, *THINGS, "filler", "count", "my", "their", "relative", "somebody", step=-1)]
    tail = row[row.skip(at + 1, *THINGS, "filler")]
    explains = lead.has("for", "of", "to", "send", "pay", "target") or tail.has("recipient", "owner", "behalf_before")
    return row[at].has(*THINGS) and explains and not row[at - 1].has("sum")


def _is_of_a_repayment(row: Row, at: int, entry: PartialDraft) -> bool:
    """Words that are harmless only in their place."""
    token, before, following = row[at], row[at - 1], row[at + 1]
    if token.has("days", "weeks", "months", "last"):
        return _names_the_instalment(row, at, entry)
    if token.has("month", "status"):  # "for March", "cleared her arrears"
        return before.has("for", "of", "their") or following.has("owner", "instalment", "payment")
    if token.has("unknown_verb"):
        return token.has("me") or entry.has("loan", "instalment")  # "amenichapia 500"
    if token.has("relative", "principal", "instead", "instead_before", "hedge") or (
        token.has("wish") and token.has("book")
    ):
        return True  # a hedge has its own flag
    if token.has("total"):  # of its parts; "500 in total" by itself may be all that was ever paid
        return following.has("borrower") or len(entry.clauses) > 2
    if token.has("part"):
        return before.has("edge") or following.has("money")  # "sold a goat and paid 500 out of that money"
    if token.has("checking"):
        return not before.has("to", "auxiliary", "from")
    if token.has("to_another"):
        return token.has("i") or entry.has("beneficiary")
    if token.has("currency"):
        return entry.sum is None
    return token.has(*THINGS) and _is_scenery(row, at, entry)


def _names_the_instalment(row: Row, at: int, entry: PartialDraft) -> bool:
    """As in "week 6", "for this week" or "last week's", none of which says when it was paid."""
    before, following = row[at - 1], row[at + 1]
    if row[at].has("last") or before.has("last"):
        unit = at + row[at].has("last")
        return row[unit].has("weeks", "months") and row[unit + 1].has("owner")
    if row[at].has("days") and entry.day and not before.has("count", "next"):
        return True  # "on Monday, market day"
    beside = (row[row.skip(at - 1, "owner", step=-1)], row[row.skip(at + 1, "of", "number")])
    if any(word.has("count", "date") for word in beside):
        return True
    this = before.has("that") or following.has("that") or before.key in ("is", "इस")
    whose = row[row.skip(at - 1, "that", step=-1)].has("for", "of") or following.has("owner", "behalf_before")
    return this and (whose or entry.day is not None or following.has("instalment", "payment"))


def _is_scenery(row: Row, at: int, entry: PartialDraft) -> bool:
    token, before, following = row[at], row[at - 1], row[at + 1]
    if token.has("everyday"):  # but "tyre 500" may be what the money was for
        is_its_object = following.has("last_in_clause") and following.has("pay", "send")
        return not (is_its_object or (entry.implied and (before.has("sum") or following.has("sum"))))
    if token.has("daylike") and entry.day is None:
        return False
    return token.has("filler") or names_a_place(row, at) or _sets_the_scene(row, at, entry)


def _sets_the_scene(row: Row, at: int, entry: PartialDraft) -> bool:
    """It comes before the sum, and too far from it and its verb to be a numeral, a purpose or a mistyped "not"."""
    following = row[at + 1]
    touches_a_fact = following.has("sum", "owner", "recipient", "me", "colon", *VERBS) or row[at - 1].has(*VERBS)
    governs = following.has("borrower", "that") and row[at - 1].has("edge", "i")  # "I dreamt Kamau paid"
    early = entry.sum is not None and row[at].start < entry.sum.start and entry.has("past") and not entry.implied
    return early and not (touches_a_fact or governs or row[at].has("elsewhere"))
