"""Everything that is wrong with a file, told at once."""

from collections import defaultdict

from config.errors import UserError

MOST_FAULTS_NAMED = 20
MOST_ROWS_NAMED = 10  # after the first that has a fault


class Faults:
    def __init__(self, file: str) -> None:
        self._file = file
        self._rows: defaultdict[tuple[str | None, str], list[int]] = defaultdict(list)

    def add(self, row: int, heading: str | None, reason: str) -> None:
        self._rows[heading, reason].append(row)

    def raise_any(self) -> None:
        if not self._rows:
            return
        faults = sorted(self._rows.items(), key=lambda fault: min(fault[1]))
        lines = [_line(heading, reason, *sorted(rows)) for (heading, reason), rows in faults[:MOST_FAULTS_NAMED]]
        if unnamed := sum(len(rows) for _, rows in faults[MOST_FAULTS_NAMED:]):
            lines.append(f"And {unnamed:,} more.")
        raise UserError("\n".join([f"{self._file} was not loaded, and nothing has changed.", *lines]))


def _line(heading: str | None, reason: str, first: int, *others: int) -> str:
    line = f'Row {first}, column "{heading}": {reason}.' if heading else f"Row {first}: {reason}."
    if len(others) > MOST_ROWS_NAMED:
        return f"{line} The same in {len(others):,} more rows."
    return f"{line} The same in row{'s' * (len(others) > 1)} {', '.join(map(str, others))}." if others else line
