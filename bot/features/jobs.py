"""A job that the worker runs on a timer. It must be safe to run again, and on several machines at once."""

from collections.abc import Callable
from dataclasses import dataclass

from bot.actions.context import FeatureContext
from config.settings import Settings

CLOCK = "clock"  # the actor in the audit log


@dataclass(frozen=True, slots=True)
class ScheduledJob:
    name: str
    every_s: float | Callable[[Settings], float]
    run: Callable[[FeatureContext], object]

    def pause_s(self, settings: Settings) -> float:
        return self.every_s(settings) if callable(self.every_s) else self.every_s
