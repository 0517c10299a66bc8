"""A second sum that belongs to a repayment: its advance, an extra on top, the change, or a breakdown."""

from decimal import Decimal

from graphs.reading.notes.clauses import Clause
from graphs.reading.notes.partial_drafts import PartialDraft
from graphs.reading.notes.speech_acts import Act
from ledger.drafts import Doubt

_PURPOSES = ("weeks", "months", "instalment", "loan", "penalty", "policy", "channel", "money", "now", "date", "for")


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
    if entry.added and part.amount == entry.amount:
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
    elif value is None or part.sum.value.currency not in (None, "KES", "INR"):
        entry.doubts.append(Doubt(field="amount", kind="ambiguous", said=part.sum.text))
    elif clause.has("change"):
        entry.added -= value
    elif _says_the_whole(entry, clause) or (entry.added and value == whole):
        _check_total(entry, whole, value, others)
    elif is_for_later(clause):
        entry.added += value if not others and _is_on_top(clause, entry) else 0
        entry.advance = (entry.advance or 0) + value
    elif clause.has("elsewhere"):
        entry.added -= value if clause.has("part") else 0
    elif clause.has("rest", "status"):
        return True
    elif others and sum(others) + value == whole and not clause.has("extra"):
        others.append(value)  # "3300, 2000 in cash and 1300 online"
    elif _is_on_top(clause, entry) and value + (entry.advance or whole) != whole:
        entry.added += value
    elif value < whole and (clause.has("part", *_PURPOSES) or clause.joined_by("bracket")):
        others.append(value)
    else:
        return False
    entry.absorb(part)
    return True


def _says_the_whole(entry: PartialDraft, clause: Clause) -> bool:
    """As in "total 3500", "3,500 (three thousand five hundred)" or "1500, in three notes of 500"."""
    is_spelt_out = clause.joined_by("bracket") and all(token.has("sum", "only") for token in clause.tokens)
    is_counted = clause.has("counted_notes") and not clause.joined_by("and")
    return clause.has("total") or is_counted or (is_spelt_out and not entry.added)


def _is_on_top(clause: Clause, entry: PartialDraft) -> bool:
    if clause.has("part", "rest", "with", "said"):
        return False
    first_is_earmarked = entry.clause.has("weeks", "months", "of_instalment") and not entry.clause.has("total")
    return clause.has("extra") or clause.joined_by("extra", "and") or (first_is_earmarked and is_for_later(clause))


def _rest_is_advance(entry: PartialDraft, clause: Clause, whole: Decimal, others: list[Decimal]) -> bool:
    if not is_for_later(clause) or entry.advance is not None:
        return False
    if entry.added > 0:  # "and an extra 500, as an advance"
        entry.advance = entry.added
    elif clause.has("rest", "extra") and others:
        entry.advance = whole - sum(others)
    elif clause.has("half"):
        entry.advance = (whole / 2).quantize(Decimal("0.01"))
    elif clause.has("rest", "extra", "part") or clause.joined_by("extra"):  # "some of it is for next week"
        entry.doubts.append(Doubt(field="amount", kind="ambiguous"))
    elif clause.has("advance", "all", "whole", "that", "for"):
        entry.advance = whole
    return entry.advance is not None or bool(entry.doubts)


def _check_total(entry: PartialDraft, whole: Decimal, total: Decimal, others: list[Decimal]) -> None:
    if total in (whole + sum(others), whole + sum(others) + (entry.advance or 0)):
        entry.added += total - whole
    else:
        entry.ask_which_sum(whole, total)
