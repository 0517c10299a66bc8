"""The baseline: one structured call with no pre-parse and no checks, whose word is taken as it stands."""

from decimal import Decimal
from typing import Literal

from langchain_core.language_models import BaseChatModel
from pydantic import BaseModel

from bot.messages import Answer
from graphs.reading import preparse
from graphs.reading.note import ParseContext

PROMPT = """\
You keep the books of a small lender. Turn the message into a JSON list of actions, empty if it holds none.
Fields: type; borrower (the id); amount and advance (numbers); currency (ISO code); date (ISO);
reference (receipt code); method (mobile or qr_code) and target (phone in E.164, or UPI address).
Use null for what does not apply.
Types: record_repayment (staff received money), claim_repayment (a borrower says they paid), pay_loan, send_payment,
reverse_repayment, schedule_follow_up, loan_status, policy_question, request_human.
Today is {today:%A %Y-%m-%d}. The currency is {currency}. The sender is {sender}. Borrowers named: {borrowers}."""


class PlainAction(BaseModel):
    type: Literal[
        "record_repayment", "claim_repayment", "pay_loan", "send_payment", "reverse_repayment",
        "schedule_follow_up", "loan_status", "policy_question", "request_human",
    ]  # fmt: skip
    borrower: str | None
    amount: float | None
    advance: float | None
    currency: str | None
    date: str | None
    reference: str | None
    method: Literal["mobile", "qr_code"] | None
    target: str | None


class PlainReading(BaseModel):
    """The actions in a message to a lender's bookkeeper."""

    actions: list[PlainAction]


def plain_call(model: BaseChatModel, text: str, scene: ParseContext) -> Answer:
    # It is told the ids of those whom the message names, since no model could know them.
    named = [id for span in preparse(text, scene).of("borrower") for id in span.value or ()]
    instructions = PROMPT.format(
        today=scene.today,
        currency=scene.country.currency,
        sender=f"borrower {scene.borrower}" if scene.borrower else "an officer",
        borrowers=", ".join(f"{id} {scene.roster.name(id)}" for id in named) or "none",
    )
    try:
        read = model.with_structured_output(PlainReading, method="json_schema").invoke(
            [("system", instructions), ("user", text)]
        )
    except Exception:
        return Answer(outcome="none", model_calls=1)
    assert isinstance(read, PlainReading)
    actions = [action.model_dump(exclude_none=True) for action in read.actions]
    for action in actions:
        action |= {name: str(Decimal(str(action[name]))) for name in ("amount", "advance") if name in action}
    return Answer(outcome="done" if actions else "none", actions=tuple(actions), model_calls=1)
