"""What a check can find. Each kind says who can put it right."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from config.replies import Phrase
from graphs.context import TurnContext
from ledger.drafts import Draft


@dataclass(frozen=True, slots=True)
class Filled:
    """A stated default, or a fact from the book."""

    fields: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Mended(Filled):
    """Code put it right. It counts as a correction, and is audited."""

    why: str


@dataclass(frozen=True, slots=True)
class Misread:
    """The model got it wrong, and is told why."""

    field: str
    why: str


@dataclass(frozen=True, slots=True)
class Choice:
    label: Phrase
    fields: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Missing:
    """Only the sender knows."""

    field: str
    question: Phrase
    choices: tuple[Choice, ...] = ()


@dataclass(frozen=True, slots=True)
class Refused:
    reason: Phrase
    alert: Phrase | None = None  # what the branch's supervisors must hear of it


@dataclass(frozen=True, slots=True)
class Caution:
    """A reason for a card. A warning is shown on it, and one that arises later brings a new card."""

    reason: str
    warning: Phrase | None = None


@dataclass(frozen=True, slots=True)
class NeedsApproval:
    """A supervisor who is not the sender must agree."""

    reason: Phrase


Finding = Filled | Missing | Refused | Caution | NeedsApproval
Check = Callable[[Draft, TurnContext], Iterable[Finding]]
