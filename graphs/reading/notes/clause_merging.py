"""Clauses that only correct or complete the entry before them."""

from decimal import Decimal

from graphs.reading.notes.parse_state import LONGEST_LIST, ParseState
from graphs.reading.notes.partial_drafts import PartialDraft
from graphs.reading.notes.speech_acts import Act
from graphs.reading.notes.sum_parts import add_part, is_for_later, may_be_part
from ledger.drafts import Doubt

_ABOUT_A_PAYMENT = ("channel", "money", "payment", "loan", "instalment")


def corrects(state: ParseState, new: PartialDraft) -> bool:
    """The later value replaces the earlier: "3000, no sorry, 3500", or under a list "Lucy 600, not 500"."""
    pointed = _line_pointed_at(state, new)
    if not (state.correcting or pointed) or not new.facts or new.act in (Act.DENIAL, Act.REVERSE):
        return False
    state.correcting = False
    named = state.entry_about(PartialDraft(new.act, who=new.who)) if new.who and len(new.facts) > 1 else None
    earlier, clause = pointed or named or state.last or state.loose, new.clause
    same_act = new.act in (Act.FRAGMENT, Act.BOOK, earlier.act) or (earlier.implied and new.act is Act.PROMISE)
    if not earlier.facts or not same_act or (new.sum and clause.has("part", "extra", "rest", "total")):
        return False
    if new.sum and earlier.act is Act.PAID and is_for_later(clause):
        return False
    if new.who and new.sum and not (named or pointed) and (clause.joined_by("and") or len(state.entries) > 1):
        return False  # "sorry, and Peter 300" is one more line
    earlier.replaced = {fact: getattr(earlier, fact) for fact in earlier.clashes(new)} | earlier.replaced
    earlier.fill(new, overwrite=True)
    earlier.act = Act.PROMISE if new.act is Act.PROMISE else earlier.act
    earlier.implied &= new.act is Act.FRAGMENT
    return True


def _line_pointed_at(state: ParseState, new: PartialDraft) -> PartialDraft | None:
    """By its place, as "the first one", or by the sum or the name that is said to be wrong."""
    if (place := new.clause.first("ordinal")) and new.has("corrects") and state.entries:
        return state.entries[min(int(place.tags["ordinal"]), len(state.entries)) - 1]
    denied = [token.value for token in new.clause.all("denied")]
    for line in reversed(state.entries[-LONGEST_LIST:]) if denied else ():
        its_sum = line.sum and line.sum.value in denied and "who" not in line.clashes(new)
        if its_sum or (line.who and line.who.value in denied):
            return line
    return None


def continues(state: ParseState, new: PartialDraft) -> bool:
    last = state.last
    if last is None or new.act in (Act.QUESTION, Act.CONDITION, Act.DENIAL, Act.RETRACT):
        return False
    if _is_the_next_share(state, new) or _totals_a_list(state, new) or _names_the_borrower(last, new):
        return True
    if "who" in last.clashes(new):
        return False
    if last.act is Act.PAID and may_be_part(last, new) and add_part(last, new, state.breakdown):
        return True
    return any(join(state, last, new) for join in (_describes_a_reversal, _gives_the_verb, _completes, _says_it_again))


def _is_the_next_share(state: ParseState, new: PartialDraft) -> bool:
    """As in "Lucy and Peter paid 500 and 300"."""
    if not state.sharers or new.facts != ["sum"] or new.act is not Act.FRAGMENT or new.has("total"):
        return False
    sharer = state.sharers.pop(0)
    for line in () if state.sharers else state.entries:
        line.doubts = [] if line.clause is sharer.clause else line.doubts
    sharer.fill(new, overwrite=True)
    return True


def _totals_a_list(state: ParseState, new: PartialDraft) -> bool:
    lines = [entry for entry in state.entries[-LONGEST_LIST:] if entry.act is Act.PAID and new.sum and not new.who]
    if len(lines) < 2 or not (new.has("total") or new.act in (Act.FRAGMENT, Act.PAID)):
        return False
    of_nobody = not new.has("from", "somebody", "they", "reference", "sms", "extra")
    adds_up = new.amount == sum(line.amount or 0 for line in lines)
    if not (new.has("total") or (of_nobody and (adds_up or new.clause.does("get")))):  # "collected 5150"
        return False
    state.total = new.sum
    return True


