"""Writing to a terminal. Users' text stays text: no escape code or markup in it does anything."""

import json
import re
import sys
from collections.abc import Iterable, Sequence

# Control characters but for tab and newline, and the marks that turn the direction of text around.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def harmless(text: object) -> str:
    return _CONTROLS.sub("\ufffd", str(text))


def show(text: object = "") -> None:
    print(harmless(text), flush=True)


def warn(text: object) -> None:
    print(harmless(text), file=sys.stderr, flush=True)


def show_json(value: object) -> None:
    print(json.dumps(value, default=str), flush=True)


def show_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(*headings, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(harmless("" if cell is None else cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 1000).print(table)
