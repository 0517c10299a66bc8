"""Savings and fees go to their own accounts, never to the loan."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Literal, cast

from bot.actions.command import CommandAction, always_a_card, borrower_fields, with_ids
from bot.core.unit_of_work import UnitOfWork
from bot.features.repayments.duplicates import also_booked, code_is_shared
from bot.features.repayments.record import dated_far_back, where_it_is
from bot.features.repayments.reversals import approval_to_take_back
from bot.features.savings import service as savings
from bot.features.savings.parser import DEPOSIT, REPAYMENT, entries, extras_in
from config.commands.words import after, mentions
from config.replies import Phrase, say
from graphs import checks
from graphs.catalogue.arguments import Arguments, Borrower, Code, Day, Sum
from graphs.catalogue.request import Request
from graphs.context import TurnContext
from graphs.findings import Caution, Choice, Filled, Finding, Missing, Refused
from graphs.reading.note import Note
from ledger.confirmations import SAME_MONEY_WITHIN
from ledger.deposits import Deposit, DepositKind
from ledger.drafts import Draft
from ledger.people import STAFF
from ledger.store.database import Conflict
from ledger.store.gateways import confirmations
from ledger.store.lending import deposits, loans


class DepositArguments(Arguments):
    borrower: Borrower = None
    amount: Sum
    date: Day = None
    reference: Code = None
    kind: Literal["savings", "fee"] = "savings"
    beside: Literal["part", "on_top", "unknown"] | None = None  # how it stands to the repayment before it


class ReverseDepositArguments(Arguments):
    deposit: int | None = None
    kind: Literal["savings", "fee"] | None = None


def is_complete(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """One that came with a repayment takes its borrower and its day from that."""
    beside = draft.details.get("beside")
    yield from checks.needs("amount", *(() if beside else ("borrower",)))(draft, ctx)
    if beside is None:
        yield from checks.paid_on_a_past_day(draft, ctx)
    elif beside == "unknown" and draft.amount:
        ways = [
            Choice(say(f"savings.{way}"), {"details": {**draft.details, "beside": way}}) for way in ("part", "on_top")
        ]
        yield Missing("amount", say("savings.part_or_on_top"), tuple(ways))


def is_new(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    assert draft.date is not None
    if code := draft.reference:
        if confirmations.find(ctx.db, code):
            yield Refused(say("savings.code_confirmed", code=code))
        for booked in deposits.under_code(ctx.db, code):
            yield Refused(say("repayment.reference_booked", reference=code, number=booked.number, day=booked.on))
        for paid in loans.repayments_with_reference(ctx.db, code):
            yield code_is_shared(code, paid.id, paid.amount)
    for booked in deposits.of_borrower(ctx.db, str(draft.borrower)):
        is_alike = (booked.kind, booked.amount) == (draft.details["kind"], draft.money)
        if is_alike and abs(booked.on - draft.date) <= SAME_MONEY_WITHIN:
            warning = say("repayment.duplicate", **savings.values_of(booked), borrower=ctx.borrower(draft).name)
            yield Caution(f"duplicate {booked.number}", warning)


class RecordDeposit(CommandAction):
    type = DEPOSIT
    description = "A member paid in savings or a fee"
    arguments = DepositArguments
    has_a_grammar = True
    totalled_with = REPAYMENT
    roles = STAFF
    moves_money = True
    safe_if_forged = True
    checks = (checks.borrower_is_theirs, checks.amount_is_money, is_complete, checks.currency_is_the_branchs)
    rules = (always_a_card, is_new, dated_far_back)

    def drafts_for(self, request: Request) -> Sequence[Draft]:
        kind = "fee" if mentions("savings.fee", request.text) else "savings"
        return [draft.with_details(kind=kind) for draft in super().drafts_for(request)]

    def parse(self, note: Note, ctx: TurnContext) -> Sequence[Draft]:
        is_about_somebody = note.of("borrower") and "?" not in note.text
        return entries(note) if ctx.sender.is_staff and is_about_somebody and extras_in(note) else []

    def rework(self, drafts: tuple[Draft, ...], ctx: TurnContext) -> tuple[Draft, ...]:
        """One that is part of the repayment before it is taken out of that."""
        done = list(drafts)
        left: dict[int, Decimal] = {}
        for at, deposit in enumerate(drafts):
            if "beside" not in deposit.details:
                continue
            host = max(place for place in range(at) if drafts[place].type == REPAYMENT)
            shared = {name: getattr(drafts[host], name) for name in ("borrower", "date", "reference", "currency")}
            done[at] = deposit.settled(**shared, details={"kind": deposit.details["kind"]})
            if deposit.details["beside"] == "part":
                left[host] = left.get(host, drafts[host].money.major) - deposit.money.major
        for host, amount in left.items():
            done[host] = drafts[host].settled(amount=amount if amount > 0 else None)
        return tuple(draft for at, draft in enumerate(done) if left.get(at) != 0)

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        kind, when = say(f"savings.{draft.details['kind']}"), checks.on_day(draft.date, ctx)
        card = say("savings.card", amount=draft.money, kind=kind, borrower=ctx.borrower(draft), when=when)
        is_alone = not any((other.type, other.borrower) == (REPAYMENT, draft.borrower) for other in ctx.batch)
        return [card, *also_booked(draft, ctx)] if is_alone else [card]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> Draft:
        assert draft.date is not None
        if draft.reference and confirmations.lock(uow.conn, draft.reference):
            raise Conflict(f"{draft.reference} was confirmed meanwhile")
        borrower, officer, kind = ctx.borrower(draft), ctx.sender, cast(DepositKind, draft.details["kind"])
        taken = (draft.money, draft.date, draft.reference, where_it_is(draft, ctx), officer.id, uow.now)
        deposit = savings.book(uow, borrower, Deposit(borrower.id, kind, *taken))
        uow.tell(officer, say("savings.booked", **savings.values_of(deposit), borrower=borrower))
        return Draft(type=ReverseDeposit.type, borrower=borrower.id, details={"deposit": str(deposit.id)})


def _deposit(draft: Draft, ctx: TurnContext) -> Deposit:
    return deposits.get(ctx.db, int(draft.details["deposit"]))


def deposit_is_found(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """The newest that fits."""
    borrower = checks.known_borrower(draft, ctx)
    if borrower is None:
        return
    fitting = [
        one
        for one in deposits.of_borrower(ctx.db, borrower.id)
        if draft.details.get("deposit") in (None, str(one.id))
        and draft.details.get("kind") in (None, one.kind)
        and draft.amount in (None, one.amount.major)
    ]
    if not fitting:
        yield Refused(say("savings.nothing_to_reverse", borrower=borrower))
        return
    sum_ = fitting[-1].amount
    yield Filled({"amount": sum_.major, "currency": sum_.currency, "details": {"deposit": str(fitting[-1].id)}})


def may_be_reversed(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    deposit = _deposit(draft, ctx)
    if deposit.held_in.name == "gateway":
        yield Refused(say("savings.code_confirmed", code=deposit.reference))
    yield from approval_to_take_back(deposit, ctx)


class ReverseDeposit(CommandAction):
    type = "reverse_deposit"
    arguments = ReverseDepositArguments
    roles = STAFF
    moves_money = True
    checks = (
        checks.borrower_is_theirs,
        checks.amount_is_money,
        checks.needs("borrower"),
        deposit_is_found,
    )
    rules = (always_a_card, may_be_reversed)

    def parse(self, note: Note, ctx: TurnContext) -> Sequence[Draft]:
        if not ctx.sender.is_staff or after("savings.reverse", note.text) is None:
            return []
        kinds = [kind for kind in ("savings", "fee") if mentions(f"savings.{kind}", note.text)]
        if not kinds or mentions("savings.another_fee", note.text):
            return []
        spans = with_ids(note)
        amount = next((span.value for span in spans if span.kind == "sum"), None)
        return [Draft(type=self.type, amount=amount, details={"kind": kinds[0]}, **borrower_fields(spans))]

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        values = savings.values_of(_deposit(draft, ctx))
        return [say("repayment.reverse_card", **values, borrower=ctx.borrower(draft))]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        deposit, borrower = _deposit(draft, ctx), ctx.borrower(draft)
        savings.reverse(uow, borrower, deposit, ctx.sender)
        uow.tell(ctx.sender, say("repayment.reversed", **savings.values_of(deposit), borrower=borrower))


ACTIONS = (ReverseDeposit, RecordDeposit)
