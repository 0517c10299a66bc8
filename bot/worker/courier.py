"""Delivering a letter: back the way the message came, or else by whichever account reaches its reader.

An outbox row's `result` holds how far its letter has got: `parts_sent`, the channels that reported a failure
afterwards (`bounced_on`, `failed_on`), and in the end the `channel` that took it or `why` none did.
"""

import asyncio
from collections.abc import Collection, Mapping
from datetime import timedelta
from typing import Any

import structlog
from sqlalchemy import Connection

from bot.access import with_sign_in_link
from bot.channels.base import Channel, TooFast, TryElsewhere, TryLater, Undelivered, Unreachable
from bot.duties import reminders
from bot.messages import Letter
from bot.office import Office
from ledger.proposals import token_of
from ledger.store import accounts, deliveries, people
from ledger.store.accounts import ChatAccount
from ledger.store.outbox import PARKED_FOR
from ledger.store.queues import OUTBOX, Job

PATIENCE = timedelta(minutes=10)  # with a channel that is down, since the reader's later letters wait behind this one
TOO_FAST_WAITS_S = (1, 4, 16, 64)

log = structlog.get_logger()


class Courier:
    def __init__(self, office: Office, channels: Mapping[str, Channel]) -> None:
        self._office, self._channels = office, channels

    async def deliver(self, job: Job) -> None:
        letter, now = Letter.model_validate(job.payload), self._office.clock
        if letter.retired:
            await self._remove_buttons(letter.retired)
        is_a_reminder = letter.purpose in ("reminder", "overdue")
        if is_a_reminder and await asyncio.to_thread(reminders.withdraw_if_untimely, self._office, job):
            return

        earlier, age = job.result or {}, now() - job.queued_at
        why_not, delay = earlier.get("why", "no channel reaches them"), None
        for way in await asyncio.to_thread(self._ways, letter, earlier.get("failed_on", [])):
            if (failure := await self._try(way, letter, job)) is None:
                return
            why_not = str(failure)
            if isinstance(failure, TryLater):
                delay = failure
                if age < PATIENCE:
                    break
        if delay and age < PARKED_FOR:
            await self._office.write(OUTBOX.postpone, job, now() + _wait(delay, job))
        else:
            await self._office.write(OUTBOX.finish, job, now(), {"why": why_not}, "parked" if letter.to else "failed")

    async def _try(self, way: ChatAccount, letter: Letter, job: Job) -> Undelivered | None:
        try:
            await self._send(way, letter, job)
        except Undelivered as failure:
            log.warning("a letter did not go", letter=job.id, channel=way.channel, why=str(failure))
            if isinstance(failure, TryLater):
                self._office.troubles.note(way.channel, str(failure))
            elif isinstance(failure, Unreachable):
                await self._office.write(accounts.set_reachable, way, False)
            return failure
        self._office.troubles.note(way.channel, None)
        return None

    async def _remove_buttons(self, tokens: Collection[str]) -> None:
        for channel, message_id in await self._office.write(deliveries.retire, tokens):
            if channel in self._channels:
                self._channels[channel].remove_buttons(message_id)

    def _ways(self, letter: Letter, failed_on: Collection[str]) -> list[ChatAccount]:
        channels = {name: channel for name, channel in self._channels.items() if name not in failed_on}
        if letter.to is None:
            return [letter.via] if letter.via and letter.via.channel in channels else []
        reader = people.get(self._office.db, letter.to)
        linked = [way for way in accounts.reachable(self._office.db, reader.id) if way.channel in channels]
        # The way back counts only while it is linked: an account that was unlinked may be in a thief's hands.
        if letter.signs_in:
            return [way for way in linked if way == letter.via]
        linked.sort(key=lambda way: (way != letter.via, channels[way.channel].is_last_resort))
        fallbacks = {name: channel.fallback_address(reader, letter.purpose) for name, channel in channels.items()}
        unlinked = [ChatAccount(name, address) for name, address in fallbacks.items() if address]
        return list(dict.fromkeys(linked + unlinked))

    async def _send(self, way: ChatAccount, letter: Letter, job: Job) -> None:
        channel, earlier = self._channels[way.channel], job.result or {}
        if letter.signs_in:
            letter = await asyncio.to_thread(with_sign_in_link, self._office, letter)
        parts = await channel.parts(way.address, letter)
        if not parts:
            raise TryElsewhere(f"{way.channel} can carry none of it")
        cutting = f"{way.channel} in {len(parts)}"  # a letter that is now cut otherwise starts again
        setbacks = {name: earlier[name] for name in ("bounced_on", "failed_on") if name in earlier}
        for number in range(earlier.get("parts_sent", {}).get(cutting, 0), len(parts)):
            message_id = await channel.send(way.address, parts[number])
            is_last = number + 1 == len(parts)
            progress: dict[str, Any] = {"channel": way.channel} if is_last else {"parts_sent": {cutting: number + 1}}
            await self._office.write(self._note_sent, job, way, parts[number], message_id, setbacks | progress)

    def _note_sent(
        self, conn: Connection, job: Job, way: ChatAccount, part: Letter, message_id: str, result: dict[str, Any]
    ) -> None:
        now = self._office.clock()
        if "channel" in result:
            OUTBOX.finish(conn, job, now, result)
        else:
            OUTBOX.note_progress(conn, job, result)
        deliveries.record(conn, way, message_id, job.id, token_of(part.buttons[0].data) if part.buttons else None, now)


def _wait(delay: TryLater, job: Job) -> timedelta:
    if isinstance(delay, TooFast):
        return timedelta(seconds=TOO_FAST_WAITS_S[min(job.attempts, len(TOO_FAST_WAITS_S)) - 1])
    return job.backoff if delay.after_s is None else timedelta(seconds=delay.after_s)
