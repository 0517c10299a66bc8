"""What the reader is given, and what it gives back."""

from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Any, Literal

from config.countries import Country
from graphs.reading.entities.names import Roster
from graphs.reading.notes.clauses import Clause
from graphs.reading.tokens import Token
from ledger.drafts import Draft

SpanKind = Literal["sum", "date", "borrower", "phone", "address", "reference"]


@dataclass(frozen=True, slots=True)
class ParseContext:
    """Who is writing, where and when."""

    today: date
    country: Country
    roster: Roster  # the borrowers of the sender's branch
    borrower: str | None = None  # the sender's own id, if the sender is a borrower
    lender_names: tuple[str, ...] = ()  # as they appear on receipts


Scene = ParseContext  # its released name


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of the message, with its value.

    A sum is a `Decimal`, a date a `date`, and a borrower the tuple of ids that fit. A phone is in E.164, an address
    in lower case and a reference in capitals. The value is `None` where the words are of that kind but not valid.
    """

    kind: SpanKind
    start: int
    end: int
    text: str
    value: Any


@dataclass(frozen=True, slots=True)
class Note:
    """A message with its spans found."""

    text: str
    scene: ParseContext
    spans: tuple[Span, ...]
    clauses: tuple[Clause, ...] = field(default=(), compare=False, repr=False)
    tokens: tuple[Token, ...] = field(default=(), compare=False, repr=False)  # the clauses' and those between them
    language: str = "en"  # whose words were used beside the English ones

    def of(self, kind: SpanKind) -> list[Span]:
        return [span for span in self.spans if span.kind == kind]

    @property
    def sums(self) -> list[Decimal]:
        return [span.value for span in self.of("sum") if span.value is not None]


Remark = Literal[
    "greeting",
    "thanks",
    "no_money_moved",  # a missed payment, a what-if, "do not send"
    "not_a_payment",  # a pasted SMS that is no proof of payment
    "unsafe_code",  # a mandate, a web link, a damaged QR payload
    "other",
]


@dataclass(frozen=True, slots=True)
class Reading:
    drafts: tuple[Draft, ...] = ()
    sure: bool = True  # the rules accounted for the whole message, so a model has nothing to add
    remark: Remark = "other"  # what kind of message it is, where it holds no action
