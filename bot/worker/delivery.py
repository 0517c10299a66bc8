"""Delivering a message: back the way the message came, or else by whichever account reaches its reader.

An outbox row's `result` holds how far its message has got: `parts_sent`, the channels that reported a failure
afterwards (`bounced_on`, `failed_on`, `held_on`), and in the end the `channel` that took it or `why` none did.
"""

import asyncio
from collections.abc import Collection, Mapping
from datetime import timedelta
from typing import Any

import structlog
from sqlalchemy import Connection

from bot.channels.base import (
    LONGEST_CALL_S,
    AccountFault,
    Channel,
    TooFast,
    TryElsewhere,
    TryLater,
    Undelivered,
    Unreachable,
)
from bot.core.context import AppContext
from bot.features.reminders import sending_hours
from bot.features.staff.access import with_sign_in_link
from bot.messages import OutgoingMessage
from ledger.proposals import token_of
from ledger.store.identity import accounts, people
from ledger.store.identity.accounts import ChatAccount
from ledger.store.messaging import deliveries
from ledger.store.messaging.outbox import PARKED_FOR
from ledger.store.messaging.queues import LONGEST_WAIT, OUTBOX, Job

TRY_OTHER_CHANNELS_AFTER = timedelta(minutes=10)  # since the reader's later messages wait behind this one
TOO_FAST_WAITS_S = (1, 4, 16, 64)

log = structlog.get_logger()


class Delivery:
    def __init__(self, app: AppContext, channels: Mapping[str, Channel]) -> None:
        self._app, self._channels = app, channels

    async def deliver(self, job: Job) -> None:
        outgoing, now = OutgoingMessage.model_validate(job.payload), self._app.clock
        if outgoing.retired:
            await self._remove_buttons(outgoing.retired)
        is_a_reminder = outgoing.purpose in ("reminder", "overdue")
        if is_a_reminder and await asyncio.to_thread(sending_hours.withdraw_if_untimely, self._app, job):
            return

        earlier, age = job.result or {}, now() - job.queued_at
        why_not, delay = earlier.get("why", "no channel reaches them"), None
        failure: Undelivered | None
        for way in await asyncio.to_thread(self._ways, outgoing, earlier.get("failed_on", [])):
            if way.channel in earlier.get("held_on", ()):
                failure = await self._skip_held(job)
            elif (failure := await self._try(way, outgoing, job)) is None:
                return
            why_not = str(failure)
            if isinstance(failure, TryLater):
                delay = failure
                if age < TRY_OTHER_CHANNELS_AFTER and not isinstance(failure, AccountFault):
                    break
        if delay and age < PARKED_FOR:
            await self._app.write(OUTBOX.postpone, job, now() + _wait(delay, job))
        else:
            await self._app.write(OUTBOX.finish, job, now(), {"why": why_not}, "parked" if outgoing.to else "failed")

    async def _try(self, way: ChatAccount, outgoing: OutgoingMessage, job: Job) -> Undelivered | None:
        try:
            await self._send(way, outgoing, job)
        except Undelivered as failure:
            log.warning("a message did not go", outgoing=job.id, channel=way.channel, why=str(failure))
            if isinstance(failure, TryLater):
                self._app.failures.note(way.channel, str(failure))
            elif isinstance(failure, Unreachable):
                await self._app.write(accounts.set_reachable, way, False)
            return failure
        self._app.failures.note(way.channel, None)
        return None

    async def _skip_held(self, job: Job) -> AccountFault:
        """The channel took the message and then reported a fault, which counts as this attempt's failure."""
        await self._app.write(OUTBOX.note_progress, job, job.result | {"held_on": []})
        return AccountFault(job.result["why"])

    async def _remove_buttons(self, tokens: Collection[str]) -> None:
        for channel, message_id in await self._app.write(deliveries.retire, tokens):
            if channel in self._channels:
                self._channels[channel].remove_buttons(message_id)

    def _ways(self, outgoing: OutgoingMessage, failed_on: Collection[str]) -> list[ChatAccount]:
        channels = {name: channel for name, channel in self._channels.items() if name not in failed_on}
        if outgoing.to is None:
            return [outgoing.via] if outgoing.via and outgoing.via.channel in channels else []
        reader = people.get(self._app.db, outgoing.to)
        linked = [way for way in accounts.reachable(self._app.db, reader.id) if way.channel in channels]
        # The way back counts only while it is linked: an account that was unlinked may be in a thief's hands.
        if outgoing.signs_in:
            return [way for way in linked if way == outgoing.via]
        linked.sort(key=lambda way: (way != outgoing.via, channels[way.channel].is_last_resort))
        fallbacks = {name: channel.fallback_address(reader, outgoing.purpose) for name, channel in channels.items()}
        unlinked = [ChatAccount(name, address) for name, address in fallbacks.items() if address]
        return list(dict.fromkeys(linked + unlinked))

    async def _send(self, way: ChatAccount, outgoing: OutgoingMessage, job: Job) -> None:
        channel, earlier = self._channels[way.channel], job.result or {}
        if outgoing.signs_in:
            outgoing = await asyncio.to_thread(with_sign_in_link, self._app, outgoing)
        parts = await channel.parts(way.address, outgoing)
        if not parts:
            raise TryElsewhere(f"{way.channel} can carry none of it")
        cutting = f"{way.channel} in {len(parts)}"  # a message that is now cut otherwise starts again
        setbacks = {name: earlier[name] for name in ("bounced_on", "failed_on") if name in earlier}
        for number in range(earlier.get("parts_sent", {}).get(cutting, 0), len(parts)):
            message_id = await _send_in_time(channel, way.address, parts[number])
            is_last = number + 1 == len(parts)
            progress: dict[str, Any] = {"channel": way.channel} if is_last else {"parts_sent": {cutting: number + 1}}
            await self._app.write(self._note_sent, job, way, parts[number], message_id, setbacks | progress)

    def _note_sent(
        self,
        conn: Connection,
        job: Job,
        way: ChatAccount,
        part: OutgoingMessage,
        message_id: str,
        result: dict[str, Any],
    ) -> None:
        now = self._app.clock()
        if "channel" in result:
            OUTBOX.finish(conn, job, now, result)
        else:
            OUTBOX.note_progress(conn, job, result)
        deliveries.record(conn, way, message_id, job.id, token_of(part.buttons[0].data) if part.buttons else None, now)


async def _send_in_time(channel: Channel, address: str, part: OutgoingMessage) -> str:
    try:
        return await asyncio.wait_for(channel.send(address, part), LONGEST_CALL_S)
    except TimeoutError:
        raise TryLater(f"{channel.name} gave no whole answer in {LONGEST_CALL_S} s") from None


def _wait(delay: TryLater, job: Job) -> timedelta:
    if isinstance(delay, TooFast):
        return timedelta(seconds=TOO_FAST_WAITS_S[min(job.attempts, len(TOO_FAST_WAITS_S)) - 1])
    return job.backoff if delay.after_s is None else min(timedelta(seconds=delay.after_s), LONGEST_WAIT)
