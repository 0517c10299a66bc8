"""How a message has ended by now, and which words a proposal began with.

Both follow proposals through other people's turns. A reader gets only the result, or the words to be judged.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bot.web.console.events import PAYMENT_STATES, Tone
from bot.web.console.timeline import TimelineTurn, turns_of
from ledger.proposals import Proposal
from ledger.store.auditing import audit_queries, links
from ledger.store.auditing.audit_queries import Step
from ledger.store.database import Reader
from ledger.store.gateways import payments
from ledger.store.lending import loan_list
from ledger.store.schema import book

MOST_PROPOSALS = 12  # in a row, for one message

_OPEN: dict[str, tuple[str, Tone]] = {
    "card": ("Pending", "waiting"),
    "question": ("Asked", "waiting"),
    "approval": ("Waits for approval", "waiting"),
    "request": ("Passed on", "thinking"),
}


@dataclass
class Ending:
    """The last turn that a message led to."""

    sender: str
    turn: TimelineTurn
    decision: Step | None = None  # the last on the way there, or the one that closed that turn's proposal
    told: str | None = None  # what the sender was told when somebody else declined it, with the reason

    @property
    def waits_on(self) -> Step | None:
        opened = self.turn.opened
        return None if opened is None or (self.decision and self.decision.proposal == opened.proposal) else opened


class Result(NamedTuple):
    label: str
    tone: Tone
    verdict: Step | None = None  # somebody else's decision
    told: str | None = None


def endings_of(db: Reader, turns: Sequence[TimelineTurn]) -> list[Ending]:
    endings = moving = [Ending(turn.first.actor, turn) for turn in turns]
    for _ in range(MOST_PROPOSALS):
        decided = links.decisions(db, [step for ending in moving if (step := ending.waits_on)])
        later = _whole(db, {one.turn for one in decided.values() if one.turn})
        moving = [ending for ending in moving if ending.waits_on and ending.waits_on.proposal in decided]
        for ending in moving:
            assert ending.waits_on is not None
            ending.decision = decided[str(ending.waits_on.proposal)]
            deciding = later.get(ending.decision.turn)
            if deciding and ending.decision.detail["state"] in ("accepted", "replaced"):
                ending.turn = deciding
            elif deciding:
                ending.told = next(
                    (one.text for one in deciding.rows("reply") if one.detail["to"] == ending.sender), None
                )
    return endings


def results_of(db: Reader, endings: Sequence[Ending]) -> list[Result | None]:
    """Payments and receipts are looked up in the book, since they go on changing."""
    paid = {step.detail["payment"] for ending in endings for step in ending.turn.rows("payment")}
    states = {payment.id: payment.state for payment in payments.where(db, book.payments.c.id.in_(paid))}
    booked = {int(step.detail["source"]) for ending in endings for step in ending.turn.postings("repayment")}
    reversed_receipts = loan_list.reversed_among(db, booked)
    return [_result(ending, states, reversed_receipts) for ending in endings]


def original_notes(db: Reader, items: Collection[Proposal]) -> dict[str, list[TimelineTurn]]:
    """By token: the message that each began with, and then the answers and corrections that followed it."""
    notes: dict[str, list[TimelineTurn]] = {item.token: [] for item in items}
    earliest = {item.token: item.token[:6] for item in items}
    for _ in range(MOST_PROPOSALS):
        opened = links.openings(db, set(earliest.values()))
        turns = _whole(db, {step.turn for step in opened.values() if step.turn})
        found = {token: turns.get(opened[start].turn) for token, start in earliest.items() if start in opened}
        for token, turn in found.items():
            notes[token][:0] = [turn] if turn and turn.words else []
        earliest = {token: before for token, turn in found.items() if turn and (before := proposal_answered_in(turn))}
    return notes


def proposal_answered_in(turn: TimelineTurn) -> str | None:
    answered = (step for step in turn.rows("choice", "decision") if step.detail["kind"] != "offer")
    return next((step.proposal for step in answered), None)


def _whole(db: Reader, numbers: Collection[int]) -> dict[int | None, TimelineTurn]:
    return {turn.number: turn for turn in turns_of(audit_queries.of_turns(db, numbers))}


def _result(ending: Ending, payment_states: Mapping[int, str], reversed_receipts: Collection[int]) -> Result | None:
    turn, decision = ending.turn, ending.decision
    if waits_on := ending.waits_on:
        return Result(*_OPEN[waits_on.event])
    verdict = decision if decision and decision.turn and decision.actor != ending.sender else None
    if decision and turn.opened:
        return Result(*_closed_as(decision, is_own=verdict is None), verdict, ending.told)
    if states := sorted({payment_states[step.detail["payment"]] for step in turn.rows("payment")}):
        label = ", ".join(PAYMENT_STATES[state][0] for state in states)
        return Result(label, PAYMENT_STATES[states[0]][1], verdict)
    if stand := {int(step.detail["source"]) not in reversed_receipts for step in turn.postings("repayment")}:
        label = "Booked" if all(stand) else "Partly reversed" if any(stand) else "Reversed"
        return Result(label, "good" if all(stand) else "bad", verdict)
    if decision and decision.detail["kind"] == "approval":
        return Result("Approved", "good", verdict)
    return Result(*turn.outcome, verdict) if turn.outcome else None


def _closed_as(decision: Step, is_own: bool) -> tuple[str, Tone]:
    match decision.detail["state"], decision.detail["kind"]:
        case "declined", "approval" if is_own:
            return "Withdrawn", "plain"
        case "declined", _:
            return ("Cancelled", "plain") if is_own else ("Declined", "bad")
        case "expired", _:
            return "Expired", "bad"
        case "voided", _:
            return "Not carried out", "bad"
    return "Closed", "plain"
