"""Audit rows grouped into turns, and the turns that belong together."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

from sqlalchemy import and_, or_

from bot.web.console.events import TimelineEvent, Tone, event_of, events_of
from ledger.money import Money
from ledger.people import Person
from ledger.store.auditing import audit_queries, links
from ledger.store.auditing.audit_queries import LOG, Step
from ledger.store.auditing.links import OPENINGS, PAYMENT_EVENTS, Link
from ledger.store.database import Reader

MOST_TURNS = 20  # of one timeline
MOST_LINKS = 100  # that are followed at once

OUTCOMES: dict[str, tuple[str, Tone]] = {
    "done": ("Done", "good"),
    "confirm": ("Card shown", "waiting"),
    "approval": ("Sent for approval", "waiting"),
    "ask": ("Asked", "waiting"),
    "refused": ("Refused", "bad"),
    "handover": ("Handed over", "thinking"),
    "none": ("No action", "plain"),
}
# These hold nobody's words, and tell a reader how their own matter ended in somebody else's turn.
_RESULT_ROWS = or_(
    LOG.event.in_(("decision", *PAYMENT_EVENTS)), and_(LOG.event == "posting", LOG.detail.contains('"kind": "payout'))
)


class Summary(NamedTuple):
    """One posting, payment or action, in a line."""

    what: str
    who: str | None  # a borrower's id, or a payee
    amount: str | None


@dataclass
class TimelineTurn:
    """The rows of one turn, or a row that belongs to none."""

    steps: list[Step]

    @property
    def first(self) -> Step:
        return self.steps[0]

    @property
    def number(self) -> int | None:
        return self.first.turn

    @property
    def events(self) -> list[TimelineEvent]:
        return events_of(self.steps)

    @property
    def channel(self) -> str:
        return str(self.first.detail.get("channel", ""))

    @property
    def words(self) -> str | None:
        """What the sender typed or said."""
        return next((step.text for step in self.rows("message", "media") if step.text), None)

    @property
    def headline(self) -> str:
        if self.first.event == "message":
            return self.words or f"({self.first.detail.get('media') or 'blank'})"
        if self.first.event == "tap":
            return next((event_of(step).title for step in self.rows("choice")), "Tapped a button")
        if self.first.event == "posting":
            return "Posted to the journal"
        event = event_of(self.first)
        return " · ".join([event.title, *(f"{name} {value}" for name, value in event.facts.items())])

    @property
    def outcome(self) -> tuple[str, Tone] | None:
        return next((OUTCOMES[step.detail["outcome"]] for step in self.rows("outcome")), None)

    @property
    def opened(self) -> Step | None:
        """The proposal that the turn ended on. A request that is only a posting's side effect is none."""
        own = (step for step in reversed(self.rows(*OPENINGS)) if step.event != "request" or not self.rows("posting"))
        return next(own, None)

    @property
    def summaries(self) -> list[Summary]:
        """What it posted and paid, or else what it proposed or read."""
        payments = {step.detail["payment"]: step for step in self.rows("payment")}
        postings = [step for step in self.rows("posting") if not (payments and step.detail["kind"] == "payout")]
        done = [*map(_of_posting, postings), *map(_of_payment, payments.values())]
        return done or next((summaries_of(step) for step in reversed(self.rows("reading", *OPENINGS))), [])

    def rows(self, *events: str) -> list[Step]:
        return [step for step in self.steps if step.event in events]

    def postings(self, kind: str) -> list[Step]:
        return [step for step in self.rows("posting") if step.detail["kind"] == kind]


def turns_of(steps: Iterable[Step]) -> list[TimelineTurn]:
    grouped: dict[tuple[str, int], list[Step]] = {}
    for step in steps:
        grouped.setdefault(("row", step.seq) if step.turn is None else ("turn", step.turn), []).append(step)
    return [TimelineTurn(steps) for steps in grouped.values()]


def summaries_of(step: Step) -> list[Summary]:
    """Of the actions that a row lists, those with somebody or a sum."""
    actions = step.detail.get("actions", [])
    if step.event == "request":  # its actions are what a button would do, and not what was asked
        actions = [one | {"type": step.detail["topic"]} for one in actions[:1]]
    listed = (Summary(one["type"], one.get("borrower") or one.get("target"), _sum_in(one)) for one in actions)
    return [summary for summary in listed if summary.who or summary.amount]


def of_turn(db: Reader, reader: Person, turn: int) -> list[TimelineTurn]:
    """The turn, with every turn that shares a card, a question, a receipt or a payment with it."""
    return _with_linked(db, reader, audit_queries.of_turns(db, [turn], audit_queries.visible_to(reader)))


def of_receipt(db: Reader, reader: Person, borrower: str, receipt: str) -> list[TimelineTurn]:
    """Other borrowers' receipts of the same message are not followed."""
    rows = links.rows_with(db, {Link("receipt", receipt, borrower)}, audit_queries.visible_to(reader))
    return _with_linked(db, reader, rows, borrower)


def _with_linked(db: Reader, reader: Person, rows: list[Step], borrower: str = "") -> list[TimelineTurn]:
    visible = or_(audit_queries.visible_to(reader), _RESULT_ROWS)
    found: dict[int, Step] = {}
    turns, followed = set[int](), set[Link]()
    while rows:
        new_turns = sorted({row.turn for row in rows if row.turn is not None} - turns)[: MOST_TURNS - len(turns)]
        turns.update(new_turns)
        new = [*audit_queries.of_turns(db, new_turns, visible), *(row for row in rows if row.turn is None)]
        found |= {step.seq: step for step in new}
        named = {
            link for step in new for link in links.links_of(step) if not borrower or link.borrower in ("", borrower)
        }
        unfollowed = set(sorted(named - followed)[:MOST_LINKS])
        followed |= unfollowed
        rows = links.rows_with(db, unfollowed, visible)
    return turns_of(found[seq] for seq in sorted(found))


def _of_posting(step: Step) -> Summary:
    detail = step.detail
    debits = sum(max(Decimal(amount), Decimal(0)) for amount in detail["lines"].values())
    receipt = next((f", receipt {link.key}" for link in links.links_of(step)), "")
    amount = _sum_in(detail) or _sum_in(detail | {"amount": debits or None})
    return Summary(detail["kind"] + receipt, step.borrower or detail.get("officer"), amount)


def _of_payment(step: Step) -> Summary:
    return Summary(f"payment {step.detail['payment']}", step.detail["target"], _sum_in(step.detail))


def _sum_in(detail: dict[str, Any]) -> str | None:
    amount, currency = detail.get("amount"), detail.get("currency")
    if amount is None:
        return None
    return str(Money.of(amount, currency)) if currency else f"{Decimal(amount):,.2f}".removesuffix(".00")
