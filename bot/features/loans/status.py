"""Balance, arrears, the next instalment, what it takes to clear a loan, and the statement."""

from collections.abc import Iterator
from typing import Annotated, Literal

from bot.actions.base import Action
from bot.core.unit_of_work import UnitOfWork
from bot.features.loans.statements import statement
from bot.features.repayments.booking import standing
from bot.features.savings import service as savings
from config.replies import Phrase, say
from graphs import checks
from graphs.catalogue.arguments import (
    Arguments,
    Borrower,
    Variant,
)
from graphs.context import TurnContext
from ledger.drafts import Draft
from ledger.loan import Loan
from ledger.people import Person
from ledger.store.identity import people
from ledger.store.lending import claims, follow_ups, loans


class StatusArguments(Arguments):
    borrower: Borrower
    about: Annotated[
        Literal["balance", "statement", "settlement", "last_payment", "instalments_left", "contact", "savings"], Variant
    ] = "balance"


class LoanStatus(Action):
    type = "loan_status"
    description = "About one borrower's loan: balance, next instalment, statement, last payment, officer or savings"
    arguments = StatusArguments
    is_harmless = True
    menu = "balance"
    safe_if_forged = True
    checks = (checks.borrower_is_theirs, checks.needs("borrower"))

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        sender, borrower, about = ctx.sender, ctx.borrower(draft), StatusArguments.of(draft).about
        current = ctx.loans_of(borrower.id)
        if about == "contact":
            uow.tell(sender, *_contacts(borrower, ctx))
            return
        if not current:
            uow.tell(sender, say("refuse.no_loan", borrower=borrower))
            return
        lines = [line for loan in current for line in _of_loan(loan, borrower, about, ctx)]
        saved = savings.balance(ctx.db, borrower)
        lines += saved or ([say("status.no_savings")] if about == "savings" else [])
        lines += _beside_the_loans(borrower, ctx)
        file = None
        if about == "statement":
            every_loan = loans.of_borrower(ctx.db, borrower.id)
            file = statement(ctx.settings.lender.name, borrower, every_loan, borrower.day_of(ctx.now), sender.language)
        uow.tell(sender, *lines, file=file)


def _of_loan(loan: Loan, borrower: Person, about: str, ctx: TurnContext) -> Iterator[Phrase]:
    position = ctx.position(loan)
    yield say("status.heading", borrower=borrower, principal=loan.terms.principal, paid=position.paid)
    yield from standing(position)
    if position.status == "open" and not position.arrears:
        yield say("status.no_arrears")
    if position.status == "open" and about == "settlement":
        yield say("status.to_clear", amount=position.outstanding)
    if about == "instalments_left" and (left := [row for row in position.owing if row.total]):
        yield say("status.instalments_left", count=len(left), all=len(position.owing), day=left[-1].due_on)
    if about == "last_payment":
        last = max((paid for paid in loan.repayments if paid.stands), key=lambda paid: (paid.on, paid.id), default=None)
        yield (
            say("status.last_payment", amount=last.amount, day=last.on, number=last.id)
            if last
            else say("status.no_repayments")
        )


def _contacts(borrower: Person, ctx: TurnContext) -> Iterator[Phrase]:
    officer = people.at_work_in(ctx.db, borrower.branch, borrower.officer)
    yield say("status.contact", borrower=borrower, phone=borrower.phone or "-", branch=borrower.branch)
    if borrower.group_name:
        yield say("status.group", group=borrower.group_name)
    if officer is None:
        yield say("status.no_officer")
    else:
        yield say(
            "status.officer_and_phone" if officer.phone else "status.officer", officer=officer, phone=officer.phone
        )


def _beside_the_loans(borrower: Person, ctx: TurnContext) -> Iterator[Phrase]:
    for claim in claims.unsettled_of(ctx.db, borrower.id):
        yield say("claim.pending", amount=claim.amount, day=claim.on)
    dated = [promise for promise in follow_ups.promises_of(ctx.db, borrower.id) if promise.due_on]
    if dated and ctx.sender.is_staff:
        yield say(f"follow_up.{dated[-1].state}", day=dated[-1].due_on)


ACTIONS = (LoanStatus,)
