"""Counting failures in a row, so that admins are told only of what keeps failing."""

import threading
from dataclasses import dataclass

FAILURES_IN_A_ROW = 5


@dataclass
class _Streak:
    failures: int = 0
    cause: str = ""
    is_reported: bool = False


class FailureCounter:
    def __init__(self) -> None:
        self._streaks: dict[str, _Streak] = {}
        self._lock = threading.Lock()

    def note(self, part: str, failure: str | None) -> None:
        """`None` says that it worked. The cause is shown to admins, so it must hold no secret."""
        with self._lock:
            streak = self._streaks.setdefault(part, _Streak())
            streak.failures, streak.cause = (streak.failures + 1, failure) if failure else (0, "")

    def news(self) -> list[tuple[str, str]]:
        """Each part that has begun to keep failing, with the cause, or that works again, with none."""
        with self._lock:
            return [
                (part, streak.cause)
                for part, streak in self._streaks.items()
                if (streak.failures == 0 if streak.is_reported else streak.failures >= FAILURES_IN_A_ROW)
            ]

    def reported(self, part: str, cause: str) -> None:
        self._streaks[part].is_reported = bool(cause)
