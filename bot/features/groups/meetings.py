"""A meeting in one message: "Tumaini all paid except Mary 300, Peter absent"."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise

from bot.actions.command import CommandAction
from bot.core.unit_of_work import UnitOfWork
from bot.features.groups.attendance import absences_among
from bot.features.groups.collection_sheets import has_columns
from bot.features.groups.meeting_entries import MeetingArguments, entries_of
from bot.features.groups.meeting_notes import MEETING, meetings_in
from bot.features.groups.meeting_parser import PROMISE
from bot.features.groups.splits import SPLIT, parts_of, total_of
from bot.features.savings.parser import DEPOSIT, REPAYMENT
from config.commands.words import mentions
from config.replies import say
from graphs import checks
from graphs.catalogue.request import Request
from graphs.context import TurnContext
from graphs.findings import Choice, Finding, Missing, Refused
from graphs.reading.note import Note
from ledger.drafts import Doubt, Draft
from ledger.money import Money
from ledger.people import STAFF
from ledger.proposals import Question
from ledger.store.identity import people


def nothing_is_unsaid(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """A card for everybody's full dues would be a guess, and an easy one to confirm."""
    if unsaid := MeetingArguments.of(draft).unsaid:
        yield Refused(say(f"group.no_{unsaid}"))


def is_in_the_branchs_currency(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if draft.currency and draft.currency != (own := _currency_of_the_branch(draft, ctx)):
        yield Refused(say("group.foreign_currency", foreign=draft.currency, own=own))


def _currency_of_the_branch(meeting: Draft, ctx: TurnContext) -> str:
    """An admin may book a meeting in another country."""
    branch = MeetingArguments.of(meeting).branch or ctx.sender.branch
    return people.country_of_branch(ctx.db, branch).currency


def sum_is_each_or_all(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """As in "all paid 500"."""
    if MeetingArguments.of(draft).bare_sum:
        each, in_all = (Choice(say(f"group.{way}"), _bare_sum_as(way, draft)) for way in ("each", "in_all"))
        yield Missing("amount", say("group.each_or_all", amount=draft.amount), (each, in_all))


def _bare_sum_as(way: str, meeting: Draft) -> dict[str, object]:
    details = {name: value for name, value in meeting.details.items() if name != "bare_sum"}
    return (
        {"amount": None, "details": details | {"each": str(meeting.amount)}} if way == "each" else {"details": details}
    )


def every_sum_has_its_kind(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """As the 50 of "all paid plus 50 welfare each" has not."""
    if other := MeetingArguments.of(draft).other:
        choices = (Choice(say(f"savings.for_{kind}"), _other_as(kind, draft)) for kind in ("savings", "fee", "nothing"))
        yield Missing(
            "kind", say("group.what_for", amount=Money.of(other, _currency_of_the_branch(draft, ctx))), (*choices,)
        )


def _other_as(kind: str, meeting: Draft) -> dict[str, object]:
    details = dict(meeting.details)
    total = Decimal(details.pop("other")) + Decimal(details.get(kind, 0))
    return {"details": details if kind == "nothing" else details | {kind: str(total)}}


def nothing_to_book(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    asked = MeetingArguments.of(draft)
    why = "nothing_paid" if asked.each == 0 else "no_last_meeting" if asked.only_as_before else "nothing_due"
    yield Refused(say(f"group.{why}", group=", ".join(asked.groups)))


class Meeting(CommandAction):
    """It becomes a repayment for each member, so it is still itself at the rules only if there is none."""

    type = MEETING
    description = "A whole group paid at its meeting"
    arguments = MeetingArguments
    has_a_grammar = True
    roles = STAFF
    checks = (
        nothing_is_unsaid,
        is_in_the_branchs_currency,
        sum_is_each_or_all,
        every_sum_has_its_kind,
        checks.needs(),
        checks.paid_on_a_past_day,
    )
    rules = (nothing_to_book,)

    def drafts_for(self, request: Request) -> Sequence[Draft]:
        return meetings_in(request.note, request.ctx, is_routed=True)

    def parse(self, note: Note, ctx: TurnContext) -> Sequence[Draft]:
        return meetings_in(note, ctx) if ctx.sender.is_staff and "?" not in note.text else []

    def hear(self, note: Note, ctx: TurnContext) -> Sequence[Draft]:
        """A sheet is an exact form. The router would take its headings for requests of their own."""
        return self.parse(note, ctx) if has_columns(note.text) else []

    def answer(self, note: Note, drafts: tuple[Draft, ...], question: Question) -> tuple[Draft, ...] | None:
        at, meeting = question.index, drafts[question.index]
        ways = [way for way, said in (("each", "group.each"), ("in_all", "group.total")) if mentions(said, note.text)]
        if "bare_sum" not in meeting.details or len(ways) != 1 or note.of("borrower"):
            return super().answer(note, drafts, question)
        meeting = meeting.settled(amount=note.sums[0]) if note.sums else meeting
        return *drafts[:at], meeting.settled(**_bare_sum_as(ways[0], meeting)), *drafts[at + 1 :]

    def rework(self, drafts: tuple[Draft, ...], ctx: TurnContext) -> tuple[Draft, ...]:
        starts = [at for at, draft in enumerate(drafts) if draft.type == self.type]
        if len(starts) > 1 and any(drafts[at].reference for at in starts):
            return (drafts[starts[0]].with_details(unsaid="shared_codes"),)
        booked, absent, left_out = list(drafts[: starts[0]]), list[Draft](), list[str]()
        for start, end in pairwise([*starts, len(drafts)]):
            meeting, *exceptions = drafts[start:end]
            paid, passed_over = entries_of(meeting, exceptions, ctx)
            booked += _with_its_total(meeting, paid, is_alone=len(starts) == 1) if total_of(paid) else paid
            absent += absences_among(exceptions, meeting.date)
            left_out += map(str, passed_over)
        if not total_of(booked):
            return (*booked, *absent) if absent else drafts
        booked.sort(key=lambda draft: (draft.type == SPLIT, draft.type == PROMISE))
        flags = dict.fromkeys(flag for draft in (*(drafts[at] for at in starts), booked[0]) for flag in draft.flags)
        booked[0] = booked[0].settled(flags=tuple(flags))
        if left_out:
            booked[0] = booked[0].flagged("left_out", ", ".join(left_out))
        elif sum(draft.type in (REPAYMENT, DEPOSIT) for draft in booked) == 1:
            booked[0] = booked[0].flagged("from_book")  # a meeting always gets a card, as several entries do anyway
        is_split = booked[-1].type == SPLIT
        return (*booked[:-1], *absent, booked[-1]) if is_split else (*booked, *absent)

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        raise AssertionError("a meeting was not turned into its repayments")


def _with_its_total(meeting: Draft, paid: list[Draft], is_alone: bool) -> list[Draft]:
    if is_alone and (meeting.reference or (meeting.amount and MeetingArguments.of(meeting).as_one)):
        whole = meeting.amount or total_of(parts_of(meeting.reference, paid))
        return [*paid, Draft(type=SPLIT, amount=whole, reference=meeting.reference)]
    whole = meeting.amount or total_of(paid)
    doubts = (Doubt(field="total", kind="total", said=str(whole)),) if whole != total_of(paid) else ()
    return [paid[0].settled(doubts=doubts), *paid[1:]]


ACTIONS = (Meeting,)
