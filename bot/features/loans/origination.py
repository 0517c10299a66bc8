"""Opening a loan that was approved in chat. One that is paid through a gateway opens only once the money is there."""

from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from typing import cast

from bot.core.unit_of_work import UnitOfWork
from config.replies import Phrase, say
from config.settings import Settings
from ledger.drafts import Draft
from ledger.loan import Account
from ledger.money import Money
from ledger.payments import DISBURSING, UNSETTLED, Payment, PaymentState
from ledger.people import Person
from ledger.products import lateness
from ledger.proposals import Option
from ledger.schedule import Frequency, InterestMethod, Terms, schedule
from ledger.store.identity import people
from ledger.store.lending import disbursements, loan_events
from ledger.store.lending.loan_events import NewLoan

RETURNED = "returned_loan"
CANCEL, PAID_IN_CASH = "cancel_loan", "pay_out_in_cash"
MOST_ROWS_SHOWN = 12  # of a schedule; a longer one is shown by its ends


def terms_from(details: Mapping[str, str], principal: Money, disbursed_on: date, settings: Settings) -> Terms:
    """The first due date is among the details, so that the schedule is the one that the card showed."""
    grace_days, late_fee = lateness(settings.products, details.get("product"))
    first_due_on = date.fromisoformat(details["first_due_on"]) if "first_due_on" in details else None
    return Terms(
        principal=principal,
        annual_rate_percent=Decimal(details["rate"]),
        interest_method=cast(InterestMethod, details["interest"]),
        instalments=int(details["instalments"]),
        frequency=cast(Frequency, details["frequency"]),
        disbursed_on=disbursed_on,
        first_due_on=first_due_on if first_due_on and first_due_on > disbursed_on else None,
        round_to=100,  # whole shillings and rupees, which is all that M-Pesa carries
        grace_days=grace_days,
        late_fee=late_fee,
    )


def described(terms: Terms) -> list[Phrase]:
    rows, currency = schedule(terms), terms.principal.currency
    interest = Money(sum(row.interest for row in rows), currency)
    lines = [
        say(
            "lending.terms",
            rate=f"{terms.annual_rate_percent.normalize():f}",
            method=say(f"lending.{terms.interest_method}"),
            count=terms.instalments,
            frequency=say(f"lending.{terms.frequency}"),
        ),
        say("lending.cost", interest=interest, total=terms.principal + interest),
    ]
    if fee := terms.late_fee:
        parts = ([Money(fee.fixed, currency)] if fee.fixed else []) + ([f"{fee.percent:f}%"] if fee.percent else [])
        lines.append(say("lending.late_fee", fee=" + ".join(map(str, parts)), days=terms.grace_days))
    dues = [say("lending.row", day=row.due_on, amount=Money(row.principal + row.interest, currency)) for row in rows]
    if len(dues) > MOST_ROWS_SHOWN:
        dues[3:-1] = [say("lending.rows_between", count=len(dues) - 4)]
    return lines + dues


def open_loan(uow: UnitOfWork, borrower: Person, details: Mapping[str, str], principal: Money, source: Account) -> None:
    terms = terms_from(details, principal, borrower.day_of(uow.now), uow.settings)
    (loan,) = loan_events.disburse(uow.conn, [NewLoan(borrower, terms, details.get("product"), source)], uow.now)
    uow.trail.record("disbursement", borrower=borrower.id, loan=loan.id, amount=principal.major, source=source.name)
    lent = say("lending.lent", name=borrower.name, amount=principal, day=terms.disbursed_on, id=borrower.id)
    uow.tell(borrower, lent, *described(terms), say("lending.not_received"), purpose="receipt")


def payout_settled(uow: UnitOfWork, payment: Payment, state: PaymentState) -> None:
    borrower, officer = people.get(uow.conn, payment.details["borrower"]), people.get(uow.conn, payment.sender)
    if state == "paid":
        open_loan(uow, borrower, payment.details, payment.amount, DISBURSING)
        uow.tell(officer, say("lending.opened", borrower=borrower, amount=payment.amount))
    elif state not in UNSETTLED:
        if loan := disbursements.loan_opened_by(uow.conn, payment):
            _ask_what_becomes_of(uow, loan, payment, borrower)
            uow.tell(officer, say("lending.with_a_supervisor", borrower=borrower))
        else:
            uow.tell(officer, say("lending.not_opened", borrower=borrower, id=borrower.id))


def _ask_what_becomes_of(uow: UnitOfWork, loan: int, payment: Payment, borrower: Person) -> None:
    """A request, since a notice can be missed, and the borrower would go on owing what they never had."""
    about = {"borrower": borrower.id, "loan": loan, "details": {"payment": str(payment.id)}}
    options = [
        Option(label=say(f"lending.{way}"), drafts=(Draft(type=way, **about),)) for way in (CANCEL, PAID_IN_CASH)
    ]
    text = [say("lending.came_back", borrower=borrower, amount=payment.amount)]
    uow.request(RETURNED, borrower, text, options, subject=payment.id)
    uow.tell(borrower, say("lending.did_not_arrive", amount=payment.amount), purpose="receipt")
