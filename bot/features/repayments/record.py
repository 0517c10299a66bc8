"""An officer received money."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import ClassVar

from bot.actions.base import Action
from bot.core.unit_of_work import UnitOfWork
from bot.features.payments.incoming import suspense
from bot.features.repayments import booking, closing
from bot.features.repayments.duplicates import (
    also_booked,
    booked_while_it_waited,
    code_is_not_on_savings,
    is_being_reversed,
    known_reference_leads,
    likely_duplicate,
    receipt_is_disputed,
    references_of,
)
from config.replies import Phrase, say
from graphs import checks
from graphs.catalogue.action import ArgumentsModel
from graphs.catalogue.arguments import Arguments, Borrower, Code, Day, PartOfSum, Sum
from graphs.context import TurnContext
from graphs.findings import Caution, Check, Finding, Mended, NeedsApproval, Refused
from ledger.confirmations import Confirmation
from ledger.drafts import Draft
from ledger.journal import BRANCH, cash_of
from ledger.loan import Account, Purpose, Repayment
from ledger.money import Money
from ledger.people import STAFF
from ledger.store.gateways import confirmations
from ledger.store.identity import people
from ledger.store.lending import loans, references

BACKDATED_BEYOND = timedelta(days=7)

REPAYMENT_CHECKS = (
    checks.borrower_is_theirs,
    checks.loan_is_chosen,
    checks.amount_is_money,
    checks.needs("borrower", "amount"),
    checks.currency_is_the_branchs,
    checks.paid_on_a_past_day,
    known_reference_leads,
)


class RepaymentArguments(Arguments):
    borrower: Borrower
    amount: Sum
    advance: PartOfSum = None
    date: Day = None
    reference: Code = None
    other_references: str = ""  # the same payment's further codes
    collector: str | None = None  # whose cash it is, if not the sender's
    share: int | None = None  # its place among the parts of one payment
    said: str = ""  # the sum that was given, where the gateway's took its place
    purpose: Purpose = "instalments"


def receipt_is_new(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if not draft.reference:
        return
    shares = [RepaymentArguments.of(other).share for other in _under_its_code(draft, ctx)]
    if len(shares) > 1 and (None in shares or len(set(shares)) < len(shares)):
        yield Refused(say("repayment.reference_twice", reference=draft.reference))
    for booked in loans.repayments_with_reference(ctx.db, draft.reference):
        if not is_being_reversed(booked, ctx):
            reason = say("repayment.reference_booked", reference=draft.reference, number=booked.id, day=booked.on)
            yield Refused(reason, _other_sum_than_confirmed(draft, ctx))


def confirmed_sum_stands(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    confirmed = _confirmation(draft, ctx)
    if confirmed is None or draft.amount is None or draft.currency != confirmed.amount.currency:
        return
    is_waiting = confirmed.unassigned == confirmed.amount
    if is_waiting and draft.amount != confirmed.amount.major and RepaymentArguments.of(draft).share is None:
        details = {**draft.details, "said": str(draft.money)}
        yield Mended(
            {"amount": confirmed.amount.major, "advance": None, "details": details}, "the gateway's sum stands"
        )


def agrees_with_the_gateway(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    confirmed = _confirmation(draft, ctx)
    if confirmed is None:
        return
    values = {"code": confirmed.code, "amount": confirmed.amount}
    if alert := _other_sum_than_confirmed(draft, ctx):
        yield Refused(say("repayment.confirmed_otherwise", **values), alert)
    elif said := RepaymentArguments.of(draft).said:
        yield Caution(f"confirmed {confirmed.code}", say("repayment.confirmed_sum", **values, said=said))


def large_sum(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if draft.money.major >= ctx.settings.cards.repayment_from[draft.money.currency]:
        yield Caution("large")


def more_than_is_owed(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    position = ctx.position(ctx.loan(draft))
    together = [other.money for other in ctx.batch if (other.type, other.loan) == (draft.type, draft.loan)]
    taken_back = [paid.amount for paid in ctx.loan(draft).repayments if is_being_reversed(paid, ctx)]
    owed = sum(taken_back, position.outstanding - position.money(position.split.overpaid if taken_back else 0))
    if position.status != "written_off" and Money.total(together, draft.money.currency) > owed:
        warning = say("repayment.overpays", borrower=ctx.borrower(draft).name, owed=owed)
        yield Caution(f"overpays {draft.loan}", warning)


def dated_far_back(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if draft.date and ctx.today - draft.date > BACKDATED_BEYOND and not ctx.sender.supervises:
        yield NeedsApproval(say("repayment.backdated"))


def _confirmation(draft: Draft, ctx: TurnContext) -> Confirmation | None:
    return confirmations.find(ctx.db, draft.reference) if draft.reference else None


def _under_its_code(draft: Draft, ctx: TurnContext) -> list[Draft]:
    return [other for other in ctx.batch if (other.type, other.reference) == (draft.type, draft.reference)]


def _other_sum_than_confirmed(draft: Draft, ctx: TurnContext) -> Phrase | None:
    confirmed = _confirmation(draft, ctx)
    said = Money(sum(share.money.minor for share in _under_its_code(draft, ctx)), draft.money.currency)
    if confirmed is None or said == suspense.for_loans(ctx.db, confirmed):
        return None
    return _sums_differ(confirmed, said, draft, ctx)


def _sums_differ(confirmed: Confirmation, said: object, draft: Draft, ctx: TurnContext) -> Phrase:
    values = {"code": confirmed.code, "amount": confirmed.amount, "borrower": ctx.borrower(draft)}
    return say("suspense.sums_differ", **values, who=ctx.sender, said=said)


def where_it_is(draft: Draft, ctx: TurnContext) -> Account:
    """With no collector, or one who is in another country and so cannot be holding it, the branch has it."""
    named = RepaymentArguments.of(draft).collector
    collector = ctx.person(ctx.sender.id if named is None else named)
    return cash_of(collector.id) if collector and collector.country.currency == draft.currency else BRANCH


def repayment_of(draft: Draft, ctx: TurnContext) -> Repayment:
    assert draft.loan is not None and draft.date is not None
    advance, part = Money.of(draft.advance or 0, draft.money.currency).minor, RepaymentArguments.of(draft).share or 0
    return Repayment(
        draft.loan,
        draft.money,
        draft.date,
        where_it_is(draft, ctx),
        ctx.sender.id,
        ctx.now,
        advance,
        draft.reference,
        part,
        purpose=RepaymentArguments.of(draft).purpose,
    )


def particulars(draft: Draft) -> list[Phrase]:
    lines = [say("repayment.reference", reference=draft.reference)] if draft.reference else []
    if draft.advance:
        advance = Money.of(draft.advance, draft.money.currency)
        lines.insert(0, say("repayment.split", now=draft.money - advance, advance=advance))
    return lines


def as_listed(line: Phrase, draft: Draft, ctx: TurnContext) -> list[Phrase]:
    """One day's repayments and savings are a list under one question. Gives nothing if the card is no such list."""
    listed = [other for other in ctx.batch if other.type not in ("record_absence", "schedule_follow_up")]
    kinds, payers = {other.type for other in listed}, {other.borrower for other in listed}
    if not kinds <= {"record_repayment", "record_deposit"} or any(other.date != draft.date for other in listed):
        return []
    has_deposits = "record_deposit" in kinds
    if len(payers if has_deposits else listed) < 2:
        return []
    heading = say("savings.list_card" if has_deposits else "repayment.list_card", when=checks.on_day(draft.date, ctx))
    return [heading, line] if draft is listed[0] else [line]


