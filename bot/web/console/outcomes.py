"""What became of each message, followed through its questions, cards and any Undo."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from ledger.store.auditing.audit_queries import Step

EVENTS = ("message", "tap", "correction", "model_call", "card", "question", "approval", "decision", "posting",
          "error", "outcome")  # fmt: skip
WENT_WRONG = ("changed", "cancelled", "undone", "misread", "gave_up", "failed")


@dataclass
class MessageOutcome:
    message: Step
    marks: set[str] = field(default_factory=set)
    answers: list[str] = field(default_factory=list)  # typed in later turns

    @property
    def went_wrong(self) -> list[str]:
        return [mark for mark in WENT_WRONG if mark in self.marks]


def outcomes_of(turns: Iterable[list[Step]]) -> list[MessageOutcome]:
    """A turn that closes a card or question belongs to the message that opened it, and is not counted again."""
    outcomes: list[MessageOutcome] = []
    by_proposal: dict[str | None, MessageOutcome] = {}
    by_receipt: dict[str, MessageOutcome] = {}
    for steps in turns:
        first = steps[0]
        outcome = next((by_proposal.get(step.proposal) for step in steps if step.event == "decision"), None)
        if outcome is None and first.event == "message":
            outcomes.append(outcome := MessageOutcome(first))
        elif outcome and first.event == "message" and first.text:
            outcome.answers.append(first.text)
        for step in steps:
            kind, receipt = step.detail.get("kind"), step.detail.get("source", "")
            if step.event == "posting" and kind == "reversal" and receipt in by_receipt:
                by_receipt[receipt].marks.add("undone")
            if outcome is None:
                continue
            if step.event == "posting" and kind == "repayment":
                by_receipt[receipt] = outcome
            if step.event in ("card", "question", "approval"):
                by_proposal[step.proposal] = outcome
            outcome.marks.update(_marks(step, is_first_turn=step.turn == outcome.message.turn))
    return outcomes


def _marks(step: Step, is_first_turn: bool) -> list[str]:
    match step.event, step.detail:
        case "outcome", {"outcome": "done"} if is_first_turn:
            return ["at_once"]
        case "outcome", {"outcome": "handover"} if not is_first_turn:
            return ["gave_up"]
        case "correction", {"by": by}:
            return ["corrected", "misread"] if by == "model" else ["corrected"]
        case "question", _:
            return ["asked"]
        case "decision", {"kind": "card", "state": "declined"}:
            return ["cancelled"]
        case "decision", {"kind": "card", "state": "replaced"} if not is_first_turn:
            return ["changed"]
        case "error", _:
            return ["failed"]
    return []
