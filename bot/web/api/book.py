"""The routes that read: loans, payments and the audit log."""

from collections.abc import Iterable
from itertools import islice
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Query
from pydantic import BaseModel, Field

from bot.features.reports.views import loan_view, payment_view
from bot.web.api.keys import Caller, keyed_router, problems
from bot.web.scope import LARGEST_NUMBER, borrower_in_reach, loans_in_reach, payments_in_reach
from bot.web.turn_runner import TheApp
from ledger.store.auditing import audit, audit_queries
from ledger.store.gateways import payments
from ledger.store.identity import people
from ledger.store.lending import loans
from ledger.store.schema import book as tables

LARGEST_PAGE = 200

router = keyed_router({})


class Page(BaseModel):
    items: list[dict[str, Any]] = Field(description="Oldest first.")
    next: int | None = Field(description="The `after` of the next page, or null on the last.")


class Paging:
    def __init__(
        self,
        after: Annotated[int, Query(ge=0, le=LARGEST_NUMBER, description="The last page's `next`.")] = 0,
        limit: Annotated[int, Query(ge=1, le=LARGEST_PAGE, description="How many a page.")] = 50,
    ) -> None:
        self.after, self.limit = after, limit

    def page(self, items: Iterable[dict[str, Any]], numbered_by: str) -> Page:
        found = list(islice(items, self.limit + 1))
        shown = found[: self.limit]
        return Page(items=shown, next=shown[-1][numbered_by] if len(found) > self.limit else None)


Paged = Annotated[Paging, Depends()]


@router.get("/loans")
def list_loans(app: TheApp, caller: Caller, paging: Paged) -> Page:
    """The loans that the key's owner may see, each as `hesabu loan show --json` gives it."""
    found = loans.where(app.db, loans_in_reach(caller), tables.loans.c.id > paging.after)
    with_borrowers = ((people.get(app.db, loan.borrower), loan) for loan in found)
    return paging.page((loan_view(who, loan, who.day_of(app.clock())) for who, loan in with_borrowers), "loan")


@router.get("/loans/{borrower_id}", responses=problems({404: "No such borrower is within the key's reach."}))
def show_loan(app: TheApp, caller: Caller, borrower_id: str) -> dict[str, Any]:
    """A borrower's newest open loan, or else their last."""
    borrower = borrower_in_reach(app.db, caller, borrower_id)
    theirs = loans.current(app.db, borrower.id)
    if not theirs:
        raise HTTPException(404, f"{borrower} has no loan.")
    return loan_view(borrower, theirs[-1], borrower.day_of(app.clock()))


@router.get("/payments")
def list_payments(app: TheApp, caller: Caller, paging: Paged) -> Page:
    """Payments to third parties, each as `hesabu payment list --json` gives it."""
    later = tables.payments.c.id > paging.after
    found = payments.where(app.db, payments_in_reach(caller), later, limit=paging.limit + 1)
    return paging.page(map(payment_view, found), "id")


@router.get("/audit", responses=problems({403: "The key is a borrower's."}))
def list_audit_rows(
    app: TheApp,
    caller: Caller,
    paging: Paged,
    person: Annotated[str | None, Query(description="Only what this person did.")] = None,
    borrower: Annotated[str | None, Query(description="Only the turns that touched this borrower.")] = None,
    event: Annotated[str | None, Query(description="Only this event, such as `posting`.")] = None,
) -> Page:
    """The rows of the audit log that the key's owner may read, each as `hesabu audit tail --json` gives it."""
    if not caller.is_staff:
        raise HTTPException(403, "The audit log is for staff.")
    rows = audit.after(app.db, paging.after, audit_queries.visible_to(caller), *audit.matching(person, borrower, event))
    return paging.page(map(audit.public, rows), "seq")
