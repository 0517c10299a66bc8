"""What a channel must do. It knows its service's wire format and limits, and nothing of lending."""

from __future__ import annotations

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING, ClassVar

import structlog

from bot.media.refusal import Unreadable
from bot.messages import Media, OutgoingMessage, Purpose
from config.compatibility import formerly
from config.errors import UserError
from config.replies import DEFAULT_LANGUAGE
from config.settings import PREFIX
from config.settings.section import Section
from ledger.people import Person
from ledger.store.identity import people

if TYPE_CHECKING:
    from fastapi import APIRouter

    from bot.core.context import AppContext

MOST_OPTIONAL_CALLS = 200  # under way at once
OPTIONAL_CALL_GRACE_S = 1
LONGEST_CALL_S = 25  # for a whole call, however slowly its answer comes

log = structlog.get_logger()


class Undelivered(Exception):
    def __init__(self, reason: str, *, code: int | None = None) -> None:
        super().__init__(reason)
        self.code = code  # the service's own


class TryLater(Undelivered):
    """The service is down or busy. The message keeps its place."""

    def __init__(self, reason: str, after_s: float | None = None, *, code: int | None = None) -> None:
        super().__init__(reason, code=code)
        self.after_s = after_s


class TooFast(TryLater):
    """This reader is getting too many messages, and each refusal calls for a much longer wait."""


class AccountFault(TryLater):
    """Nothing goes on this channel until an admin acts, so the reader's other channels are tried at once."""


class TryElsewhere(Undelivered):
    """This message cannot go this way, though others may."""


class Unreachable(TryElsewhere):
    """Nothing goes to this account until its owner writes again."""


class Channel(ABC):
    name: ClassVar[str]
    is_last_resort: ClassVar[bool] = False  # for anything but a reply, every other channel is tried first

    @formerly(office="app")
    def __init__(self, app: AppContext) -> None:
        self.app = self.office = app  # `office` is its released name
        self._optional_calls: set[asyncio.Task[None]] = set()

    def routes(self) -> APIRouter | None:
        """Its webhooks. Each stores what arrives before it answers."""
        return None

    async def start(self) -> None:  # noqa: B027
        """Raise `UserError` for a setting that the service refuses."""

    async def listen(self) -> None:  # noqa: B027
        """Poll until cancelled. It runs in one process only."""

    async def stop(self) -> None:
        """Close connections."""
        if self._optional_calls:
            await asyncio.wait(self._optional_calls, timeout=OPTIONAL_CALL_GRACE_S)
        for task in self._optional_calls:
            task.cancel()

    def fallback_address(self, person: Person, purpose: Purpose) -> str | None:
        """Where somebody who has never written on this channel can be reached."""
        return None

    @abstractmethod
    async def parts(self, address: str, outgoing: OutgoingMessage) -> Sequence[OutgoingMessage]:
        """The message, cut to the service's limits. May raise `TryElsewhere`."""

    @abstractmethod
    async def send(self, address: str, part: OutgoingMessage) -> str:
        """The service's id for the message. Raises `TryLater`, `TryElsewhere` or `Unreachable`."""

    def remove_buttons(self, message_id: str) -> None:  # noqa: B027
        """Where the service allows it. Nothing depends on this, since a tap on a closed card does nothing."""

    async def download(self, media: Media, most_bytes: int) -> bytes:
        """Raises `Unreadable` for a file that is too big or cannot be had."""
        raise Unreadable("unsupported")

    @abstractmethod
    async def check(self) -> str:
        """For `hesabu doctor`: a line on what works, or a `UserError` that says what to fix."""

    def language_of(self, outgoing: OutgoingMessage) -> str:
        return people.get(self.app.db, outgoing.to).language if outgoing.to else DEFAULT_LANGUAGE

    def as_a_courtesy(self, what: str, call: Callable[[], Awaitable[object]]) -> None:
        """Make a call that nothing depends on, without waiting for it."""

        async def attempt() -> None:
            try:
                await asyncio.wait_for(call(), LONGEST_CALL_S)
            except Exception as error:
                log.info("an optional call failed", channel=self.name, call=what, why=str(error))

        if len(self._optional_calls) < MOST_OPTIONAL_CALLS:
            task = asyncio.create_task(attempt())
            self._optional_calls.add(task)
            task.add_done_callback(self._optional_calls.discard)


def require(settings: Section, section: str, *names: str) -> None:
    if missing := [name for name in names if not getattr(settings, name)]:
        listed = ", ".join(f"{section}.{name} ({PREFIX}{section.upper()}__{name.upper()})" for name in missing)
        raise UserError(f"The {section} channel also needs {listed}.")
