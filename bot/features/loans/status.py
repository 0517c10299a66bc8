"""Questions about one borrower's loans, and the documents that answer some of them."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Annotated, Literal

from bot.actions.base import Action
from bot.core.unit_of_work import UnitOfWork
from bot.features.loans import adjusting, key_facts
from bot.features.repayments.standing import standing
from bot.features.savings import service as savings
from config.replies import Phrase, say
from graphs import checks
from graphs.catalogue.arguments import Arguments, Borrower, Variant
from graphs.catalogue.request import Request
from graphs.context import TurnContext
from ledger.drafts import Draft
from ledger.loan import Loan
from ledger.people import Person
from ledger.position import Position
from ledger.settlement import rebate, to_settle
from ledger.store.identity import people
from ledger.store.lending import claims, follow_ups, groups, loans

About = Literal[
    "balance", "statement", "settlement", "last_payment", "instalments_left", "contact", "savings", "terms", "no_dues"
]


class StatusArguments(Arguments):
    borrower: Borrower
    about: Annotated[About, Variant] = "balance"
    on: date | None = None  # the day of a settlement quote


class LoanStatus(Action):
    type = "loan_status"
    description = (
        "About one borrower's loan: balance, next instalment, statement, last payment, the sum to close it, its terms, "
        "a no-dues letter, officer or savings"
    )
    arguments = StatusArguments
    is_harmless = True
    menu = "balance"
    safe_if_forged = True
    checks = (checks.borrower_is_theirs, checks.needs("borrower"))

    def drafts_for(self, request: Request) -> Sequence[Draft]:
        named = (*request.of("coming_day"), *request.of("day")) if request.variant == "settlement" else ()
        days = [one.value.isoformat() for one in named if one.value]
        return [draft.with_details(on=days[0]) if days else draft for draft in super().drafts_for(request)]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        sender, borrower, asked = ctx.sender, ctx.borrower(draft), StatusArguments.of(draft)
        current = ctx.loans_of(borrower.id)
        if asked.about == "contact":
            uow.tell(sender, *_contacts(borrower, ctx))
            return
        if not current:
            uow.tell(sender, say("savings.only_saves", borrower=borrower), savings.left(ctx.db, borrower))
            return
        lines = [line for loan in current for line in _of_loan(loan, borrower, asked, ctx)]
        saved = savings.balance(ctx.db, borrower)
        lines += saved or ([say("status.no_savings")] if asked.about == "savings" else [])
        lines += _beside_the_loans(borrower, ctx)
        documents, file = adjusting.documents(uow, borrower, sender), None
        if asked.about == "statement":
            file = documents.statement(loans.of_borrower(ctx.db, borrower.id))
        elif asked.about == "terms":
            file = documents.loan_card(current)
        elif asked.about == "no_dues":
            lent = [loan for loan in loans.of_borrower(ctx.db, borrower.id) if not loan.last("cancellation")]
            if all(loan.latest().status in ("closed", "overpaid") for loan in lent):
                file = documents.no_dues(lent)
                uow.trail.record("no_dues_letter", borrower=borrower.id)
            lines.append(
                say("status.no_dues" if file else "status.still_has_dues", borrower=borrower, day=documents.today)
            )
        uow.tell(sender, *lines, file=file)


def _of_loan(loan: Loan, borrower: Person, asked: StatusArguments, ctx: TurnContext) -> Iterator[Phrase]:
    position = ctx.position(loan)
    yield say("status.heading", borrower=borrower, principal=loan.terms.principal, paid=position.paid)
    quote: list[Phrase] = []
    if position.status == "open" and asked.about == "settlement" and loan.core:
        quote = [say("fineract.quote_there")]
    elif position.status == "open" and asked.about in ("settlement", "no_dues"):
        then = loan.position(max(asked.on, loan.terms.disbursed_on)) if asked.on else position
        quote = list(_quote(then, is_today=then.day == position.day))
    yield from (line for line in standing(position) if line not in quote)
    if position.status == "open" and not position.arrears:
        yield say("status.no_arrears")
    if position.status == "open" and loan.is_rescheduled:
        yield say("status.is_rescheduled")
    if death := loan.last("death", "death_report"):
        yield say(f"status.{death.kind}", day=death.on)
    yield from quote
    if asked.about == "terms":
        yield from key_facts.of_loan(loan)
    if asked.about == "instalments_left" and (left := [row for row in position.owing if row.total]):
        count = sum(1 for row in position.instalments if row.total)
        yield say("status.instalments_left", count=len(left), all=count, day=left[-1].due_on)
    if asked.about == "last_payment":
        last = max((paid for paid in loan.repayments if paid.stands), key=lambda paid: (paid.on, paid.id), default=None)
        yield (
            say("status.last_payment", amount=last.amount, day=last.on, number=last.id)
            if last
            else say("status.no_repayments")
        )


def _quote(position: Position, *, is_today: bool) -> Iterator[Phrase]:
    quote = to_settle(position)
    if not quote:
        yield say("status.covered")
        return
    yield (
        say("status.to_clear", amount=quote) if is_today else say("status.to_clear_on", amount=quote, day=position.day)
    )
    fees = min(quote, position.penalties)
    principal = min(quote - fees, position.principal_outstanding)
    yield say("status.quote_parts", principal=principal, interest=quote - fees - principal, fees=fees)
    if saved := rebate(position):
        yield say("status.quote_saves", rebate=saved)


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
    if missed := groups.absences_of(ctx.db, borrower.id):
        yield say("group.absences", count=len(missed), day=missed[-1])
    dated = [promise for promise in follow_ups.promises_of(ctx.db, borrower.id) if promise.due_on]
    if dated and ctx.sender.is_staff:
        yield say(f"follow_up.{dated[-1].state}", day=dated[-1].due_on)


ACTIONS = (LoanStatus,)
