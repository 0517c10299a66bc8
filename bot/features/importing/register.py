"""The branches, officers and borrowers that a sheet names: those in the book, and those to add."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import phonenumbers
from sqlalchemy import Connection

from bot.features.importing.rows import BadRow
from bot.spreadsheets import Row
from config.countries import COUNTRIES
from config.replies import DEFAULT_LANGUAGE
from ledger.people import Person
from ledger.store.identity import people
from ledger.store.lending import groups

_DETAILS = {name: name for name in ("name", "phone", "national_id", "branch", "officer")} | {"group": "group_name"}
_MAY_COME_LATER = ("phone", "group_name", "national_id")
_BETWEEN_WORDS = re.compile(r"[\s.,;\-‐–_'’]+")
_PHONE = re.compile(r"[+\d\s().\-‐–]+")


class Register:
    def __init__(self, conn: Connection, country: str | None = None) -> None:
        self._country = country
        self._countries = people.countries_of_branches(conn)
        self._branches = {folded_name(name): name for name in self._countries}
        self._known = {person.id.casefold(): person for person in people.where(conn)}
        self._without_zeros = {id.lstrip("0"): person for id, person in self._known.items()}
        self._staff = {folded_name(one.id): one for one in self._known.values() if one.is_staff}
        self._first_rows: dict[str, tuple[int, Person]] = {}
        self._groups = {folded_name(one.group_name): one.group_name for one in self._known.values() if one.group_name}
        self._centres: dict[tuple[str, str], str] = {}  # by branch and group
        self.new_branches: list[str] = []
        self.new_officers: list[Person] = []
        self.new_borrowers: dict[str, Person] = {}
        self.completed: dict[str, Person] = {}  # who lacked a detail that the sheet gives
        self.differences: list[str] = []

    def find(self, id: str) -> Person | None:
        return self._known.get(id.casefold())

    def but_for_zeros(self, id: str) -> Person | None:
        return self._without_zeros.get(id.casefold().lstrip("0"))

    def borrower_of(self, row: Row) -> Person:
        written = self._as_written(row)
        if written.group_name and row["group"] and row["centre"]:
            self._centres[written.branch, written.group_name] = row["centre"]
        key = written.id.casefold()
        first_row, first = self._first_rows.setdefault(key, (row.number, written))
        for column in _disagreements(first, written):
            raise BadRow(column, f"borrower {written.id} has another {column} in row {first_row}")
        known = self._known.get(key)
        if known is None:
            self._check_newcomer(written)
            self._known[key] = self.new_borrowers[key] = written
            return written
        if known.is_staff:
            raise BadRow("borrower_id", f"{written.id} is the name of a staff member")
        if first is written and key not in self.new_borrowers:
            self.differences += [
                f"Row {row.number}: {known} keeps the {column} {getattr(known, _DETAILS[column])}. "
                f"The sheet says {getattr(written, _DETAILS[column])}."
                for column in _disagreements(known, written)
            ]
        return self._complete(known, written)

    def store(self, conn: Connection) -> None:
        for name in self.new_branches:
            people.add_branch(conn, name, self._countries[name])
        for (branch, group), centre in self._centres.items():
            groups.change(conn, branch, group, centre=centre)
        people.add(conn, self.new_officers)
        people.add(conn, list(self.new_borrowers.values()))
        for person in self.completed.values():
            people.change(conn, person, **{field: getattr(person, field) for field in _MAY_COME_LATER})

    def _as_written(self, row: Row) -> Person:
        branch = self._branch(row["branch"], row["country"])
        country, group = self._countries[branch], row["group"] or row["centre"]
        return Person(
            id=row["borrower_id"],
            name=row["name"],
            role="borrower",
            branch=branch,
            country_code=country,
            phone=row["phone"] and _phone(row["phone"], country),
            language=row["language"] or DEFAULT_LANGUAGE,
            officer=self._officer(row["officer"], branch).id,
            group_name=group and self._groups.setdefault(folded_name(group), group),
            national_id=row["national_id"],
        )

    def _branch(self, written: str, country: str | None) -> str:
        name = self._branches.get(folded_name(written))
        if name is None:
            if not (country := country or self._country):
                raise BadRow("country", f"the new branch {written} needs one. Add --country {' or '.join(COUNTRIES)}")
            name = self._branches[folded_name(written)] = written
            self._countries[name] = country
            self.new_branches.append(name)
        if country not in (None, self._countries[name]):
            raise BadRow("country", f"the branch {name} is in {self._countries[name]}, not {country}")
        return name

    def _officer(self, name: str, branch: str) -> Person:
        officer = self.find(name) or self._staff.get(folded_name(name))
        if officer is None:
            officer = self._known[name.casefold()] = Person(name, name, "officer", branch, self._countries[branch])
            self._staff[folded_name(name)] = officer
            self.new_officers.append(officer)
        if not officer.is_staff:
            raise BadRow("officer", f"{name} is a borrower's id")
        return officer

    def _check_newcomer(self, written: Person) -> None:
        officer = self._known[str(written.officer).casefold()]
        if officer.standing == "removed":
            raise BadRow("officer", f"{officer} was removed. Add them again with `hesabu staff add`, or name another")
        if not officer.works_in(written.branch):
            raise BadRow(
                "officer", f"{officer} works in {officer.branch}, not {written.branch}. Give two people two names"
            )
        twin = self._without_zeros.setdefault(written.id.casefold().lstrip("0"), written)
        if twin is not written and twin.name.casefold() == written.name.casefold():
            raise BadRow("borrower_id", f"{written.id} looks like {twin}, but for the zeros in front. Write it alike")

    def _complete(self, known: Person, written: Person) -> Person:
        lacking = {field: getattr(written, field) for field in _MAY_COME_LATER if not getattr(known, field)}
        if not any(lacking.values()) or "name" in _disagreements(known, written):
            return known
        whole = replace(known, **lacking)
        key = known.id.casefold()
        self._known[key] = (self.new_borrowers if key in self.new_borrowers else self.completed)[key] = whole
        return whole


@lru_cache(maxsize=4096)
def folded_name(name: str) -> str:
    """The same for "Tumaini B", "tumaini-b" and "Tumaini B.", which would otherwise be three groups."""
    return " ".join(_BETWEEN_WORDS.split(unicodedata.normalize("NFKC", name).casefold())).strip()


def _disagreements(one: Person, other: Person) -> list[str]:
    """The columns where both say something, and not the same."""
    if one is other:
        return []
    pairs = {column: (getattr(one, field), getattr(other, field)) for column, field in _DETAILS.items()}
    return [column for column, (this, that) in pairs.items() if this and that and this.casefold() != that.casefold()]


def _phone(written: str, country: str) -> str:
    """In E.164, whether it kept its plus, its zero or neither."""
    if _PHONE.fullmatch(written):
        for number in _numbers(written.replace("(0)", ""), phonenumbers.country_code_for_region(country)):
            if phonenumbers.is_valid_number(number):
                return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
    raise BadRow("phone", f'"{written}" is not one whole phone number in {country}. Mend it, or leave it blank')


def _numbers(written: str, calling_code: int) -> Iterator[phonenumbers.PhoneNumber]:
    """Only a plus makes a number foreign: with a digit too few or too many, any could pass for one."""
    digits = re.sub(r"\D", "", written).lstrip("0")
    if digits.startswith(str(calling_code)):
        yield phonenumbers.PhoneNumber(calling_code, int("0" + digits.removeprefix(str(calling_code))))
    if "+" not in written:
        yield phonenumbers.PhoneNumber(calling_code, int("0" + digits))
        return
    with suppress(phonenumbers.NumberParseException):
        yield phonenumbers.parse(f"+{digits}")
