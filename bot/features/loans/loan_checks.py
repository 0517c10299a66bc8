"""Checks that the actions on a running loan share."""

from collections.abc import Iterator

from config.replies import say
from graphs import checks
from graphs.context import TurnContext
from graphs.findings import Finding, NeedsApproval, Refused
from ledger.drafts import Draft


def loan_is_running(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if draft.loan is not None and ctx.position(ctx.loan(draft)).status != "open":
        yield Refused(say("servicing.not_running", borrower=ctx.borrower(draft)))


def borrower_is_alive(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    borrower = checks.known_borrower(draft, ctx)
    if borrower and any(loan.is_reported_dead for loan in ctx.loans_of(borrower.id)):
        yield Refused(say("lending.reported_dead", borrower=borrower))


def a_second_person_agrees(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    yield NeedsApproval(say("servicing.needs_a_second"))


def a_supervisor_decides(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if not ctx.sender.supervises:
        yield NeedsApproval(say("servicing.needs_a_second"))


RUNNING_LOAN = (checks.borrower_is_theirs, checks.loan_is_chosen, loan_is_running)
