from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bot.app import App

CLOCK = "clock"  # the actor in the audit log


@dataclass(frozen=True, slots=True)
class Chore:
    name: str
    every_s: float
    run: Callable[[App], object]
