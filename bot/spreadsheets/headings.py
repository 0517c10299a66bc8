"""Finding the heading row under a file's titles, and which heading is which column."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import regex

from bot.spreadsheets.grid import Cell
from config.errors import UserError

LONGEST_QUOTE = 600

# Units that change nothing. One that does, such as "('000)" or "per month", stays, and so the heading is not known.
_PLAIN_UNITS = re.compile(
    r"\b(?:in )?(?:kes|kshs?|inr|rs)\b|[(\[](?:%|days|optional|required)[)\]]|\b(?:[dmy]{1,4}[-/.]){2}[dmy]{1,4}\b"
)
_SAME_WORDS = {
    "number": "no", "num": "no", "nr": "no", "nos": "no", "installment": "instalment", "installments": "instalments",
    "amt": "amount", "pct": "percent", "percentage": "percent", "of": "", "the": "", "s": "",
}  # fmt: skip


class MissingColumns(UserError):
    def __init__(self, where: str, names: Sequence[str], headings: Sequence[Cell]) -> None:
        super().__init__(
            f"{where} has no column for {', '.join(names)}. "
            f"Its headings are: {', '.join(str(heading) for heading in headings if heading)[:LONGEST_QUOTE]}.\n"
            f'If one of them is meant, rename it, or say so: --column {names[0]}="HEADING"'
        )
        self.names = names


@dataclass(frozen=True)
class Column:
    name: str
    read: Callable[[Cell], Any]
    spellings: tuple[str, ...] = ()
    required: bool = True  # whether the file must have the column
    may_be_blank: bool = False  # a column that is not required always may


def folded(heading: object) -> str:
    """One form for "No. of Installments", "no_of_instalments" and "NumberOfInstalments"."""
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", unicodedata.normalize("NFKC", str(heading)))
    text = _PLAIN_UNITS.sub(" ", text.casefold().replace("_", " "))
    text = text.replace("%", " percent ").replace("#", " no ") if text.strip() != "#" else ""
    return "".join(_SAME_WORDS.get(word, word) for word in regex.findall(r"\w+", text))


class Headings:
    def __init__(self, columns: Sequence[Column], stated: Mapping[str, str]) -> None:
        names = [column.name for column in columns]
        self._columns = columns
        self._stated = {name: heading for name, heading in stated.items() if name in names}
        self._known = {
            folded(spelling): column.name
            for column in columns
            if column.name not in stated
            for spelling in (column.name, *column.spellings)
        }
        self._known |= {folded(heading): name for name, heading in self._stated.items()}

    def found_in(self, cells: Sequence[Cell]) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for place, cell in enumerate(cells):
            if cell and (name := self._known.get(folded(cell))):
                found.setdefault(name, []).append(place)
        return found

    def missing_from(self, cells: Sequence[Cell]) -> list[str]:
        found = self.found_in(cells)
        wanted = [column.name for column in self._columns if column.required or column.name in self._stated]
        return [name for name in wanted if name not in found]

    def places(self, cells: Sequence[Cell], where: str) -> dict[str, int]:
        """Where each column is. Of two headings for one column, only its own name wins unasked."""
        if missing := self.missing_from(cells):
            raise MissingColumns(where, missing, cells)
        places = {}
        for name, found in self.found_in(cells).items():
            exact = self._stated.get(name, name).casefold()
            best = [place for place in found if str(cells[place]).casefold() == exact] or found
            if len(best) > 1:
                rivals = " and ".join(f'"{cells[place]}"' for place in best)
                raise UserError(
                    f'{where}: {rivals} could each be {name}. Rename one, or choose: --column {name}="{cells[best[0]]}"'
                )
            places[name] = best[0]
        return places
