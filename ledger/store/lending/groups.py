"""Groups' meeting days and centres, and absences."""

from datetime import date

from sqlalchemy import Connection, delete, select

from ledger.store.database import Reader, upsert
from ledger.store.schema.groups import absences, groups


def meeting_day(db: Reader, branch: str, group: str) -> int | None:
    """The weekday that was set, with Monday as 0."""
    return db.execute(select(groups.c.meeting_day).where(groups.c.branch == branch, groups.c.name == group)).scalar()


def centres(db: Reader, branch: str) -> dict[str, str]:
    """By group."""
    rows = select(groups.c.name, groups.c.centre).where(groups.c.branch == branch, groups.c.centre.is_not(None))
    return {row.name: row.centre for row in db.execute(rows)}


def change(conn: Connection, branch: str, group: str, **values: object) -> None:
    row = upsert(conn, groups).values(branch=branch, name=group, **values)
    conn.execute(row.on_conflict_do_update(index_elements=["branch", "name"], set_=values))


def mark_absent(conn: Connection, member: str, day: date) -> None:
    conn.execute(upsert(conn, absences).values(member=member, day=day).on_conflict_do_nothing())


def mark_present(conn: Connection, member: str, day: date) -> None:
    conn.execute(delete(absences).where(absences.c.member == member, absences.c.day == day))


def absences_of(db: Reader, member: str) -> list[date]:
    """Oldest first."""
    days = select(absences.c.day).where(absences.c.member == member)
    return list(db.execute(days.order_by(absences.c.day)).scalars())
