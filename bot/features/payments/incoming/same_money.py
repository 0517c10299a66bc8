"""A note with no code and a confirmation of the same sum may be one payment or two. Only a person can tell."""

from bot.core.unit_of_work import UnitOfWork
from bot.features.payments.incoming import suspense
from config.replies import say
from ledger.confirmations import Confirmation, is_confirmed
from ledger.drafts import Draft
from ledger.loan import Loan, Repayment
from ledger.people import Person
from ledger.proposals import Option
from ledger.store.database import Reader
from ledger.store.identity import people
from ledger.store.lending import loans

MATCH = "match_money"


def matching_note(db: Reader, confirmation: Confirmation, borrower: Person) -> Repayment | None:
    """On any of their loans, since a payer names only the borrower."""
    noted = (paid for loan in loans.of_borrower(db, borrower.id) for paid in loan.repayments)
    return next((paid for paid in noted if confirmation.may_be(paid) and not is_confirmed(paid)), None)


def ask(
    uow: UnitOfWork, confirmation: Confirmation, loan: Loan, uncoded: Repayment, decider: str | None = None
) -> None:
    """It waits in suspense meanwhile, so that it is never counted twice. If it is other money, it goes to `loan`."""
    borrower = people.get(uow.conn, loan.borrower)
    for earlier in suspense.requests_about(uow.conn, confirmation.code):
        uow.decide(earlier, "voided")
    suspense.rebalance(uow, confirmation)
    about = Draft(type=MATCH, reference=confirmation.code, borrower=borrower.id, loan=loan.id)
    options = [
        Option(
            label=say("suspense.same"), drafts=(about.settled(loan=uncoded.loan).with_details(receipt=str(uncoded.id)),)
        ),
        Option(label=say("suspense.other"), drafts=(about,)),
    ]
    values = {"amount": confirmation.amount, "code": confirmation.code, "number": uncoded.id, "day": uncoded.on}
    text = [say("suspense.same_money", **values, borrower=borrower, source=suspense.source_of(confirmation.gateway))]
    decider = decider or _whom_to_ask(uow.conn, borrower, uncoded)
    uow.request(suspense.SAME_MONEY, borrower, text, options, subject=confirmation.code, decider=decider)
    uow.tell(borrower, say("suspense.being_checked", **values), purpose="receipt")


def _whom_to_ask(db: Reader, borrower: Person, uncoded: Repayment) -> str | None:
    return next(
        (who for who in (uncoded.booked_by, borrower.officer) if people.at_work_in(db, borrower.branch, who)), None
    )
