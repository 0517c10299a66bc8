"""Working out a running loan's instalments again: after a part-prepayment, for a longer term, or with a pause."""

from collections.abc import Iterator
from datetime import date
from itertools import chain

from ledger.position import Position
from ledger.schedule import Instalment, amortised


def prepay(position: Position, paid: int, *, shortens_term: bool) -> None:
    """The running instalment is paid in full, and the rest comes off the principal at the end of its period.

    On a flat loan, or with nothing left over, it is a plain advance.
    """
    rows = position.instalments
    running = next((index for index, row in enumerate(rows) if row.total and row.due_on >= position.day), len(rows))
    later = [row for row in rows[running + 1 :] if row.total]
    balance = sum(row.principal for row in later)
    due_by_then = sum(row.total for row in position.owing[: running + 1])
    lump = min(balance, paid + position.paid_from(running + 1) - due_by_then)
    if lump > 0 and position.terms.interest_method == "declining" and position.bears_interest:
        rows[running] = rows[running]._replace(principal=rows[running].principal + lump)
        position.owing[running].principal += lump
        parts = amortised(position.terms, balance - lump, len(later), level=later[0].total if shortens_term else None)
        new_rows = [Instalment(row.due_on, *part) for row, part in zip(later, parts, strict=True) if any(part)]
        paid += position.replace_from(running + 1, new_rows)
    position.allocate(paid)


def reschedule(position: Position, extra: int, pause: int, calendar: Iterator[date]) -> None:
    """All that is unpaid falls due anew, after `pause` periods that bear no interest, in `extra` more instalments.

    Overdue principal is spread with the rest. Overdue interest and fees join the first instalment, uncompounded.
    """
    if position.status != "open" or not position.bears_interest:
        return
    terms, owing = position.terms, position.owing
    start = next((index for index, row in enumerate(owing) if row.total and row.due_on >= position.day), len(owing))
    later = list(zip(position.instalments[start:], owing[start:], strict=True))
    overdue_principal = sum(row.principal for row in owing[:start])
    earned = sum(row.interest for row in owing[:start]) + sum(row.earned for row in owing[start:])
    fees = position.penalties.minor
    _cut_to_what_was_paid(position, start)

    parts = [(agreed.principal, agreed.interest - row.earned) for agreed, row in later]
    if extra or overdue_principal or not parts:
        balance = overdue_principal + sum(principal for principal, _ in parts)
        parts = list(amortised(terms, balance, max(1, len(parts) + extra), None if start else terms.first_period))
    parts[0] = parts[0][0], parts[0][1] + earned
    last_day = max(owing[-1].due_on, position.day)
    days = chain((row.due_on for _, row in later), (day for day in calendar if day > last_day))
    paid = position.replace_from(start, [Instalment(next(days), *part) for part in [(0, 0)] * pause + parts])
    first = position.owing[start + pause]
    first.earned, first.penalty = earned, fees
    position.allocate(paid)


def _cut_to_what_was_paid(position: Position, rows: int) -> None:
    for index, row in enumerate(position.owing[:rows]):
        due_on, principal, interest = position.instalments[index]
        position.instalments[index] = Instalment(due_on, principal - row.principal, interest - row.interest)
        row.clear()
