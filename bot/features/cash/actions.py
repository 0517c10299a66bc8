"""An officer's cash, and handing it in. It leaves their account only when a supervisor approves."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Annotated, Literal

from bot.actions.command import CommandAction, always_a_card, only_supervisors_see_others
from bot.core.unit_of_work import UnitOfWork
from bot.features.cash.holdings import described, under_codes
from config.replies import Phrase, say, verbatim
from graphs import checks, reading
from graphs.catalogue.arguments import (
    Arguments,
    Branch,
    Officer,
    Sum,
    Variant,
)
from graphs.context import TurnContext
from graphs.findings import Caution, Choice, Filled, Finding, Missing, NeedsApproval, Refused
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.journal import BRANCH, Entry, cash_of
from ledger.money import Money
from ledger.people import STAFF, SUPERVISORS, Person
from ledger.proposals import Proposal
from ledger.store import proposals
from ledger.store.accounting import bankings, cash, journal
from ledger.store.identity import people

SUM_CHECKS = (checks.amount_is_money, checks.needs("amount"), checks.currency_is_the_branchs)


class HoldingArguments(Arguments):
    officer: Officer = ""
    branch: Branch = ""
    whose: Annotated[Literal["all", "mine"], Variant] = "all"


class HandInArguments(Arguments):
    amount: Sum


class CountArguments(Arguments):
    officer: Officer
    amount: Sum


class UndoArguments(Arguments):
    officer: Officer
    line: int | None = None  # the hand-in's, in the journal
    day: date | None = None


class ShowCash(CommandAction):
    type = "show_cash"
    description = "How much cash the sender, an officer or everybody holds"
    arguments = HoldingArguments
    is_harmless = True
    checks = (only_supervisors_see_others,)
    roles = STAFF
    menu = "cash"
    before_answers = False  # "cash" also says how a new loan is paid out

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        sender, asked = ctx.sender, HoldingArguments.of(draft)
        officers = [people.get(ctx.db, asked.officer or sender.id)]
        branch = asked.branch or sender.branch
        is_of_all = sender.supervises and not asked.officer and asked.whose == "all"
        if is_of_all:
            staff = [one for one in people.staff(ctx.db) if one.branch == branch]
            officers = [one for one in staff if cash.held_by(ctx.db, one)]
        if not officers:
            uow.tell(sender, say("cash.nobody_holds"))
        for officer in officers:
            uow.tell(sender, *described(officer, cash.holding(ctx.db, officer), sender.day_of(ctx.now)))
            for waiting in _waiting_hand_ins(officer, ctx):
                uow.tell(sender, say("cash.waiting", amount=waiting.drafts[0].money))
        if is_of_all:
            currency = people.country_of_branch(ctx.db, branch).currency
            if in_the_office := bankings.not_banked(ctx.db, branch, currency):
                uow.tell(sender, say("banking.waiting", amount=in_the_office))


def _waiting_hand_ins(officer: Person, ctx: TurnContext) -> list[Proposal]:
    closing = ctx.answering and ctx.answering.token
    approvals = [item for item in proposals.open_of(ctx.db, officer.id, ctx.now) if item.kind == "approval"]
    return [item for item in approvals if item.drafts[0].type == HandIn.type and item.token != closing]


def _against_the_book(officer: Person, amount: Money, ctx: TurnContext) -> Iterator[Finding]:
    """Both the officer and the supervisor may report one hand-in."""
    last = cash.last_hand_in(ctx.db, officer)
    if last and (last.amount, last.on) == (amount, officer.day_of(ctx.now)):
        yield Caution(f"counted {last.line}", say("cash.counted_already", officer=officer, amount=amount))
    if amount > (held := cash.held_by(ctx.db, officer)):
        yield Caution("more than is held", say("cash.more_than_held", officer=officer, held=held))


def counted_by_a_supervisor(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    yield from _against_the_book(ctx.sender, draft.money, ctx)
    for waiting in _waiting_hand_ins(ctx.sender, ctx):
        if waiting.drafts[0].amount == draft.amount:
            yield Caution("handed in twice", say("cash.twice", amount=draft.money))
    yield NeedsApproval(say("cash.needs_counting"))


def _card(key: str, officer: Person, draft: Draft, ctx: TurnContext) -> list[Phrase]:
    holding = cash.holding(ctx.db, officer)
    return [say(key, officer=officer, amount=draft.money, held=holding.amount), *under_codes(holding)]


def _take(uow: UnitOfWork, officer: Person, supervisor: Person, amount: Money) -> None:
    """A sum below zero goes back on the officer's account."""
    lines = {BRANCH: amount.minor, cash_of(officer.id): -amount.minor}
    entry = Entry("hand_in", supervisor.id, officer.day_of(uow.now), officer.branch, amount.currency, lines)
    journal.post(uow.conn, [entry], uow.now)
    uow.record_posting(entry, amount=amount.major, currency=amount.currency, officer=officer.id)
    left = cash.held_by(uow.conn, officer)
    rest = "cash.carried_forward" if left.minor > 0 else "cash.over" if left else "cash.square"
    taken = say(
        "cash.taken" if amount.minor > 0 else "cash.undone",
        amount=max(amount, -amount),
        officer=officer,
        supervisor=supervisor,
    )
    for person in (officer, supervisor):
        uow.tell(person, taken, say(rest, officer=officer, amount=max(left, -left)))