def _names_the_borrower(last: PartialDraft, new: PartialDraft) -> bool:
    """As in "Peter brought 500, it is for Lucy's loan" or "record 500 received from Lucy"."""
    clause = new.clause
    if last.act is not Act.PAID or new.act not in (Act.FRAGMENT, Act.PAID, Act.BOOK) or new.sum or not new.who:
        return False
    for_another = new.who.has("beneficiary") and clause.has("behalf", "for", "behalf_before", "loan", "that", "it_was")
    if clause.has("status", "policy") or not (for_another or (last.presumed and new.who.has("giver"))):
        return False
    last.fill(new)
    last.who, last.presumed = new.who, False
    return True


def _describes_a_reversal(state: ParseState, last: PartialDraft, new: PartialDraft) -> bool:
    """As in "reverse the 500 I booked for Lucy"."""
    describes = last.act is Act.REVERSE and new.act in (Act.BOOKED, Act.PAID, Act.ASIDE)
    if not describes or last.who or last.clashes(new):
        return False
    last.fill(new)
    return True


def _gives_the_verb(state: ParseState, last: PartialDraft, new: PartialDraft) -> bool:
    """As in "Lucy 500, Peter 300, both will pay on Friday"."""
    if not last.implied or new.sum or new.who or new.act not in (Act.PAID, Act.PROMISE, Act.SEND, Act.REVERSE):
        return False
    for entry in reversed(state.entries):
        if not entry.implied:
            break
        entry.act, entry.implied = new.act, False
        entry.fill(new)
        if not new.has("all") and new.act is not Act.PAID:
            break
    return True


def _completes(state: ParseState, last: PartialDraft, new: PartialDraft) -> bool:
    """A piece with no verb that gives what the entry lacks: its day, its receipt code, its sum."""
    clause = new.clause
    books_it = new.act is Act.BOOK and last.act is Act.PAID
    relevant = books_it or (new.act is Act.FRAGMENT and (new.facts or clause.has(*_ABOUT_A_PAYMENT)))
    if not relevant or clause.has("status", "policy", "human", "rest"):
        return False
    if not new.sum and ((new.day and clause.has("next", "unknown")) or (new.who and clause.has("with"))):
        return False  # it may be the day of something else, or whom the slip is with
    clashes = last.clashes(new)
    if books_it and clashes == ["sum"]:  # "gave me 3000, so book 2450"
        last.fill(new, overwrite=True)
        last.added = Decimal(0)
        return True
    if new.sum and not last.sum and last.act is Act.PAID and clause.joined_by("extra", "contrast"):
        return True  # "the usual plus 500" is not 500
    is_a_second_code = clashes == new.facts == ["reference"]  # a bank's beside M-Pesa's
    if (clashes and not is_a_second_code) or (last.sum and new.sum and (new.who or new.day or new.target)):
        return False
    if last.act is Act.PAY_LOAN and new.target and not (last.has("loan", "instalment", "prompt") or clause.has("my")):
        last.act = Act.SEND
    last.fill(new)
    return True


def _says_it_again(state: ParseState, last: PartialDraft, new: PartialDraft) -> bool:
    """A second verb for the same payment: "Lucy paid 500, she gave it to me at the market"."""
    if new.act is not last.act and {new.act, last.act} != {Act.SEND, Act.PAY_LOAN}:
        return False
    clause, clashes = new.clause, last.clashes(new)
    a_second_time = last.sum and new.sum and (clause.has("extra") or clause.joined_by("and") or new.day)
    if last.sum and clashes == ["sum"] and last.has("sms") != new.has("sms"):
        choices = (str(last.amount), str(new.amount))
        last.doubts.append(Doubt(field="amount", kind="disagree", said=last.sum.text, choices=choices))
    elif clashes or (a_second_time and not new.has("sms")):
        return False
    if new.act is not last.act:
        last.act = Act.SEND if new.target or last.target else Act.PAY_LOAN
    last.implied = False
    last.fill(new)
    return True
