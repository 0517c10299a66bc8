"""What a loan costs, in words: for the officer's card, and for the borrower before any money moves."""

from collections.abc import Iterator, Sequence

from config.replies import Phrase, say
from ledger.apr import apr_percent
from ledger.loan import Loan
from ledger.money import Money
from ledger.position import Position
from ledger.schedule import Instalment, Terms, schedule

MOST_ROWS_SHOWN = 4  # of a schedule in a message; the file has them all


def in_short(terms: Terms, settles: Money | None = None) -> list[Phrase]:
    return [*costs(terms, settles), *some_rows(schedule(terms), terms.principal.currency)]


def costs(terms: Terms, settles: Money | None = None) -> Iterator[Phrase]:
    """`settles` is the part of a top-up that repays the old loan."""
    currency = terms.principal.currency
    yield say(
        "lending.terms",
        rate=f"{terms.annual_rate_percent.normalize():f}",
        method=say(f"lending.{terms.interest_method}"),
        count=terms.instalments,
        frequency=say(f"lending.{terms.frequency}"),
    )
    for name, minor in terms.charges._asdict().items():
        if minor:
            yield say(f"facts.{name}", amount=Money(minor, currency))
    if settles:
        yield say("facts.settles", amount=settles)
    yield say("facts.net", amount=terms.net_disbursed - (settles or Money(0, currency)), principal=terms.principal)
    interest = Money(sum(row.interest for row in schedule(terms)), currency)
    yield say("lending.cost", interest=interest, total=terms.principal + interest)
    yield say("facts.apr", percent=apr_percent(terms))
    if fee := terms.late_fee:
        parts = ([Money(fee.fixed, currency)] if fee.fixed else []) + ([f"{fee.percent:f}%"] if fee.percent else [])
        yield say("lending.late_fee", fee=" + ".join(map(str, parts)), days=terms.grace_days)


def of_loan(loan: Loan, *, with_rights: bool = False) -> list[Phrase]:
    """What a core system's loan costs is not worked out here."""
    if loan.core:
        return [say("fineract.terms_there")]
    return [*costs(loan.terms), *(rights(loan.terms) if with_rights else ())]


def rights(terms: Terms) -> Iterator[Phrase]:
    if terms.late_fee and terms.late_fee.cap is not None:
        yield say("facts.late_fee_cap", cap=Money(terms.late_fee.cap, terms.principal.currency))
    if terms.in_duplum:
        yield say("facts.in_duplum")
    yield say(f"facts.settle_{terms.early_settlement}")
    yield say("facts.complaints")


def some_rows(rows: Sequence[Instalment], currency: str) -> list[Phrase]:
    """The first two and the last."""
    lines = [say("lending.row", day=row.due_on, amount=Money(row.total, currency)) for row in rows if row.total]
    if len(lines) > MOST_ROWS_SHOWN:
        lines[2:-1] = [say("lending.rows_between", count=len(lines) - 3)]
    return lines


def what_is_left(position: Position) -> list[Phrase]:
    rows = [Instalment(row.due_on, row.principal, row.interest + row.penalty) for row in position.owing if row.total]
    heading = say("servicing.new_schedule", count=len(rows), left=position.outstanding)
    return [heading, *some_rows(rows, position.terms.principal.currency)]
