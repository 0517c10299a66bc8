"""A treasurer's one payment, shared out among the members. The parts must add up to it."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import count

from bot.actions.command import CommandAction, always_a_card
from bot.core.unit_of_work import UnitOfWork
from bot.features.repayments.closing import SETTLE
from bot.features.savings.actions import DepositArguments
from bot.features.savings.parser import DEPOSIT, REPAYMENT, entries
from config.commands.words import mentions
from config.replies import Phrase, say
from graphs import checks, reading
from graphs.catalogue.groups import among, group_in, member_ids
from graphs.catalogue.stated import currency_of, with_day_and_code
from graphs.context import TurnContext
from graphs.findings import Finding, Missing
from graphs.reading.note import Note, Span
from ledger.drafts import Draft
from ledger.money import Money
from ledger.people import STAFF
from ledger.proposals import Question

SPLIT = "split_payment"
FOR_THE_LOAN = (REPAYMENT, SETTLE)  # a part that closes its loan is turned into the second


def total_of(drafts: Sequence[Draft]) -> Decimal:
    return sum((draft.amount or Decimal(0) for draft in drafts if _is_money_in(draft)), Decimal(0))


def parts_of(code: str | None, drafts: Sequence[Draft]) -> list[Draft]:
    """What came under a code of its own is another payment."""
    return [draft for draft in drafts if _is_money_in(draft) and draft.reference in (None, code)]


def _is_money_in(draft: Draft) -> bool:
    return draft.type in (*FOR_THE_LOAN, DEPOSIT)


def parts_add_up(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    listed = parts_of(draft.reference, ctx.batch)
    if own := next((part.currency for part in listed if part.currency != draft.currency), None):
        yield Missing("currency", say("ask.foreign_currency", foreign=draft.currency, own=own))
    elif (parts := Money.of(total_of(listed), draft.money.currency)) != draft.money:
        gap = max(parts - draft.money, draft.money - parts)
        is_from_book = any(flag.kind == "from_book" for part in ctx.batch for flag in part.flags)
        key = "group.dues_differ" if is_from_book else "group.parts_differ"
        yield Missing("total", say(key, parts=parts, whole=draft.money, gap=gap))


def _whole(note: Note, is_said: bool) -> Span | None:
    """The payment's own sum. "Mary 1100 code X, Peter 2200" has none, and is an ordinary list."""
    first, codes = note.of("sum")[0], note.of("reference")
    if not any(span.end <= first.start for span in note.of("borrower")):
        return first
    is_the_treasurers = not codes or first.end <= codes[0].start
    return first if is_said and is_the_treasurers and len(note.of("sum")) > 2 else None


def _with_parts(note: Note, parts: Sequence[Draft], payment: Draft) -> tuple[Draft, ...] | None:
    """A new sum for somebody in the list. Anybody else joins it only with the very sum that it lacks."""
    mended, listed = list(parts), [part.borrower for part in parts if part.borrower]
    said = [among(listed, draft, note) for draft in entries(note)]
    for draft in said:
        is_other_money = draft.reference not in (None, payment.reference)
        if draft.type not in (REPAYMENT, DEPOSIT) or not draft.amount or not draft.borrower or is_other_money:
            return None
        theirs = [at for at, part in enumerate(mended) if _line_of(part) == _line_of(draft)]
        if theirs:
            mended[theirs[-1]] = mended[theirs[-1]].settled(amount=draft.amount)
        else:
            mended.append(draft)
    is_an_answer = said and (
        len(mended) == len(parts) or total_of(parts_of(payment.reference, mended)) == payment.amount
    )
    return tuple(mended) if is_an_answer else None


def _line_of(part: Draft) -> tuple[str | None, ...]:
    return part.type, part.borrower, DepositArguments.of(part).kind if part.type == DEPOSIT else None


class SplitPayment(CommandAction):
    """It stands after its parts, which are ordinary repayments, and gives them its code and its day."""

    type = SPLIT
    roles = STAFF
    checks = (checks.amount_is_money, checks.needs("amount"))
    rules = (parts_add_up, always_a_card)

    def parse(self, note: Note, ctx: TurnContext) -> Sequence[Draft]:
        codes = note.of("reference")
        if not ctx.sender.is_staff or len(note.sums) < 2 or len(codes) > 1 or len(note.of("borrower")) < 2:
            return []
        is_said = mentions("group.split", note.text)
        whole = _whole(note, is_said)
        if not (is_said or (codes and whole)):
            return []
        heading = [span.end for span in (whole, *codes) if span and span.end <= note.of("borrower")[-1].start]
        named = [span.start for span in note.of("borrower") if span.start >= max(heading, default=0)]
        starts = [
            start
            for start in named
            if next(one for one in (*note.spans, None) if not one or one.start > start) in note.of("sum")
        ]
        if not starts or (codes and not is_said and codes[0].start > starts[0]):
            return []
        listed = reading.preparse(note.text[starts[0] :], note.scene)
        parts = entries(listed)
        if len(parts) < 2 or any(part.type not in (REPAYMENT, DEPOSIT) for part in parts):
            return []
        members = member_ids(group_in(note.text, ctx), ctx)
        payment = with_day_and_code(Draft(type=self.type), [*note.of("date")[:1], *codes])
        if whole:
            payment = payment.settled(amount=whole.value, currency=currency_of(note, [whole]))
        return [*(among(members, part, listed) for part in parts), payment]

    def rework(self, drafts: tuple[Draft, ...], ctx: TurnContext) -> tuple[Draft, ...]:
        payment, shares = next(draft for draft in drafts if draft.type == self.type), count()

        parts = parts_of(payment.reference, drafts)

        def as_a_part(draft: Draft) -> Draft:
            if draft is payment and draft.currency is None:
                return draft.settled(currency=checks.currency_for(drafts[0], ctx))
            if draft not in parts:
                return draft
            if payment.date and payment.date <= ctx.today:
                draft = draft.settled(date=payment.date)
            draft = draft.settled(reference=payment.reference)
            return draft.with_details(share=str(next(shares))) if draft.type in FOR_THE_LOAN else draft

        return tuple(map(as_a_part, drafts))

    def answer(self, note: Note, drafts: tuple[Draft, ...], question: Question) -> tuple[Draft, ...] | None:
        at = question.index
        if question.field == "total" and note.of("borrower"):
            mended = _with_parts(note, drafts[:at], drafts[at]) or reading.correct(note, drafts[:at])
            return mended and (*mended, *drafts[at:])
        return reading.answer(note, drafts, at, "amount" if question.field == "total" else question.field)

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        return [say("group.split_card", amount=draft.money)]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        uow.trail.record("split", borrower=None, amount=draft.amount, reference=draft.reference)


ACTIONS = (SplitPayment,)
