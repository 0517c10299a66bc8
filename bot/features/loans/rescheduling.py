"""Giving a borrower a longer term or a pause. The loan stays marked as rescheduled."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta

import regex

from bot.actions.command import CommandAction, always_a_card, days_ahead
from bot.core.unit_of_work import UnitOfWork
from bot.features.loans import adjusting, key_facts
from bot.features.loans.loan_checks import RUNNING_LOAN, a_second_person_agrees, borrower_is_alive
from bot.features.loans.proposed_terms import periods_in
from bot.features.loans.terms_parser import LENGTH, any_of, in_figures, length_of
from config.commands.words import mentions
from config.replies import Phrase, say
from graphs import checks
from graphs.catalogue.arguments import Arguments, Borrower
from graphs.catalogue.request import Request
from graphs.context import TurnContext
from graphs.findings import Caution, Filled, Finding, Missing, Refused
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.loan import Adjustment, Loan
from ledger.people import STAFF
from ledger.proposals import Question
from ledger.schedule import MOST_INSTALMENTS, periods_after

LONGEST_PAUSE = timedelta(days=366)

_ONE = regex.compile(rf"{any_of('terms.one')}(?=\s)", regex.I)
_IN_ALL = regex.compile(rf"{any_of('terms.up_to', 'terms.over')}\s*$", regex.I)
_CLAUSE_END = regex.compile(rf"[,;\n]|{any_of('terms.and')}", regex.I)


class RescheduleArguments(Arguments):
    borrower: Borrower
    # Lengths of time as they were said, such as "3 monthly", or bare numbers of instalments.
    pause: str = ""
    extend: str = ""
    term: str = ""  # of the whole loan
    spread: str = ""  # of what is left
    is_a_pause: bool = False
    until: date | None = None  # the end of a pause
    # These are fixed for the card.
    on: date | None = None
    extra_instalments: int = 0
    paused_periods: int = 0


def _with_lengths(draft: Draft, note: Note) -> Draft:
    """Each length of time is a pause, an extension, the whole term, or what is left of the term."""
    text = _ONE.sub("1", in_figures(note))
    is_a_pause = mentions("terms.pause", text) or ("is_a_pause" in draft.details and not mentions("terms.extend", text))
    for clause in _CLAUSE_END.split(text):
        for found in regex.finditer(LENGTH, clause):
            lead = _IN_ALL.search(clause[: found.start()])
            if mentions("terms.pause", clause) or (is_a_pause and not mentions("terms.extend", clause)):
                kind = "pause"
            else:
                kind = "extend" if lead is None else "spread" if mentions("terms.over", lead[0]) else "term"
            draft = draft.with_details(**{kind: length_of(found)})
    if not is_a_pause:
        return draft
    days = days_ahead(note)
    return draft.with_details(is_a_pause="yes", **({"until": max(days).isoformat()} if days else {}))


def change_is_given(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """It is counted in instalments now, and dated today, so that an approval tomorrow does what was shown."""
    details = draft.details
    if draft.loan is None or "on" in details:
        return
    loan = ctx.loan(draft)
    position, frequency = ctx.position(loan), loan.terms.frequency

    def periods(name: str) -> int:
        length = details.get(name, "0")
        return periods_in(length, frequency) if " " in length else int(length)

    coming = [row.due_on for row in position.owing if row.total and row.due_on >= position.day]
    pause, extra = periods("pause"), periods("extend")
    if not pause and (until := RescheduleArguments.of(draft).until):
        first = coming[0] if coming else position.day
        pause = sum(periods_after(first, count, frequency) < until for count in range(MOST_INSTALMENTS))
    if "term" in details:
        extra = periods("term") - len(position.owing)
    elif "spread" in details:
        extra = periods("spread") - len(coming)
    if extra < 0 or not (pause or extra):
        yield Missing("change", say("servicing.ask_change"))
    else:
        counted = {"on": position.day.isoformat(), "extra_instalments": str(extra), "paused_periods": str(pause)}
        yield Filled({"details": {**details, **counted}})


def _change(draft: Draft, loan: Loan) -> Adjustment:
    fixed = RescheduleArguments.of(draft)
    assert fixed.on is not None
    return Adjustment(
        "reschedule",
        fixed.on,
        extra_instalments=fixed.extra_instalments,
        paused_periods=fixed.paused_periods,
        after_receipt=loan.newest_receipt,
    )


def is_not_too_long(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    loan = ctx.loan(draft)
    change = _change(draft, loan)
    paused_until = periods_after(change.on, change.paused_periods, loan.terms.frequency)
    rows = len(loan.instalments) + change.extra_instalments + change.paused_periods
    if paused_until > change.on + LONGEST_PAUSE or rows > MOST_INSTALMENTS:
        yield Refused(say("servicing.too_long", days=LONGEST_PAUSE.days, most=MOST_INSTALMENTS))


def loan_is_as_shown(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """A repayment or another change while it waits alters the new schedule, and so brings a new card."""
    loan = ctx.loan(draft)
    position = loan.latest(_change(draft, loan).on)
    state = f"{position.paid} paid, {len(loan.adjustments)} changes"
    yield Caution(state, say("servicing.owes_now", left=position.outstanding, arrears=position.arrears))


class RescheduleLoan(CommandAction):
    type = "reschedule_loan"
    description = "Extend a borrower's term, or give them a pause"
    arguments = RescheduleArguments
    roles = STAFF
    belongs_to_core = True
    moves_money = True
    checks = (*RUNNING_LOAN, borrower_is_alive, checks.needs("borrower"), change_is_given)
    rules = (is_not_too_long, loan_is_as_shown, always_a_card, a_second_person_agrees)

    def drafts_for(self, request: Request) -> Sequence[Draft]:
        return [_with_lengths(draft, request.note) for draft in super().drafts_for(request)]

    def answer(self, note: Note, drafts: tuple[Draft, ...], question: Question) -> tuple[Draft, ...] | None:
        if question.field != "change":
            return super().answer(note, drafts, question)
        asked = drafts[0].settled(details={"is_a_pause": "yes"} if "is_a_pause" in drafts[0].details else {})
        answered = _with_lengths(asked, note)
        return (answered,) if answered != asked else None

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        loan = ctx.loan(draft)
        change = _change(draft, loan)
        after = replace(loan, adjustments=(*loan.adjustments, change)).latest()
        card = say("servicing.reschedule_card", borrower=ctx.borrower(draft))
        return [card, *_in_words(change), *key_facts.what_is_left(after)]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> Draft:
        borrower, change = ctx.borrower(draft), _change(draft, ctx.loan(draft))
        loan = adjusting.adjust(uow, ctx.loan(draft), change, draft.quote, ctx.sender)
        adjusting.announce(
            uow, ctx.sender, borrower, loan, say("servicing.rescheduled", borrower=borrower), *_in_words(change)
        )
        adjusting.send_schedule(uow, ctx.sender, borrower, loan)
        return adjusting.undoing(loan)


def _in_words(change: Adjustment) -> list[Phrase]:
    counts = {"paused": change.paused_periods, "extended": change.extra_instalments}
    return [say(f"servicing.{key}", count=count) for key, count in counts.items() if count]


ACTIONS = (RescheduleLoan,)
