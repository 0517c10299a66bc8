"""A borrower wants to pay their own loan now."""

from collections.abc import Sequence

from bot.actions.base import Action
from bot.clerk import Clerk
from config.replies import Phrase, say
from graphs import checks
from graphs.desk import Desk
from graphs.reading.qr import upi_link
from ledger.drafts import Draft
from ledger.money import Money
from ledger.people import BORROWERS


class PayLoan(Action):
    type = "pay_loan"
    roles = BORROWERS
    moves_money = True
    safe_if_forged = True
    checks = (
        checks.borrower_is_theirs,
        checks.loan_is_chosen,
        checks.amount_is_money,
        checks.needs(),
        checks.currency_is_the_branchs,
    )

    def describe(self, draft: Draft, desk: Desk) -> Sequence[Phrase]:
        return [say("payment.pay_loan_card", amount=_sum_to_pay(draft, desk))]

    def perform(self, draft: Draft, desk: Desk, clerk: Clerk) -> None:
        lender, borrower, amount = desk.settings.lender, desk.sender, _sum_to_pay(draft, desk)
        if not amount:
            how = say("status.closed")
        elif lender.paybill and amount.currency == "KES":
            how = say("payment.by_paybill", amount=amount, paybill=lender.paybill, account=borrower.id)
        elif lender.upi_address and amount.currency == "INR":
            link = upi_link(lender.upi_address, amount.major, name=lender.name, note=borrower.id)
            how = say("payment.by_upi", amount=amount, link=link)
        else:
            how = say("payment.by_officer", amount=amount)
        clerk.tell(borrower, how)


def _sum_to_pay(draft: Draft, desk: Desk) -> Money:
    if draft.amount:
        return draft.money
    position = desk.position(desk.loan(draft))
    return position.due_now or position.money(position.next_instalment.total if position.next_instalment else 0)


ACTIONS = (PayLoan,)
