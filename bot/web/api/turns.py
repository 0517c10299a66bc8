"""The routes that run a turn."""

import uuid
from typing import Annotated, Any, Literal

from fastapi import Header
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from bot.messages import LONGEST_MESSAGE, Answer
from bot.web.api.keys import Caller, keyed_router
from bot.web.turn_runner import TheTurnRunner, TurnRunner
from ledger.people import Person

CHANNEL = "api"
LONGEST_ID = 200

LedgerStatus = Literal["booked", "pending", "not_booked"]


def _digits_as_text(given: object) -> object:
    return str(given) if type(given) is int else given


Id = Annotated[str, Field(min_length=1, max_length=LONGEST_ID, pattern=r"\S")]
IdOrNumber = Annotated[Id, BeforeValidator(_digits_as_text, json_schema_input_type=Id | int)]
Words = Annotated[str, Field(min_length=1, max_length=LONGEST_MESSAGE, pattern=r"\S")]
IdempotencyKey = Annotated[
    str | None,
    Header(max_length=LONGEST_ID, description="A repeat with the same key gets the first answer, and has no effect."),
]

router = keyed_router({409: "The Idempotency-Key was used for a different request."})


class InSession(BaseModel):
    model_config = ConfigDict(extra="forbid")

    session_id: IdOrNumber | None = Field(
        None, description="A conversation of the key's owner. Without it, the one that they have in chat."
    )


class FieldNote(InSession):
    borrower_id: IdOrNumber = Field(description="If the note names somebody else, the bot asks.", examples=["8832"])
    raw_field_note: Words = Field(description="As the officer wrote it.", examples=["brought 5k, 500 is for next time"])


class Message(InSession):
    text: Words = Field(description="Anything that could be typed in chat.", examples=["balance 8832"])


class Decision(InSession):
    button: Id = Field(description="The `data` of a button in an earlier answer.")


class TurnAnswer(Answer):
    """A line of `hesabu chat --jsonl`."""

    id: str = Field(description="The Idempotency-Key, or one that was made for this request.")
    turn: int = Field(description="Its number in the audit log.")


class Report(BaseModel):
    """The repayment as it was read. A field is null if the note left it open, or held no single repayment."""

    summary: str = Field(description="What the bot says to the sender.")
    borrower: str | None = None
    amount: str | None = None
    advance: str | None = None
    currency: str | None = None
    date: str | None = None
    reference: str | None = None


class TrackedRepayment(TurnAnswer):
    report: Report
    correction_attempts: int = Field(description="How often the reading was corrected, by code or by the model.")
    ledger_status: LedgerStatus = Field(description="`pending` waits for a tap, an approval or an officer's word.")


@router.post("/track-repayment")
async def track_repayment(
    note: FieldNote, caller: Caller, runner: TheTurnRunner, idempotency_key: IdempotencyKey = None
) -> TrackedRepayment:
    """Read a field note about one borrower, and book the repayment in it."""
    about = note.borrower_id.strip()
    answer = await _answer(runner, caller, idempotency_key, note, text=note.raw_field_note, about=about)
    return TrackedRepayment(
        **dict(answer),
        report=report_of(answer, caller),
        correction_attempts=answer.corrections,
        ledger_status=ledger_status_of(answer),
    )


@router.post("/messages")
async def send_message(
    message: Message, caller: Caller, runner: TheTurnRunner, idempotency_key: IdempotencyKey = None
) -> TurnAnswer:
    """Send any message, or the answer to a question."""
    return await _answer(runner, caller, idempotency_key, message, text=message.text)


@router.post("/decisions")
async def decide(
    decision: Decision, caller: Caller, runner: TheTurnRunner, idempotency_key: IdempotencyKey = None
) -> TurnAnswer:
    """Tap a button of a card, a question or a request for approval."""
    return await _answer(runner, caller, idempotency_key, decision, button=decision.button)


async def _answer(runner: TurnRunner, caller: Person, key: str | None, body: InSession, **said: str) -> TurnAnswer:
    key = key or uuid.uuid4().hex
    answered = await runner.hand_in(CHANNEL, caller, key, watcher=None, conversation=body.session_id, **said)
    # What staff are told about a borrower's message is not for the borrower.
    replies = [reply for reply in answered.answer.replies if caller.is_staff or reply["to"] == caller.id]
    return TurnAnswer(**dict(answered.answer) | {"replies": replies}, id=key, turn=answered.turn)


def report_of(answer: Answer, sender: Person) -> Report:
    repayments = _repayments(answer)
    summary = "\n".join(reply["text"] for reply in answer.replies if reply["to"] == sender.id)
    return Report.model_validate((repayments[0] if len(repayments) == 1 else {}) | {"summary": summary})


def ledger_status_of(answer: Answer) -> LedgerStatus:
    types = {action["type"] for action in _repayments(answer)}
    if answer.outcome == "done" and types - {"claim_repayment"}:
        return "booked"
    return "pending" if types and answer.outcome in ("done", "confirm", "approval") else "not_booked"


def _repayments(answer: Answer) -> list[dict[str, Any]]:
    kinds = ("record_repayment", "claim_repayment", "settle_loan", "prepay_loan")
    return [action for action in answer.actions if action["type"] in kinds]
