"""Everything that is wrong with a file, told at once."""

from config.errors import UserError

MOST_FAULTS_NAMED = 20


class Faults:
    def __init__(self, file: str) -> None:
        self._file = file
        self._found: list[tuple[int, str]] = []

    def add(self, row: int, heading: str | None, reason: str) -> None:
        place = f'Row {row}, column "{heading}"' if heading else f"Row {row}"
        self._found.append((row, f"{place}: {reason}."))

    def raise_any(self) -> None:
        if not self._found:
            return
        lines = [line for _, line in sorted(self._found, key=lambda fault: fault[0])[:MOST_FAULTS_NAMED]]
        if unnamed := len(self._found) - len(lines):
            lines.append(f"And {unnamed:,} more.")
        raise UserError("\n".join([f"{self._file} was not loaded, and nothing has changed.", *lines]))
