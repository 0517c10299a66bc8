"""Opening a loan that was approved in chat. One that is paid through a gateway opens only once the money is there."""

from datetime import date

from bot.core.unit_of_work import UnitOfWork
from bot.features.loans import adjusting, key_facts
from bot.features.loans.proposed_terms import CardTerms, Details, payout_of, settled_by, terms_from
from config.replies import say
from ledger.drafts import Draft
from ledger.loan import Account, Loan, Repayment
from ledger.money import Money
from ledger.payments import DISBURSING, UNSETTLED, Payment, PaymentState
from ledger.people import Person
from ledger.proposals import Option
from ledger.schedule import Terms
from ledger.store.identity import people
from ledger.store.lending import disbursements, loan_events, loans
from ledger.store.lending.loan_events import NewLoan

RETURNED = "returned_loan"
CANCEL, PAID_IN_CASH = "cancel_loan", "pay_out_in_cash"


def disclose(uow: UnitOfWork, borrower: Person, officer: Person, terms: Terms, settles: Money | None = None) -> None:
    """The officer gets the borrower's file too, for one who has no phone or has not joined."""
    file = adjusting.documents(uow, borrower, borrower).key_facts(terms, settles)
    heading = say("facts.heading", name=borrower.name, amount=terms.principal)
    uow.tell(borrower, heading, *key_facts.in_short(terms, settles), file=file, purpose="receipt")
    uow.tell(officer, say("facts.for_the_officer", borrower=borrower), file=file)
    uow.trail.record("key_facts", borrower=borrower.id, amount=terms.principal.major, language=borrower.language)


def open_loan(
    uow: UnitOfWork, borrower: Person, officer: Person, details: Details, terms: Terms, source: Account
) -> Loan:
    settles = settled_by(details, terms.principal.currency)
    card = CardTerms.among(details)
    loan = disburse(uow, NewLoan(borrower, terms, details.get("product"), source, None, card.tops_up, settles.minor))
    lent = say("lending.lent", name=borrower.name, amount=terms.principal, day=terms.disbursed_on, id=borrower.id)
    closed = []
    if card.tops_up and card.quoted_on:
        old = _settle(uow, loans.get(uow.conn, card.tops_up), settles, card.quoted_on, officer)
        position = old.latest()
        key = "lending.old_still_open" if position.status == "open" else "lending.old_closed"
        closed = [say(key, amount=settles, principal=old.terms.principal, left=position.outstanding)]
    handed = say("lending.handed", amount=payout_of(details, terms))
    uow.tell(borrower, lent, *closed, handed, say("lending.not_received"), purpose="receipt")
    uow.tell(officer, say("lending.opened", borrower=borrower, amount=terms.principal), *closed)
    return loan


def disburse(uow: UnitOfWork, new: NewLoan) -> Loan:
    (loan,) = loan_events.disburse(uow.conn, [new], uow.now)
    entry = loan_events.disbursement_entry(loan, new)
    uow.record_posting(entry, loan.borrower, amount=new.terms.principal.major, currency=loan.currency)
    lent, net, source = new.terms.principal.major, new.terms.net_disbursed.major, new.paid_from.name
    uow.trail.record("disbursement", borrower=loan.borrower, loan=loan.id, amount=lent, net=net, source=source)
    return loan


def _settle(uow: UnitOfWork, old: Loan, quote: Money, quoted_on: date, officer: Person) -> Loan:
    """From the new loan's money, so that nobody holds it and it counts as no collection."""
    repayment = Repayment(old.id, quote, quoted_on, DISBURSING, officer.id, uow.now, purpose="settlement")
    old, entry = loan_events.repay(uow.conn, old, repayment)
    uow.record_posting(entry, old.borrower, amount=quote.major, currency=old.currency)
    return old


def payout_settled(uow: UnitOfWork, payment: Payment, state: PaymentState) -> None:
    borrower, officer = people.get(uow.conn, payment.details["borrower"]), people.get(uow.conn, payment.sender)
    if state == "paid":
        terms = terms_from(payment.details, payment.amount, borrower.day_of(uow.now), uow.settings)
        open_loan(uow, borrower, officer, payment.details, terms, DISBURSING)
    elif state not in UNSETTLED:
        if loan := disbursements.loan_opened_by(uow.conn, payment):
            _ask_what_becomes_of(uow, loan, payment, borrower)
            uow.tell(officer, say("lending.with_a_supervisor", borrower=borrower))
        else:
            uow.tell(officer, say("lending.not_opened", borrower=borrower, id=borrower.id))
            uow.tell(borrower, say("lending.never_opened", amount=payment.amount), purpose="receipt")


def _ask_what_becomes_of(uow: UnitOfWork, loan: int, payment: Payment, borrower: Person) -> None:
    """A request, since a notice can be missed, and the borrower would go on owing what they never had."""
    about = {"borrower": borrower.id, "loan": loan, "details": {"payment": str(payment.id)}}
    options = [
        Option(label=say(f"lending.{way}"), drafts=(Draft(type=way, **about),)) for way in (CANCEL, PAID_IN_CASH)
    ]
    text = [say("lending.came_back", borrower=borrower, amount=payment.amount)]
    uow.request(RETURNED, borrower, text, options, subject=payment.id)
    uow.tell(borrower, say("lending.did_not_arrive", amount=payment.amount), purpose="receipt")
