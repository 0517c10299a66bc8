"""A borrower asks for a loan. It reaches their officer, who may then propose one."""

from bot.actions.base import Action
from bot.core.unit_of_work import UnitOfWork
from bot.features.support.officers import pass_to_officer
from graphs.catalogue.arguments import Arguments, Sum
from graphs.context import TurnContext
from ledger.drafts import Draft
from ledger.people import BORROWERS


class ApplicationArguments(Arguments):
    amount: Sum = None


class ApplyForLoan(Action):
    type = "apply_for_loan"
    description = "A borrower asks for a new loan, a bigger one or a top-up"
    arguments = ApplicationArguments
    roles = BORROWERS
    is_harmless = True
    passes_words_on = True
    safe_if_forged = True

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        uow.trail.record("loan_application", borrower=ctx.sender.id, amount=draft.amount)
        pass_to_officer(uow, ctx.sender, "handover.wants_a_loan", draft.quote)


ACTIONS = (ApplyForLoan,)
