"""Telling whether a draft is about loans that a core banking system keeps."""

from graphs import checks
from graphs.context import TurnContext
from ledger.drafts import Draft
from ledger.store.fineract import names
from ledger.store.lending import rounds


def is_cores_business(draft: Draft, ctx: TurnContext, *, lacks_borrower: bool) -> bool:
    """By its loan, or else its borrower, its group or its branch. A new borrower's loan has only a branch."""
    if borrower := checks.known_borrower(draft, ctx):
        return names.has_any_borrower(ctx.db, [borrower.id]) if draft.loan is None else bool(ctx.loan(draft).core)
    branch, group = draft.details.get("branch") or ctx.sender.branch, draft.details.get("group")
    if group and (members := rounds.members(ctx.db, branch, group)):
        return names.has_any_borrower(ctx.db, [member.id for member in members])
    return not (lacks_borrower or draft.borrower) and names.has_branch(ctx.db, branch)
