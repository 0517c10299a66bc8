"""Everything that is wrong with a file, told at once."""

from bisect import insort

from config.errors import UserError

MOST_FAULTS_NAMED = 20


class Faults:
    def __init__(self, file: str) -> None:
        self._file = file
        self._first: list[tuple[int, str]] = []
        self._count = 0

    def add(self, row: int, heading: str | None, reason: str) -> None:
        place = f'Row {row}, column "{heading}"' if heading else f"Row {row}"
        insort(self._first, (row, f"{place}: {reason}."), key=lambda fault: fault[0])
        del self._first[MOST_FAULTS_NAMED:]
        self._count += 1

    def raise_any(self) -> None:
        if not self._count:
            return
        lines = [line for _, line in self._first]
        if unnamed := self._count - len(lines):
            lines.append(f"And {unnamed:,} more.")
        raise UserError("\n".join([f"{self._file} was not loaded, and nothing has changed.", *lines]))
