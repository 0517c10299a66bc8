"""An action as it was read from a message. A card freezes its drafts, so they are stored as they stand here."""

import datetime as dt
from decimal import Decimal
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict

from ledger.money import Money

UNCLEAR = "unclear"  # the type of a draft that has a sum, but no telling what to do with it
OTHER_REFERENCES = "other_references"  # in `details`: the same payment's further receipt codes, with spaces between

DoubtKind = Literal[
    "ambiguous",  # two Marys, "3100 or 3700", one sum between two people
    "unknown",  # an id or a name that is not in the branch
    "disagree",  # an id against a name; a typed sum against a link's
    "invalid",  # 30 February, a short phone number, a negative sum, a broken address
    "total",  # a list does not add up to the total that was given, which is in `said`
    "instalment",  # "paid her instalment": the book's figure is offered
    "balance",  # "cleared the loan": likewise
    "misread",  # the model's tries ran out on this field
]
FlagKind = Literal[
    "hedged",  # "about 5000"
    "not_understood",  # the likeliest reading of a message whose words `said` fit no shape
    "unsure",  # a reading that is doubtful after the message before it, or that a model disputes
    "model_only",  # a reading that only the model gave
    "routed",  # the router, and no command or grammar, said what is meant
    "remembered",  # the borrower or the sum is that of an earlier message
    "other_payee",  # a receipt made out to `said`, who is not the lender
    "merchant_code",  # a signed or one-off QR code, whose bill a payout may not settle
    "from_book",  # the sum is what the book says is due, not one that the sender gave
    "quoted",  # the sum is what the book says closes the loan, not one that the sender gave
    "as_before",  # the sum is what the member paid at the meeting on the day `said`
    "left_out",  # `said` names the members of a group for whom nothing is booked
    "corrected",  # the sender changed an open card or question
    "earlier_stands",  # the note reads like a correction, but receipt `said` is not being reversed
    "payment_stands",  # the same, of a payment that has gone
    "on_an_open_card",  # a list or a loan that still waits has this borrower too
    "in_place_of",  # a claim withdraws the borrower's earlier one, of the sum `said`
    "late",  # a payment order that was over an hour on its way
    "voice",  # `said` is what was heard
    "photo",
    "forward",
    "forgeable",  # it came by a channel on which anyone can pose as the sender
]


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Doubt(Frozen):
    """Why a field was left empty although the sender said something about it."""

    field: str
    kind: DoubtKind
    said: str = ""  # the sender's own words
    choices: tuple[str, ...] = ()  # values that the field could take: borrowers' ids, decimal sums, ISO dates


class Flag(Frozen):
    """A reason to show a card however small the sum."""

    kind: FlagKind
    said: str = ""


class Draft(Frozen):
    type: str
    borrower: str | None = None
    loan: int | None = None
    amount: Decimal | None = None
    advance: Decimal | None = None  # the part of `amount` that is meant for later instalments
    currency: str | None = None
    date: dt.date | None = None
    reference: str | None = None
    method: str | None = None
    target: str | None = None  # a phone number in E.164, or a UPI address in lower case
    link: str | None = None  # the upi:// link or QR payload, exactly as it came
    details: dict[str, str] = {}  # what only one kind of action needs, such as a waiver's reason
    doubts: tuple[Doubt, ...] = ()
    flags: tuple[Flag, ...] = ()
    quote: str = ""  # the words that it was read from

    @property
    def money(self) -> Money:
        if self.amount is None or self.currency is None:
            raise ValueError("the draft has no sum yet")
        return Money.of(self.amount, self.currency)

    def settled(self, **fields: Any) -> Self:
        """A copy with these fields set, and no doubt left about them."""
        doubts = tuple(doubt for doubt in self.doubts if doubt.field not in fields)
        return self.model_validate({**dict(self), "doubts": doubts, **fields})

    def with_details(self, **details: str) -> Self:
        return self.settled(details={**self.details, **details})

    def flagged(self, kind: FlagKind, said: str = "") -> Self:
        return self.settled(flags=tuple(dict.fromkeys((*self.flags, Flag(kind=kind, said=said)))))

    def doubt_about(self, field: str) -> Doubt | None:
        return next((doubt for doubt in self.doubts if doubt.field == field), None)

    def public(self) -> dict[str, Any]:
        """The form that `chat --jsonl`, the API and the audit log show."""
        sums = {name: f"{value:.2f}" for name in ("amount", "advance") if (value := getattr(self, name)) is not None}
        hidden = {"link", "details", "doubts", "flags", "quote", "loan"}
        return self.details | self.model_dump(mode="json", exclude_none=True, exclude=hidden) | sums
