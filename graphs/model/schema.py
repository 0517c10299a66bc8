"""What the model may say. Every field can be null, since a model that must give a number makes one up.

There are no patterns here either: a server that enforces one has the model invent digits to fit it.
"""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Intent = Literal["repayment", "promise", "send_money", "pay_my_loan", "undo", "balance", "policy", "human", "none"]


class ExtractedAction(BaseModel):
    """One thing that the message reports or asks for. Each value is copied from the message word for word."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    intent: Intent
    borrower: str | None
    amount: str | None
    advance: str | None
    date: str | None
    payee: str | None
    reference: str | None

    @classmethod
    def of(cls, **given: str) -> "ExtractedAction":
        return cls.model_validate(dict.fromkeys(cls.model_fields) | given)


class Extraction(BaseModel):
    """The actions in a message to a lender's bookkeeper."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    actions: list[ExtractedAction]
