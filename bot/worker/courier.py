"""Delivering a letter: back the way the message came, or else by whichever account reaches its reader."""

import asyncio
from collections.abc import Mapping
from datetime import timedelta

import structlog

from bot.channels.base import Channel, TryElsewhere, TryLater, Unreachable
from bot.messages import Letter
from bot.office import Office
from bot.worker.pump import backoff
from ledger.store import accounts, people
from ledger.store.accounts import ChatAccount
from ledger.store.outbox import PARKED_FOR
from ledger.store.queues import OUTBOX, Job

log = structlog.get_logger()


class Courier:
    def __init__(self, office: Office, channels: Mapping[str, Channel]) -> None:
        self._office, self._channels = office, channels

    async def deliver(self, job: Job) -> None:
        letter = Letter.model_validate(job.payload)
        now, why_not = self._office.clock, "no channel reaches them"
        for way in await asyncio.to_thread(self._ways, letter, job):
            try:
                await self._send(way, letter, job)
            except TryLater as delay:
                log.warning("the letter will be tried again", channel=way.channel, why=str(delay))
                if now() - job.queued_at < PARKED_FOR:
                    wait = backoff(job) if delay.after_s is None else timedelta(seconds=delay.after_s)
                    await self._office.write(OUTBOX.postpone, job, now() + wait)
                    return
                why_not = str(delay)
            except TryElsewhere as refusal:
                why_not = str(refusal)
                if isinstance(refusal, Unreachable):
                    await self._office.write(accounts.set_reachable, way, False)
            else:
                await self._office.write(OUTBOX.finish, job, now(), {"channel": way.channel})
                return
        await self._office.write(OUTBOX.finish, job, now(), {"why": why_not}, "parked" if letter.to else "failed")

    def _ways(self, letter: Letter, job: Job) -> list[ChatAccount]:
        ways = [letter.via] if letter.via else []
        if letter.to:
            reader = people.get(self._office.db, letter.to)
            linked = accounts.reachable(self._office.db, reader.id)
            fallbacks = [(name, channel.fallback_address(reader)) for name, channel in self._channels.items()]
            # An account that was unlinked meanwhile may be in a thief's hands.
            ways = [way for way in ways if way in linked] + linked
            ways += [ChatAccount(name, address) for name, address in fallbacks if address and reader.is_active]
        failed = (job.result or {}).get("failed_on", [])
        return [way for way in dict.fromkeys(ways) if way.channel in self._channels and way.channel not in failed]

    async def _send(self, way: ChatAccount, letter: Letter, job: Job) -> None:
        channel, earlier = self._channels[way.channel], job.result or {}
        parts = channel.parts(letter)
        for sent in range(earlier.get("parts_sent", {}).get(way.channel, 0), len(parts)):
            await channel.send(way.address, parts[sent], job.id)
            if sent + 1 < len(parts):
                progress = earlier | {"parts_sent": {way.channel: sent + 1}}
                await self._office.write(OUTBOX.note_progress, job, progress)