class RecordRepayment(Action):
    type = "record_repayment"
    description = "A borrower paid the officer on their loan"
    arguments: ClassVar[ArgumentsModel] = RepaymentArguments
    has_a_grammar = True
    roles = STAFF
    moves_money = True
    safe_if_forged = True
    checks: ClassVar[Sequence[Check]] = (*REPAYMENT_CHECKS, confirmed_sum_stands)
    rules: ClassVar[Sequence[Check]] = (
        receipt_is_new,
        code_is_not_on_savings,
        agrees_with_the_gateway,
        large_sum,
        likely_duplicate,
        booked_while_it_waited,
        receipt_is_disputed,
        more_than_is_owed,
        dated_far_back,
    )

    def rework(self, drafts: tuple[Draft, ...], ctx: TurnContext) -> tuple[Draft, ...]:
        if any("beside" in draft.details for draft in drafts):
            return drafts  # savings may still be taken out of a repayment, so its sum is not final

        def closes(draft: Draft) -> bool:
            return draft.type == self.type and closing.is_to_close(draft, ctx, is_alone=len(drafts) == 1)

        return tuple(draft.settled(type=closing.SETTLE) if closes(draft) else draft for draft in drafts)

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        when, line = checks.on_day(draft.date, ctx), {"amount": draft.money, "borrower": ctx.borrower(draft)}
        lines = as_listed(say("repayment.list_line", **line), draft, ctx) or [say("repayment.card", **line, when=when)]
        return [*lines, *particulars(draft), *also_booked(draft, ctx)]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> Draft:
        borrower, officer = ctx.borrower(draft), ctx.sender
        confirmed = confirmations.find(uow.conn, draft.reference) if draft.reference else None
        others = [] if ctx.answering and ctx.answering.kind == "card" else also_booked(draft, ctx)
        loan = booking.book(uow, borrower, ctx.loan(draft), repayment_of(draft, ctx))
        references.pair_up(uow.conn, references_of(draft))
        if confirmed:
            suspense.announce_assignment(uow, confirmed, borrower, draft.money)
            if said := RepaymentArguments.of(draft).said:
                uow.tell_supervisors(borrower.branch, _sums_differ(confirmed, said, draft, ctx))

        number, position = loan.repayments[-1].id, ctx.position(loan)
        collector = people.at_work_in(uow.conn, borrower.branch, RepaymentArguments.of(draft).collector)
        values = {
            "amount": draft.money,
            "borrower": borrower,
            "when": checks.on_day(draft.date, ctx),
            "number": number,
        }
        if collector and collector != officer:
            uow.tell(collector, say("repayment.on_your_account", **values, who=officer))
        if sum(other.type == draft.type for other in ctx.batch) > 1:
            uow.tell(
                officer, say("repayment.booked_in_list", **values, balance=position.outstanding), *particulars(draft)
            )
        else:
            uow.tell(officer, say("repayment.booked", **values), *particulars(draft), *others)
            uow.tell(officer, *booking.standing(position))
        if draft.advance and position.arrears:
            uow.tell(officer, say("repayment.advance_to_arrears"))
        return Draft(type="reverse_repayment", borrower=borrower.id, details={"receipt": str(number)})


ACTIONS = (RecordRepayment,)