def sum_is_given(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    held = cash.held_by(ctx.db, ctx.sender)
    if checks.is_unsaid(draft, "amount") and held.minor > 0:
        yield Missing("amount", say("ask.amount"), (Choice(verbatim(held), {"amount": held.major}),))


class HandIn(CommandAction):
    type = "hand_in_cash"
    description = "An officer handed cash to the office or a supervisor"
    arguments = HandInArguments
    is_harmless = True  # it only asks a supervisor to count it
    roles = STAFF
    moves_money = True
    checks = (sum_is_given, *SUM_CHECKS)
    rules = (counted_by_a_supervisor,)

    def correct(self, note: Note, drafts: tuple[Draft, ...]) -> tuple[Draft, ...] | None:
        return None if note.of("borrower") else reading.correct(note, drafts)

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        return _card("cash.card", ctx.sender, draft, ctx)

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        assert ctx.approver is not None
        _take(uow, ctx.sender, ctx.approver, draft.money)


def _officer(draft: Draft, ctx: TurnContext) -> Person:
    return people.get(ctx.db, UndoArguments.of(draft).officer)


def is_anothers_cash(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    officer = _officer(draft, ctx)
    if officer.id == ctx.sender.id or not ctx.sender.may_see(officer):
        yield Refused(say("cash.not_your_own"))
    elif draft.money.currency != officer.country.currency:
        yield Refused(say("cash.other_currency", officer=officer, currency=officer.country.currency))
    else:
        yield from _against_the_book(officer, draft.money, ctx)
        for waiting in _waiting_hand_ins(officer, ctx):
            yield Caution(f"in place of {waiting.token}", say("cash.in_place_of", amount=waiting.drafts[0].money))


class ReceiveCash(CommandAction):
    """The supervisor gives the sum that they counted, in place of the one that the officer gave."""

    type = "receive_cash"
    description = "A supervisor counted cash from an officer"
    arguments = CountArguments
    roles = SUPERVISORS
    moves_money = True
    checks = SUM_CHECKS
    rules = (is_anothers_cash, always_a_card)

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        return _card("cash.received_card", _officer(draft, ctx), draft, ctx)

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        officer = _officer(draft, ctx)
        for waiting in _waiting_hand_ins(officer, ctx):
            uow.decide(waiting, "replaced")
        _take(uow, officer, ctx.sender, draft.money)


def hand_in_stands(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """The card is for one hand-in, and takes back no other."""
    officer = _officer(draft, ctx)
    last = cash.last_hand_in(ctx.db, officer)
    if officer.id == ctx.sender.id or not ctx.sender.may_see(officer):
        yield Refused(say("cash.not_your_own"))
    elif last is None or UndoArguments.of(draft).line not in (None, last.line):
        yield Refused(say("cash.nothing_to_undo", officer=officer))
    else:
        details = {**draft.details, "line": str(last.line), "day": last.on.isoformat()}
        yield Filled({"amount": last.amount.major, "currency": last.amount.currency, "details": details})


class UndoHandIn(CommandAction):
    type = "undo_hand_in"
    description = "Take back an officer's last hand-in"
    arguments = UndoArguments
    roles = SUPERVISORS
    moves_money = True
    checks = (hand_in_stands,)
    rules = (always_a_card,)

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        return [
            say("cash.undo_card", officer=_officer(draft, ctx), amount=draft.money, day=UndoArguments.of(draft).day)
        ]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        _take(uow, _officer(draft, ctx), ctx.sender, -draft.money)


ACTIONS = (ShowCash, UndoHandIn, ReceiveCash, HandIn)
