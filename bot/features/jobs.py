"""A job that the worker runs on a timer. It must be safe to run again, and on several machines at once."""

from collections.abc import Callable
from dataclasses import dataclass

from bot.actions.context import FeatureContext

CLOCK = "clock"  # the actor in the audit log


@dataclass(frozen=True, slots=True)
class ScheduledJob:
    name: str
    every_s: float
    run: Callable[[FeatureContext], object]
