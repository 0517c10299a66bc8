"""What became of each message, followed through its questions, cards and any Undo."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ledger.store.oversight import Step, Stored

EVENTS = ("message", "tap", "correction", "model_call", "card", "question", "approval", "decision", "posting",
          "error", "outcome")  # fmt: skip
WENT_WRONG = ("changed", "cancelled", "undone", "misread", "gave_up", "failed")

_LABELLED = ("type", "borrower", "amount", "advance", "currency", "date", "reference", "method", "target")


@dataclass
class Fate:
    message: Step
    marks: set[str] = field(default_factory=set)
    answers: list[str] = field(default_factory=list)  # typed in later turns
    done_in: int | None = None  # the turn that carried it out

    @property
    def went_wrong(self) -> list[str]:
        return [mark for mark in WENT_WRONG if mark in self.marks]


def fates_of(turns: Iterable[list[Step]]) -> list[Fate]:
    """A turn that closes a card or question belongs to the message that opened it, and is not counted again."""
    fates: list[Fate] = []
    by_proposal: dict[str | None, Fate] = {}
    by_receipt: dict[str, Fate] = {}
    for steps in turns:
        first = steps[0]
        fate = next((by_proposal.get(step.proposal) for step in steps if step.event == "decision"), None)
        if fate is None and first.event == "message":
            fates.append(fate := Fate(first))
        elif fate and first.event == "message" and first.text:
            fate.answers.append(first.text)
        for step in steps:
            kind, receipt = step.detail.get("kind"), step.detail.get("source", "")
            if step.event == "posting" and kind == "reversal" and receipt in by_receipt:
                by_receipt[receipt].marks.add("undone")
            if fate is None:
                continue
            if step.event == "posting" and kind == "repayment":
                by_receipt[receipt] = fate
            if step.event in ("card", "question", "approval"):
                by_proposal[step.proposal] = fate
            if step.event == "outcome" and step.detail["outcome"] == "done":
                fate.done_in = step.turn
            fate.marks.update(_marks(step, is_first_turn=step.turn == fate.message.turn))
    return fates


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


def case_of(fate: Fate, stored: Mapping[int, Stored]) -> dict[str, Any]:
    """A case for `hesabu eval`. Its label is only a guess from what the sender did next, and its tags say so."""
    message = fate.message
    return {
        "id": f"turn-{message.turn}",
        "as": message.actor,
        "at": str(message.detail["sent_at"]).replace(" ", "T"),
        "tags": [*fate.went_wrong, "unreviewed"],
        "text": message.text,
        "expect": _expected(fate, stored),
    }


def _expected(fate: Fate, stored: Mapping[int, Stored]) -> dict[str, Any]:
    def of_turn(turn: int | None, name: str) -> list[Any]:
        return list(stored[turn].answer.get(name, ())) if turn and turn in stored else []

    stands = [] if "undone" in fate.marks else of_turn(fate.done_in, "actions")
    actions = [{name: action[name] for name in _LABELLED if name in action} for action in stands]
    missing = of_turn(fate.message.turn, "missing")
    if actions and missing and fate.answers:
        return {"outcome": "ask", "missing": missing, "answer": fate.answers[0], "then": actions}
    return {"outcome": "act", "actions": actions} if actions else {"outcome": "none"}
