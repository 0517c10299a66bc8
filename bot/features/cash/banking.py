"""A supervisor records that the branch's cash went to the bank."""

import secrets
from collections.abc import Iterator, Sequence
from datetime import date

from bot.actions.command import CommandAction, always_a_card, branch_is_theirs
from bot.core.unit_of_work import UnitOfWork
from bot.features.cash.actions import SUM_CHECKS, HandIn
from config.replies import Phrase, say
from graphs import checks
from graphs.catalogue.arguments import Arguments, Branch, Code, Day, Sum
from graphs.catalogue.request import Request
from graphs.context import TurnContext
from graphs.findings import Caution, Filled, Finding, Refused
from ledger.drafts import Draft
from ledger.journal import BANK, BRANCH, Entry
from ledger.people import SUPERVISORS
from ledger.store.accounting import bankings, journal
from ledger.store.accounting.bankings import BANKING, BANKING_REVERSAL, Banking
from ledger.store.identity import people


class BankingArguments(Arguments):
    amount: Sum
    date: Day = None
    reference: Code = None  # of the bank's slip
    branch: Branch = ""


class UndoArguments(Arguments):
    branch: Branch = ""
    banking: str = ""  # its source in the journal


def _branch(draft: Draft, ctx: TurnContext) -> str:
    return draft.details.get("branch", ctx.sender.branch)


def branch_has_the_currency(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    branch = _branch(draft, ctx)
    currency = people.country_of_branch(ctx.db, branch).currency
    if currency != draft.money.currency:
        yield Refused(say("banking.other_currency", branch=branch, currency=currency))


def agrees_with_the_book(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """Two supervisors may report one trip to the bank."""
    branch, amount = _branch(draft, ctx), draft.money
    for earlier in bankings.of_branch(ctx.db, branch):
        if (earlier.amount, earlier.on) == (amount, draft.date):
            yield Caution(f"banked {earlier.source}", say("banking.twice", amount=amount, day=earlier.on))
    if amount > (waiting := bankings.not_banked(ctx.db, branch, amount.currency)):
        yield Caution("more than was handed in", say("banking.more_than_handed_in", waiting=waiting))


def _post(uow: UnitOfWork, kind: str, banking: Banking, day: date, reference: str | None = None) -> None:
    amount = banking.amount
    minor = amount.minor if kind == BANKING else -amount.minor
    entry = Entry(kind, banking.source, day, banking.branch, amount.currency, {BANK: minor, BRANCH: -minor})
    journal.post(uow.conn, [entry], uow.now)
    uow.record_posting(entry, amount=amount.major, currency=amount.currency, branch=banking.branch, reference=reference)


def _tell(uow: UnitOfWork, ctx: TurnContext, key: str, banking: Banking) -> None:
    news = say(key, who=ctx.sender, amount=banking.amount, branch=banking.branch, day=banking.on)
    for person in (ctx.sender, *people.supervisors(uow.conn, banking.branch, but=[ctx.sender.id])):
        uow.tell(person, news)


class BankCash(CommandAction):
    type = "bank_cash"
    description = "The branch's cash was taken to the bank"
    arguments = BankingArguments
    roles = SUPERVISORS
    moves_money = True
    checks = (branch_is_theirs, *SUM_CHECKS, checks.paid_on_a_past_day)
    rules = (branch_has_the_currency, agrees_with_the_book, always_a_card)

    def drafts_for(self, request: Request) -> Sequence[Draft]:
        """What an officer banked leaves their cash as any hand-in does: when a supervisor has seen it."""
        if request.of("sum") and any(named.value for named in request.of("borrower")):
            return []  # "Mary deposited 700 in the bank" is a repayment
        if request.ctx.sender.supervises:
            return super().drafts_for(request)
        return HandIn(self.app).drafts_for(request)

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        card = say("banking.card", amount=draft.money, branch=_branch(draft, ctx), when=checks.on_day(draft.date, ctx))
        return [card, say("repayment.reference", reference=draft.reference)] if draft.reference else [card]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> Draft:
        banking = Banking(secrets.token_hex(6), _branch(draft, ctx), draft.date or ctx.today, draft.money)
        _post(uow, BANKING, banking, banking.on, reference=draft.reference)
        _tell(uow, ctx, "banking.done", banking)
        return Draft(type=UndoBanking.type, details={"branch": banking.branch, "banking": banking.source})


def _meant(draft: Draft, ctx: TurnContext) -> Banking | None:
    """The one that the draft names, or else the branch's last."""
    standing = bankings.of_branch(ctx.db, _branch(draft, ctx))
    return next((one for one in reversed(standing) if UndoArguments.of(draft).banking in ("", one.source)), None)


def banking_stands(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if banking := _meant(draft, ctx):
        details = {**draft.details, "banking": banking.source}
        yield Filled({"amount": banking.amount.major, "currency": banking.amount.currency, "details": details})
    else:
        yield Refused(say("banking.nothing_to_undo"))


class UndoBanking(CommandAction):
    type = "undo_banking"
    arguments = UndoArguments
    roles = SUPERVISORS
    moves_money = True
    checks = (branch_is_theirs, banking_stands)
    rules = (always_a_card,)

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        banking = _meant(draft, ctx)
        return [say("banking.undo_card", amount=banking.amount, day=banking.on)] if banking else []

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        banking = _meant(draft, ctx)
        assert banking is not None
        _post(uow, BANKING_REVERSAL, banking, ctx.sender.day_of(uow.now))
        _tell(uow, ctx, "banking.undone", banking)


ACTIONS = (BankCash, UndoBanking)
