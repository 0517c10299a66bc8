"""A borrower says that they paid. It is a claim until an officer confirms it."""

from collections.abc import Sequence

from bot.actions.base import Action
from bot.actions.repayments import REPAYMENT_CHECKS, particulars, receipt_is_new
from bot.clerk import Clerk
from config.replies import Phrase, say
from graphs import checks
from graphs.desk import Desk
from ledger.drafts import Draft
from ledger.people import BORROWERS
from ledger.proposals import Option


class ClaimRepayment(Action):
    type = "claim_repayment"
    roles = BORROWERS
    moves_money = True
    safe_if_forged = True
    checks = REPAYMENT_CHECKS
    rules = (receipt_is_new,)

    def describe(self, draft: Draft, desk: Desk) -> Sequence[Phrase]:
        return [say("claim.card", amount=draft.money, when=checks.on_day(draft.date, desk)), *particulars(draft)]

    def perform(self, draft: Draft, desk: Desk, clerk: Clerk) -> None:
        borrower = desk.sender
        accept = Option(label=say("claim.accept"), drafts=(draft.settled(type="record_repayment", flags=()),))
        text = [say("claim.request", borrower=borrower, amount=draft.money, day=draft.date), *particulars(draft)]
        clerk.request("claim", borrower, text, [accept, Option(label=say("claim.reject"))], decider=borrower.officer)
        clerk.tell(borrower, say("claim.filed", amount=draft.money))


ACTIONS = (ClaimRepayment,)
