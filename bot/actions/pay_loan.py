"""A borrower wants to pay their own loan now."""

from collections.abc import Sequence

from bot.actions.base import Action
from bot.clerk import Clerk
from bot.money import prompting
from config.replies import Phrase, say
from graphs import checks
from graphs.desk import Desk
from ledger.confirmations import Prompt
from ledger.drafts import Draft
from ledger.money import Money
from ledger.people import BORROWERS
from ledger.store import prompts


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
        borrower, amount = desk.sender, _sum_to_pay(draft, desk)
        collector = prompting.collector_for(desk.settings, borrower, amount)
        if not amount:
            clerk.tell(borrower, say("status.closed"))
        elif collector is None:
            prompting.give_details(clerk, borrower, amount)
        elif prompts.is_open(desk.db, borrower.id, amount, clerk.now - prompting.ASK_AFTER):
            clerk.tell(borrower, say("payment.prompt_open", amount=amount))
        else:
            prompting.begin(clerk, Prompt(collector.name, borrower.id, desk.loan(draft).id, amount, clerk.now))
            clerk.tell(borrower, say(f"payment.asking_{collector.name}", amount=amount, phone=borrower.phone))


def _sum_to_pay(draft: Draft, desk: Desk) -> Money:
    if draft.amount:
        return prompting.payable(draft.money)
    position = desk.position(desk.loan(draft))
    upcoming = position.money(position.next_instalment.total if position.next_instalment else 0)
    return prompting.payable(position.due_now or upcoming)


ACTIONS = (PayLoan,)
