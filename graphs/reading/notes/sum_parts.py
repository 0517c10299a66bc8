"""A second sum that belongs to a repayment: its advance, an extra on top, the change, or a breakdown."""

from decimal import Decimal

from graphs.reading.notes.clauses import Clause
from graphs.reading.notes.partial_drafts import PartialDraft
from graphs.reading.notes.speech_acts import Act
from ledger.drafts import Doubt


def is_for_later(clause: Clause) -> bool:
    """As in "advance" or "for next week". "The rest next week" is a promise instead."""
    if clause.has("advance"):
        return True
    meant_for = clause.has("for", "of", "owner", "behalf_before", "instalment", "part", "extra", "to")
    return clause.has("next", "later") and (meant_for or not clause.has("rest"))


def may_be_part(entry: PartialDraft, part: PartialDraft) -> bool:
    """Not if it has a day or a receipt of its own, or is the rest that is still to come."""
    clause = part.clause
    another_day = part.day and (("day" in entry.clashes(part)) if entry.day else not part.day.has("today"))
    if (another_day and not clause.has("of_instalment")) or (part.reference and entry.reference):
        return False
    if entry.unchecked and part.amount == entry.amount:
        return True  # "gave her 250 change, so 2750 paid"
    for_later = is_for_later(clause)
    if part.act is Act.PROMISE:
        return for_later and (clause.has("part") or not clause.has("future", "rest", "remind"))
    if part.act is Act.ASIDE:
        return clause.has("change", "part") or (for_later and clause.has("sum") and not clause.does("owe", "trade"))
    if part.act is not Act.FRAGMENT:
        return not part.target and (for_later or clause.has("part", "change") or clause.does("extra"))
    still_to_come = clause.has("rest") and clause.has("next", "later", "date") and not for_later
    return not still_to_come and not (part.who and part.sum and clause.joined_by("line"))


def add_part(entry: PartialDraft, part: PartialDraft, others: list[Decimal]) -> bool:
    """Folds the part into the repayment, if it is one. `others` holds the parts of its breakdown so far."""
    clause, whole, value = part.clauses[0], entry.amount, part.amount
    if not whole:
        return part.sum is not None and clause.has("advance", "next", "part", "extra")
    if part.sum is None:
        if not _rest_is_advance(entry, clause, whole, others):
            return False
    elif value is None or (part.sum.value.currency and entry.sum and _currencies_differ(entry, part)):
        entry.doubts.append(Doubt(field="amount", kind="ambiguous", said=part.sum.text))
    elif clause.has("change"):
        entry.added -= value
        entry.unchecked = True
    elif clause.has("total") or _spells_it_out(entry, clause) or (entry.unchecked and value == whole):
        _check_total(entry, whole, value, others)
    elif is_for_later(clause):
        _add_advance(entry, clause, whole, value, others)
    elif clause.has("elsewhere"):
        entry.added -= value if clause.has("part") else 0
    elif clause.has("rest", "status"):
        return True
    elif others and sum(others) + value == whole and not clause.has("extra"):
        others.append(value)  # "3300, 2000 in cash and 1300 online"
        entry.unchecked = False
    elif _is_on_top(clause) and not (entry.advance and value + entry.advance == whole):
        entry.added += value
        entry.unchecked = True
    elif value < whole and (clause.has("part", "bracketed") or _names_a_purpose(clause)):
        others.append(value)
        entry.unchecked = not clause.has("part") and sum(others) + (entry.advance or 0) != whole  # until it adds up
    else:
        return False
    entry.absorb(part)
    return True


def _currencies_differ(entry: PartialDraft, part: PartialDraft) -> bool:
    named = {token.value.currency for token in (entry.sum, part.sum) if token} - {None}
    return len(named) > 1 or not named <= {"KES", "INR"}


def _spells_it_out(entry: PartialDraft, clause: Clause) -> bool:
    """As in "3,500 (three thousand five hundred)"."""
    return clause.has("bracketed") and not entry.added and all(token.has("sum", "only") for token in clause.tokens)


def _is_on_top(clause: Clause) -> bool:
    if clause.has("part", "rest", "bracketed"):
        return False
    return clause.has("extra") or clause.joined_by("extra", "and")


def _names_a_purpose(clause: Clause) -> bool:
    return clause.has(
        "weeks", "months", "instalment", "loan", "penalty", "policy", "channel", "money", "now", "date", "for"
    )


def _add_advance(entry: PartialDraft, clause: Clause, whole: Decimal, value: Decimal, others: list[Decimal]) -> None:
    said_extra = clause.has("extra") or clause.joined_by("extra")
    first = entry.clauses[0]
    earmarked = first.has("weeks", "months", "instalment", "of_instalment") and not first.has("total")
    if others:
        on_top = False
        entry.unchecked = sum(others) + value != whole
    elif (clause.has("part", "rest", "with") and not clause.has("with")) or (
        clause.joined_by("bracket") and not said_extra
    ):
        on_top = False
    elif said_extra and not clause.has("with"):
        on_top = True
    else:
        on_top = (clause.joined_by("and") or earmarked or clause.does("past")) and not clause.has("said")
        entry.unchecked = on_top or value >= whole or clause.has("with")
    entry.added += value if on_top else 0
    entry.advance = (entry.advance or 0) + value


def _rest_is_advance(entry: PartialDraft, clause: Clause, whole: Decimal, others: list[Decimal]) -> bool:
    if not is_for_later(clause) or entry.advance is not None:
        return False
    if entry.added > 0:  # "and an extra 500, as an advance"
        entry.advance, entry.unchecked = entry.added, not entry.has("extra")
    elif clause.has("rest", "extra") and others:
        entry.advance, entry.unchecked = whole - sum(others), False
    elif clause.has("half"):
        entry.advance = (whole / 2).quantize(Decimal("0.01"))
    elif clause.has("rest", "extra", "part") or clause.joined_by("extra"):  # "some of it is for next week"
        entry.doubts.append(Doubt(field="amount", kind="ambiguous"))
    elif clause.has("advance") or clause.has("all", "whole", "that", "for"):
        entry.advance = whole
    else:
        return False
    return True


def _check_total(entry: PartialDraft, whole: Decimal, total: Decimal, others: list[Decimal]) -> None:
    entry.unchecked = False
    notes = [count.value.value for count in entry.clause.all("count") if count.has("quantity")]  # "4 notes of 500"
    if total == whole:
        return
    if total in (whole + sum(others), whole + sum(others) + (entry.advance or 0)) or total / whole in notes:
        entry.added += total - whole
    else:
        entry.doubts.append(Doubt(field="amount", kind="ambiguous", said=str(total), choices=(str(whole), str(total))))
