"""A borrower wants to pay their own loan now."""

from collections.abc import Iterator, Sequence

from bot.actions.base import Action
from bot.clerk import Clerk
from bot.money import prompting
from config.replies import Phrase, say
from graphs import checks
from graphs.desk import Desk
from graphs.findings import Finding, Missing
from ledger.confirmations import Prompt
from ledger.drafts import Draft
from ledger.money import Money
from ledger.people import BORROWERS
from ledger.store import prompts


def sum_is_known(draft: Draft, desk: Desk) -> Iterator[Finding]:
    """A loan that was written off has no instalment to go by, and is not paid."""
    if draft.loan is not None and checks.is_unsaid(draft, "amount") and desk.position(desk.loan(draft)).is_written_off:
        yield Missing("amount", say("ask.amount"))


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
        sum_is_known,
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
            asking = "payment.asking_for_a_pin" if collector.asks_for_a_pin else "payment.making_a_link"
            clerk.tell(borrower, say(asking, amount=amount, phone=borrower.phone))


def _sum_to_pay(draft: Draft, desk: Desk) -> Money:
    if draft.amount:
        return prompting.payable(draft.money)
    position = desk.position(desk.loan(draft))
    upcoming = position.money(position.next_instalment.total if position.next_instalment else 0)
    return prompting.payable(position.due_now or upcoming)


ACTIONS = (PayLoan,)
