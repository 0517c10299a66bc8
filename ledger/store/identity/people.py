"""Branches, staff and borrowers."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, func, insert, select, update

from config.countries import COUNTRIES, Country
from ledger.people import STAFF, Person
from ledger.store.database import Reader
from ledger.store.schema.people import branches, people

EVERYBODY = select(
    *(column for column in people.c if column.name != "folded_id"), branches.c.country.label("country_code")
).join_from(people, branches)
_BY_ID = EVERYBODY.where(people.c.folded_id == bindparam("id"))
_LOCK = (
    EVERYBODY.where(people.c.id.in_(bindparam("ids", expanding=True)))
    .order_by(people.c.id)
    .with_for_update(of=people, key_share=True)
)
_ROSTER_VERSION = select(func.sum(branches.c.roster_version))


def find(db: Reader, who: str) -> Person | None:
    row = db.execute(_BY_ID, {"id": who.casefold()}).mappings().first()
    return Person(**row) if row else None


def get(db: Reader, who: str) -> Person:
    """For an id that came from the book, and so must exist."""
    return Person(**db.execute(_BY_ID, {"id": who.casefold()}).mappings().one())


def where(db: Reader, *conditions: ColumnElement[bool]) -> list[Person]:
    return [Person(**row) for row in db.execute(EVERYBODY.where(*conditions).order_by(people.c.id)).mappings()]


def borrowers_with_phone(db: Reader, phone: str) -> list[Person]:
    return where(db, people.c.phone == phone, people.c.role == "borrower", people.c.standing == "active")


def borrowers_with_national_id(db: Reader, national_id: str) -> list[Person]:
    return where(db, people.c.national_id == national_id.upper(), people.c.role == "borrower")


def staff(db: Reader) -> list[Person]:
    return where(db, people.c.role.in_(STAFF))


def admins(db: Reader) -> list[Person]:
    return where(db, people.c.role == "admin", people.c.standing == "active")


def supervisors(db: Reader, branch: str, but: Iterable[str | None] = ()) -> list[Person]:
    """Who decides for a branch. Admins stand in where it has no supervisor."""
    own = where(db, people.c.role == "supervisor", people.c.branch == branch, people.c.standing == "active")
    left_out = set(but)
    return [one for one in own if one.id not in left_out] or [one for one in admins(db) if one.id not in left_out]


def at_work_in(db: Reader, branch: str, who: str | None) -> Person | None:
    """This staff member, unless they have left, been frozen or moved to another branch."""
    person = find(db, who) if who else None
    return person if person and person.is_active and person.works_in(branch) else None


def lock(conn: Connection, ids: Iterable[str]) -> dict[str, Person]:
    """Hold these people, and so their loans and limits, until the commit. A fixed order avoids deadlock."""
    return {row["id"]: Person(**row) for row in conn.execute(_LOCK, {"ids": list(ids)}).mappings()}


def countries_of_branches(db: Reader) -> dict[str, str]:
    return {branch.name: branch.country for branch in db.execute(select(branches))}


def country_of_branch(db: Reader, branch: str) -> Country:
    return COUNTRIES[countries_of_branches(db)[branch]]


def add_branch(conn: Connection, name: str, country: str) -> None:
    conn.execute(insert(branches).values(name=name, country=country))


def add(conn: Connection, newcomers: Sequence[Person]) -> None:
    if not newcomers:
        return
    rows = [asdict(person) | {"folded_id": person.id.casefold()} for person in newcomers]
    conn.execute(insert(people), [{column.name: row[column.name] for column in people.c} for row in rows])
    _renew_rosters(conn, {person.branch for person in newcomers if not person.is_staff})


def change(conn: Connection, person: Person, **fields: Any) -> None:
    conn.execute(update(people).where(people.c.id == person.id).values(fields))
    if not person.is_staff and fields.keys() & {"name", "branch", "standing", "group_name"}:
        _renew_rosters(conn, {person.branch, fields.get("branch", person.branch)})


def roster_version(db: Reader) -> int:
    return int(db.execute(_ROSTER_VERSION).scalar() or 0)


def borrowers_names(db: Reader, branch: str | None) -> list[tuple[str, str]]:
    query = select(people.c.id, people.c.name).where(people.c.role == "borrower", people.c.standing != "removed")
    return sorted((id, name) for id, name in db.execute(query.where(people.c.branch == branch) if branch else query))


def _renew_rosters(conn: Connection, names: set[str]) -> None:
    renewed = update(branches).values(roster_version=branches.c.roster_version + 1)
    conn.execute(renewed.where(branches.c.name.in_(names)))
