"""An audit row as a timeline shows it: a title, the words, the facts and any journal lines."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal

from config.replies import DEFAULT_LANGUAGE, catalogue
from ledger.store.auditing.audit_queries import Step

Tone = Literal["plain", "thinking", "waiting", "good", "bad"]

PAYMENT_STATES: dict[str, tuple[str, Tone]] = {
    "sending": ("Being sent", "waiting"),
    "paid": ("Paid", "good"),
    "failed": ("Failed", "bad"),
    "unknown": ("Outcome unknown", "waiting"),
    "reversed": ("Came back", "bad"),
}
_READERS = {
    "rules": "Read by the rules",
    "model": "Read with the model",
    "answer": "Read as an answer",
    "command": "Heard as a command",
    "documents": "Matched to the policy",
}
_PROPOSED = {
    "card": "Card shown",
    "question": "Question asked",
    "approval": "Approval requested",
    "request": "Passed on",
}
_DECIDED: dict[str, Tone] = {"accepted": "good", "declined": "bad"}
_SHOWN_ELSEWHERE = ("outcome", "spans", "tap")


@dataclass
class TimelineEvent:
    event: str
    title: str
    tone: Tone = "plain"
    text: str | None = None
    marked: list[tuple[str, str]] = field(default_factory=list)  # the text in pieces, each with its kind of span
    facts: dict[str, str] = field(default_factory=dict)
    actions: list[tuple[str, dict[str, str]]] = field(default_factory=list)
    lines: list[tuple[str, str, str]] = field(default_factory=list)  # account, debit, credit


def events_of(steps: Sequence[Step]) -> list[TimelineEvent]:
    events: list[TimelineEvent] = []
    for step in steps:
        if step.event == "spans" and (said := next((event for event in reversed(events) if event.text), None)):
            said.marked = list(_pieces(said.text or "", step.detail["spans"]))
        if step.event not in _SHOWN_ELSEWHERE:
            events.append(event_of(step))
    return events


def event_of(step: Step) -> TimelineEvent:
    detail = {name: value for name, value in step.detail.items() if name != "proposal"}
    title, tone = _heading(step.event, detail)
    actions = [(action["type"], _facts(action, but="type")) for action in detail.pop("actions", ())]
    lines = [_journal_line(account, Decimal(amount)) for account, amount in detail.pop("lines", {}).items()]
    about = {"borrower": step.borrower} if step.event not in (*_PROPOSED, "fault", "correction") else {}
    return TimelineEvent(step.event, title, tone, step.text, facts=_facts(about | detail), actions=actions, lines=lines)


def _heading(event: str, detail: dict[str, Any]) -> tuple[str, Tone]:
    """Takes out of `detail` whatever the heading says."""
    match event:
        case "message":
            for shown_above in ("channel", "sent_at"):
                detail.pop(shown_above, None)
            return "Message", "plain"
        case "media" if "origin" in detail:
            return "Heard in the voice note" if detail.pop("origin") == "voice" else "Found in the file", "thinking"
        case "reading":
            by, is_sure = detail.pop("by"), detail.pop("sure")
            found = "" if detail.get("actions") else ": no action"
            return _READERS.get(by, f"Read by {by}") + ("" if is_sure else ", unsure") + found, "thinking"
        case "model_call":
            return ("The model failed", "bad") if detail.get("error") else ("The model's attempt", "thinking")
        case "fault":
            kind, at_fault = detail.pop("kind"), detail.pop("field", None)
            return f"{kind.capitalize()}: {at_fault}" if at_fault else kind.capitalize(), "bad"
        case "correction":
            return "Corrected by code" if detail.pop("by") == "code" else "Sent back to the model", "waiting"
        case "policy_review":
            return ("The judge passed it", "good") if detail.pop("passed") else ("The judge sent it back", "bad")
        case "choice":
            label = catalogue(DEFAULT_LANGUAGE).get(detail.pop("option"), "{}")
            del detail["kind"]
            return f"Chose {'an option' if '{' in label else label}", "plain"
        case "decision":
            kind, state = detail.pop("kind"), detail.pop("state")
            said = "answered" if (kind, state) == ("question", "accepted") else state
            return f"{kind.capitalize()} {said}", _DECIDED.get(state, "plain")
        case "posting":
            return f"Journal: {detail.pop('kind')} {detail.pop('source')}".replace("_", " "), "good"
        case "payment":
            label, tone = PAYMENT_STATES[detail.pop("state")]
            return f"Payment {detail.pop('payment')}: {label.lower()}", tone
        case "handover_answer":
            detail.pop("key", None)
            return "Answered by staff", "plain"
        case "reply":
            return f"Reply to {detail.pop('to') or 'a stranger'}", "plain"
        case "error":
            return "The turn failed, and nothing was booked", "bad"
    if event in _PROPOSED:
        return _PROPOSED[event], "waiting"
    return event.replace("_", " ").capitalize(), "plain"


def _facts(detail: dict[str, Any], but: str = "") -> dict[str, str]:
    given = {name: value for name, value in detail.items() if name != but and value not in (None, "", [], {})}
    return {name.replace("_", " "): _plainly(value) for name, value in given.items()}


def _plainly(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_plainly(part)}" for name, part in value.items())
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(map(_plainly, value)) if isinstance(value, list) else str(value)


def _journal_line(account: str, amount: Decimal) -> tuple[str, str, str]:
    figure = f"{abs(amount):,.2f}"
    return (account, figure, "") if amount >= 0 else (account, "", figure)


def _pieces(text: str, spans: list[tuple[str, int, int]]) -> Iterator[tuple[str, str]]:
    """Where spans overlap, as a link's address and its sum do, the first is marked."""
    done = 0
    for kind, start, end in sorted(spans, key=lambda span: span[1]):
        if start >= done:
            yield text[done:start], ""
            yield text[start:end], kind
            done = end
    yield text[done:], ""
