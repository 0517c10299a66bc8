"""Balance, arrears and the next instalment."""

from bot.actions.base import Action
from bot.booking import standing
from bot.clerk import Clerk
from config.replies import say
from graphs import checks
from graphs.desk import Desk
from ledger.drafts import Draft


class LoanStatus(Action):
    type = "loan_status"
    menu = "balance"
    safe_if_forged = True
    checks = (checks.borrower_is_theirs, checks.needs("borrower"))

    def perform(self, draft: Draft, desk: Desk, clerk: Clerk) -> None:
        borrower = desk.borrower(draft)
        loans = desk.loans_of(borrower.id)
        if not loans:
            clerk.tell(desk.sender, say("refuse.no_loan", borrower=borrower))
        for loan in loans:
            position = desk.position(loan)
            heading = say("status.heading", borrower=borrower, principal=loan.terms.principal, paid=position.paid)
            on_time = [say("status.no_arrears")] if position.status == "open" and not position.arrears else []
            clerk.tell(desk.sender, heading, *standing(position), *on_time)


ACTIONS = (LoanStatus,)
