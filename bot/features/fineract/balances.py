"""Reading Fineract's record of a loan as terms and a balance. No fee or interest is worked out here."""

from datetime import datetime
from itertools import pairwise
from statistics import median_low

from bot.gateways.fineract import records
from bot.gateways.fineract.client import Unreadable
from bot.gateways.fineract.records import Period, WholeLoan
from ledger.core_system import CoreBalance, CoreInstalment, Portions
from ledger.money import Money
from ledger.schedule import DAYS_A_PERIOD, Frequency, Instalment, Terms

FLAT = 1


def terms_of(record: WholeLoan, currency: str) -> Terms:
    """They describe the loan, and nothing is computed from them."""
    due_dates = [period.due_date for period in _instalments(record)]
    lent_on = (period.due_date for period in record.periods if not period.period)
    disbursed_on = record.disbursed_on or min([*lent_on, *(one.date for one in record.transactions), due_dates[0]])
    gap = median_low((later - earlier).days for earlier, later in pairwise([disbursed_on, *due_dates]))
    frequency: Frequency = next((name for name, days in DAYS_A_PERIOD.items() if days == gap), "monthly")
    return Terms(
        principal=Money(_principal(record), currency),
        annual_rate_percent=record.annual_interest_rate,
        interest_method="flat" if record.interest_type == FLAT else "declining",
        instalments=len(due_dates),
        frequency=frequency,
        disbursed_on=disbursed_on,
        first_due_on=due_dates[0],
        early_settlement="whole",  # only Fineract can give a rebate
    )


def balance_of(record: WholeLoan, as_of: datetime) -> CoreBalance:
    summary, principal = record.summary, _principal(record)
    standing = [one for one in record.repayments if one.stands]
    counted = sum(one.amount for one in standing)
    rows = [_row(period, is_running=record.status in records.ACTIVE) for period in _instalments(record)]
    if record.status not in records.DISBURSED:
        return CoreBalance(tuple(rows), counted, as_of, overpaid=counted, is_cancelled=True)
    if record.status in records.ACTIVE and summary.total_outstanding is not None:
        _bring_to(summary.total_outstanding, rows)

    recovered = sum(one.amount for one in standing if one.is_one_of(records.RECOVERY))
    is_written_off = record.status == records.WRITTEN_OFF
    written_off = _given(summary.principal_written_off, max(0, principal - counted + recovered) * is_written_off)
    charged = sum(sum(row.paid) for row in rows)
    overpaid = _given(record.total_overpaid, max(0, counted - charged) * (record.status == records.OVERPAID))
    principal_paid = principal - written_off - sum(row.left.principal for row in rows)
    beside_principal = max(0, counted - recovered - overpaid - principal_paid)
    penalty = min(beside_principal, sum(row.paid.penalty for row in rows))
    interest = min(beside_principal - penalty, sum(row.paid.interest for row in rows))
    paid = Portions(principal_paid, interest, penalty)
    return CoreBalance(tuple(rows), counted, as_of, paid, overpaid, recovered, written_off, is_written_off)


def _instalments(record: WholeLoan) -> list[Period]:
    if periods := [period for period in record.periods if period.period]:
        return periods
    raise Unreadable("it has no schedule")


def _principal(record: WholeLoan) -> int:
    scheduled = sum(period.principal_due for period in record.periods)
    return record.summary.principal_disbursed or record.principal or scheduled


def _row(period: Period, *, is_running: bool) -> CoreInstalment:
    """A portion that is not given follows Fineract's usual order: penalties are paid first, and principal last."""
    due = Portions(period.principal_due, period.interest_due + period.fee_charges_due, period.penalty_charges_due)
    total = _given(period.total_outstanding_for_period, 0 if period.complete else sum(due)) if is_running else 0
    principal = min(total, _given(period.principal_outstanding, due.principal))
    beyond_interest = min(due.penalty, max(0, total - principal - due.interest))
    penalty = min(total - principal, _given(period.penalty_charges_outstanding, beyond_interest))
    left = Portions(principal, total - principal - penalty, penalty)
    interest_paid = None if period.interest_paid is None else period.interest_paid + period.fee_charges_paid
    stated = (period.principal_paid, interest_paid, period.penalty_charges_paid)
    paid = Portions(*(_given(one, max(0, whole - rest)) for one, whole, rest in zip(stated, due, left, strict=True)))
    return CoreInstalment(Instalment(period.due_date, period.principal_due, period.interest_due), paid, left)


def _bring_to(outstanding: int, rows: list[CoreInstalment]) -> None:
    """The summary's balance is the truth. It can differ from the schedule's, as by a charge that is on no row."""
    excess = sum(sum(row.left) for row in rows) - outstanding
    if excess < 0:
        at = next((index for index, row in enumerate(rows) if any(row.left)), -1)
        rows[at] = rows[at]._replace(left=rows[at].left._replace(interest=rows[at].left.interest - excess))
        return
    for index, row in enumerate(rows):
        penalty = min(excess, row.left.penalty)
        interest = min(excess - penalty, row.left.interest)
        principal = min(excess - penalty - interest, row.left.principal)
        left = Portions(row.left.principal - principal, row.left.interest - interest, row.left.penalty - penalty)
        rows[index], excess = row._replace(left=left), excess - penalty - interest - principal


def _given(stated: int | None, otherwise: int) -> int:
    return otherwise if stated is None else stated
