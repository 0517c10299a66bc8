"""Noticing that the machine's clock has leapt ahead, since erasure and expiry cannot be taken back."""

import time
from collections.abc import Callable
from datetime import timedelta

from bot.core.context import Clock

LEAP = timedelta(days=30)
DOUBTED_FOR_S = 600  # a clock that stays there for so long was put right, not wrong


class ClockWatch:
    def __init__(self, clock: Clock, stopwatch: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._stopwatch = clock, stopwatch
        self._trusted = clock(), stopwatch()
        self._leapt_at_s: float | None = None

    def has_leapt(self) -> bool:
        now, now_s = self._clock(), self._stopwatch()
        then, then_s = self._trusted
        if now - then - timedelta(seconds=now_s - then_s) > LEAP:
            self._leapt_at_s = now_s if self._leapt_at_s is None else self._leapt_at_s
            if now_s - self._leapt_at_s < DOUBTED_FOR_S:
                return True
        self._trusted, self._leapt_at_s = (now, now_s), None
        return False
