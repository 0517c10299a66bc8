"""What a channel must do. It knows its service's wire format and limits, and nothing of lending."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import ClassVar

from fastapi import APIRouter

from bot.messages import Letter, Media
from ledger.people import Person


class TryLater(Exception):
    """The service is down or busy. The letter keeps its place."""

    def __init__(self, reason: str, after_s: float | None = None) -> None:
        super().__init__(reason)
        self.after_s = after_s


class TryElsewhere(Exception):
    """This letter cannot go this way, though others may."""


class Unreachable(TryElsewhere):
    """Nothing goes to this account until its owner writes again."""


class Channel(ABC):
    name: ClassVar[str]

    def routes(self) -> APIRouter | None:
        """Its webhooks. Each stores what arrives, through `bot.turns.reception.receive`, before it answers."""
        return None

    async def start(self) -> None:  # noqa: B027
        """Raise `UserError` for a setting that the service refuses."""

    async def listen(self) -> None:  # noqa: B027
        """Poll until cancelled. It runs in one process only."""

    async def stop(self) -> None:  # noqa: B027
        """Close connections."""

    def fallback_address(self, person: Person) -> str | None:
        """Where somebody who has never written on this channel can be reached."""
        return None

    @abstractmethod
    def parts(self, letter: Letter) -> Sequence[Letter]:
        """The letter, cut to the service's limits. The same letter must always give the same parts."""

    @abstractmethod
    async def send(self, address: str, part: Letter, letter_id: int) -> None:
        """Raises `TryLater`, `TryElsewhere` or `Unreachable`."""

    async def download(self, media: Media, most_bytes: int) -> bytes:
        raise TryElsewhere(f"{self.name} carries no files")

    @abstractmethod
    async def check(self) -> str:
        """For `hesabu doctor`: a line on what works, or a `UserError` that says what to fix."""


def split_text(text: str, most: int) -> Iterator[str]:
    """At line ends where it can. Length is counted in UTF-16 units, the strictest that any service uses."""
    while len(text.encode("utf-16-le")) > 2 * most:
        fitting = text.encode("utf-16-le")[: 2 * most].decode("utf-16-le", errors="ignore")
        cut = next((found for mark in "\n " if (found := fitting.rfind(mark)) > 0), len(fitting))
        yield text[:cut]
        text = text[cut:].lstrip()
    if text:
        yield text
