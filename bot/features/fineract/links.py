"""Keeping track of what Fineract holds of each receipt, and putting what it refuses to the supervisors."""

import re
import secrets

from bot.core.unit_of_work import UnitOfWork
from bot.gateways.fineract.records import Transaction
from config.replies import say
from ledger.drafts import Draft
from ledger.loan import Loan, Repayment
from ledger.proposals import Option
from ledger.store.fineract import copies, receipts
from ledger.store.fineract.receipts import Link
from ledger.store.identity import people
from ledger.store.lending import loans
from ledger.store.messaging import requests

ACTOR = "Fineract"
POSTING = "fineract posting"  # the outbox's kind
TOPIC = "fineract"
SEND_AGAIN, FOLLOW = "send_to_fineract", "follow_fineract"
PAYMENT_CODE = re.compile(r"[A-Z0-9]{10,22}")  # of M-Pesa, UPI or a bank; a paper receipt's number is not unique


def queue_postings(uow: UnitOfWork) -> None:
    """Every repayment and reversal on Fineract's loans, by whichever way it came, in the transaction that books it."""
    for event in [event for event in uow.trail.events if event.name == "posting"]:
        kind, number = event.detail["kind"], event.detail.get("loan")
        if kind not in ("repayment", "reversal") or not isinstance(number, int):
            continue
        if copies.fineract_id_of(uow.conn, number) is None:
            continue
        receipt = int(str(event.detail["source"]))
        link = receipts.find(uow.conn, receipt)
        if kind == "reversal" and link and link.state != "reversed":
            queue(uow, link, reverses=True)
        elif kind == "repayment" and link is None:
            # A dry run keeps its trail and discards the repayment.
            for paid in (paid for paid in loans.get(uow.conn, number).repayments if paid.id == receipt):
                link = Link(receipt, number, "absent", uow.now, _external_id(uow, paid))
                receipts.add(uow.conn, [link])
                queue(uow, link, reverses=False)


def queue(uow: UnitOfWork, link: Link, *, reverses: bool) -> None:
    """A loan's postings go one at a time, in the order of their booking."""
    clear_refusal(uow, link)
    task = {"receipt": link.receipt, "reverses": reverses, "key": secrets.token_hex(16)}
    uow.send_later(POSTING, f"fineract loan {link.loan}", task)


def send_again(uow: UnitOfWork, link: Link) -> None:
    """For a refused one. The caller has locked its borrower."""
    queue(uow, link, reverses=link.state == "standing")
    uow.trail.record("fineract_retry", receipt=link.receipt)


def note(uow: UnitOfWork, link: Link, paid: Repayment, transaction: Transaction) -> None:
    """Fineract holds the receipt as this transaction."""
    state = "standing" if transaction.stands else "reversed"
    if (state, transaction.id) == (link.state, link.transaction_id):
        return
    is_named_otherwise = transaction.external_id or link.transaction_id or link.refusal
    external_id = (transaction.external_id or None) if is_named_otherwise else link.external_id
    receipts.change(
        uow.conn, link, state=state, transaction_id=transaction.id, external_id=external_id, changed_at=uow.now
    )
    if state != link.state:
        uow.trail.record("fineract_holds", receipt=link.receipt, state=state, transaction=transaction.id)
    if transaction.stands == paid.stands:
        clear_refusal(uow, link)


def refuse(uow: UnitOfWork, link: Link, loan: Loan, paid: Repayment, reason: str) -> None:
    """The book keeps what it has, and the request stays open, until the two agree."""
    receipts.change(uow.conn, link, refusal=reason)
    borrower, what = people.get(uow.conn, loan.borrower), "repayment" if paid.stands else "reversal"
    uow.trail.record("fineract_refusal", borrower=borrower.id, receipt=paid.id, refused=what, reason=reason)
    values = {"amount": paid.amount, "borrower": borrower, "day": paid.on, "number": paid.id, "loan_id": loan.loan_id}
    about = {"borrower": borrower.id, "details": {"receipt": str(paid.id)}}
    options = [
        Option(label=say("fineract.send_again"), drafts=(Draft(type=SEND_AGAIN, **about),)),
        Option(label=say(f"fineract.follow_{what}"), drafts=(Draft(type=FOLLOW, **about),)),
    ]
    text = [say(f"fineract.{what}_refused", **values, reason=reason)]
    uow.request(TOPIC, borrower, text, options, subject=paid.id)


def clear_refusal(uow: UnitOfWork, link: Link) -> None:
    if link.refusal is not None:
        receipts.change(uow.conn, link, refusal=None)
        for request in requests.about(uow.conn, str(link.receipt), [TOPIC]):
            uow.decide(request, "voided")


def receipt_in(loan: Loan, link: Link) -> Repayment:
    return next(paid for paid in loan.repayments if paid.id == link.receipt)


def own_external_id(receipt: int) -> str:
    """The random part keeps two books on one tenant apart."""
    return f"hesabu-{receipt}-{secrets.token_hex(4)}"


def _external_id(uow: UnitOfWork, paid: Repayment) -> str:
    """The payment's code where that is free, so that Fineract itself notices money that reached it another way."""
    code = paid.reference or ""
    is_free = PAYMENT_CODE.fullmatch(code) and not paid.part and not receipts.is_taken(uow.conn, code)
    return code if is_free else own_external_id(paid.id)
