"""Savings and fees go to their own accounts, never to the loan."""

from collections.abc import Iterator, Sequence
from typing import Literal, cast

from bot.actions.command import CommandAction, always_a_card
from bot.core.unit_of_work import UnitOfWork
from bot.features.groups.meeting_verbs import ALL_PAID
from bot.features.repayments.duplicates import also_booked, code_is_shared
from bot.features.repayments.record import as_listed, dated_far_back, particulars, where_it_is
from bot.features.savings import service as savings
from bot.features.savings.parser import (
    DEPOSIT,
    REPAYMENT,
    entries,
    extras_in,
    headed_list,
    with_the_readers_flags,
)
from bot.features.savings.reversals import undoing
from config.commands.words import mentions
from config.replies import Phrase, say
from graphs import checks
from graphs.catalogue.arguments import Arguments, Borrower, Code, Day, Sum
from graphs.catalogue.groups import among, group_in, member_ids
from graphs.catalogue.request import Request
from graphs.context import TurnContext
from graphs.findings import Caution, Choice, Finding, Missing, Refused
from graphs.reading.note import Note
from ledger.deposits import Deposit, DepositKind, PaidInKind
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
    kind: Literal[PaidInKind, "unknown", "loan", "nothing"] = "savings"  # the last two answer the question on "unknown"
    beside: Literal["part", "on_top", "unknown"] | None = None  # how it stands to the repayment before it
    on_top: bool = False  # at a meeting, of what every member paid


def is_complete(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """One that came with a repayment takes its borrower and its day from that."""
    asked = DepositArguments.of(draft)
    yield from checks.needs("amount", *(() if asked.beside else ("borrower",)))(draft, ctx)
    if asked.beside is None:
        yield from checks.paid_on_a_past_day(draft, ctx)
    if asked.kind == "unknown":
        kinds = _choices(draft, "kind", "savings.for_", "loan", "savings", "fee", "nothing")
        yield Missing("kind", say("savings.what_for"), kinds)
    elif asked.beside == "unknown" and asked.kind != "nothing" and draft.amount:
        yield Missing("amount", say("savings.part_or_on_top"), _choices(draft, "beside", "savings.", "part", "on_top"))


def _choices(draft: Draft, detail: str, phrases: str, *values: str) -> tuple[Choice, ...]:
    return tuple(Choice(say(phrases + one), {"details": draft.details | {detail: one}}) for one in values)


def is_new(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if code := draft.reference:
        if confirmations.find(ctx.db, code):
            yield Refused(say("savings.code_confirmed", code=code))
        for booked in deposits.under_code(ctx.db, code):
            yield Refused(say("repayment.reference_booked", reference=code, number=booked.number, day=booked.on))
        for paid in loans.repayments_with_reference(ctx.db, code):
            yield code_is_shared(code, paid.id, paid.amount)
    yield from likely_duplicates(DepositArguments.of(draft).kind, draft, ctx)


def likely_duplicates(kind: str, draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    for booked in savings.alike(ctx.db, str(draft.borrower), kind, draft.money, draft.date or ctx.today):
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
        if request.of("group") and ALL_PAID.search(request.text):
            return []  # a meeting
        kind = "fee" if mentions("savings.fee", request.text) else "savings"
        return [draft.with_details(kind=kind) for draft in super().drafts_for(request)]

    def parse(self, note: Note, ctx: TurnContext) -> Sequence[Draft]:
        is_about_somebody = note.of("borrower") and "?" not in note.text
        if not (ctx.sender.is_staff and is_about_somebody):
            return []
        read = headed_list(note) or (entries(note) if extras_in(note) else ())
        read = with_the_readers_flags(read[0], note) if len(read) == 1 else read
        members = member_ids(group_in(note.text, ctx), ctx) if any(draft.doubts for draft in read) else []
        return [among(members, draft, note) for draft in read]

    def rework(self, drafts: tuple[Draft, ...], ctx: TurnContext) -> tuple[Draft, ...]:
        """One that is part of the repayment before it is taken out of that."""
        done, repayment_at = list[Draft](), 0
        for draft in drafts:
            asked = DepositArguments.of(draft) if draft.type == self.type else None
            if asked is None:
                repayment_at = len(done) if draft.type == REPAYMENT else repayment_at
            elif asked.kind == "nothing":
                continue
            elif asked.beside:
                paid = done[repayment_at]
                shared = {name: getattr(paid, name) for name in ("borrower", "date", "currency")}
                draft = draft.settled(
                    **shared, reference=draft.reference or paid.reference, details={"kind": asked.kind}
                )
                change = draft.money.major * ((asked.kind == "loan") - (asked.beside == "part"))
                done[repayment_at] = paid.settled(amount=paid.money.major + change)
                if asked.kind == "loan":
                    continue
            elif asked.kind == "loan":
                draft = draft.settled(type=REPAYMENT, details={})
            done.append(draft)
        # A repayment that is all savings goes, and one that is less than its parts is asked about.
        left = (draft for draft in done if draft.amount != 0)
        return tuple(draft.settled(amount=None) if (draft.amount or 0) < 0 else draft for draft in left)

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        kind, when = say(f"savings.{DepositArguments.of(draft).kind}"), checks.on_day(draft.date, ctx)
        line = {"amount": draft.money, "kind": kind, "borrower": ctx.borrower(draft)}
        lines = as_listed(say("savings.list_line", **line), draft, ctx) or [say("savings.card", **line, when=when)]
        is_alone = not any((other.type, other.borrower) == (REPAYMENT, draft.borrower) for other in ctx.batch)
        return [*lines, *particulars(draft), *(also_booked(draft, ctx) if is_alone else ())]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> Draft:
        assert draft.date is not None
        if draft.reference and confirmations.lock(uow.conn, draft.reference):
            raise Conflict(f"{draft.reference} was confirmed meanwhile")
        borrower, officer, kind = ctx.borrower(draft), ctx.sender, cast(DepositKind, DepositArguments.of(draft).kind)
        taken = (draft.money, draft.date, draft.reference, where_it_is(draft, ctx), officer.id, uow.now)
        deposit = savings.book(uow, borrower, Deposit(borrower.id, kind, *taken))
        uow.tell(officer, say("savings.booked", **savings.values_of(deposit), borrower=borrower))
        return undoing(deposit)


ACTIONS = (RecordDeposit,)
