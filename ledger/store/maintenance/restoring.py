"""What was under way when a backup was taken may have run since, so a restored book must not run it again."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from sqlalchemy import Connection, update

from ledger.store import numbering
from ledger.store.auditing import audit
from ledger.store.database import Reader
from ledger.store.schema.book import loans, payments, repayments
from ledger.store.schema.conversation import inbox, outbox, proposals
from ledger.store.schema.credentials import credentials
from ledger.store.schema.people import invites
from ledger.store.schema.routine import deposits

NUMBERED = (repayments, deposits, payments, loans, outbox)  # an outbox row's number is a posting's `sequence`
MOST_NUMBERS_A_SECOND = 10  # on average since the backup, which is far beyond any lender's
ROUND_TO = 1000


def last_entry_at(db: Reader) -> datetime | None:
    return next((datetime.fromisoformat(row["at"]) for row in audit.last(db, 1)), None)


def last_receipt(db: Reader) -> int:
    return numbering.highest(db, repayments)


def highest_numbers(db: Reader) -> dict[str, int]:
    return {table.name: numbering.highest(db, table) for table in NUMBERED}


def skip_lost_numbers(conn: Connection, lost_time: timedelta, known: Mapping[str, int]) -> int:
    """Gives the next receipt's number.

    The book that had the lost rows may be gone, so numbers skip as many as can have been given in the time.
    `known` has the highest of the book that is being replaced, where that can be read.
    """
    skipped = int(abs(lost_time).total_seconds() * MOST_NUMBERS_A_SECOND) + ROUND_TO
    for table in NUMBERED:
        used = max(numbering.next_number(conn, table) + skipped, known.get(table.name, 0))
        numbering.set_floor(conn, table, (used // ROUND_TO + 1) * ROUND_TO + 1)
    numbering.draw(conn, numbering.COMPLAINTS, skipping=skipped)
    return numbering.next_number(conn, repayments)


def void_cards(conn: Connection, now: datetime) -> set[str]:
    """Gives whose they were. Requests, such as claims, stay: deciding one checks the book again."""
    undecided = update(proposals).where(proposals.c.state == "open", proposals.c.kind != "request")
    voided = conn.execute(
        undecided.values(state="voided", decided_at=now).returning(proposals.c.owner, proposals.c.kind)
    )
    return {owner for owner, kind in voided if kind != "offer"}


def drop_unread_messages(conn: Connection, now: datetime) -> set[str]:
    """Gives who sent them. Services' callbacks stay, since they are harmless when repeated."""
    unread = [
        row for row in conn.execute(inbox.select().where(inbox.c.state == "pending")) if "event" not in row.payload
    ]
    for row in unread:
        dropped = {"state": "failed", "result": {"outcome": "refused"}, "finished_at": now}
        conn.execute(update(inbox).where(inbox.c.id == row.id).values(dropped))
    return {row.lane for row in unread}


def hold_payouts(conn: Connection) -> int:
    """An unknown payment is asked about, and goes to a supervisor if the gateway cannot say."""
    return conn.execute(update(payments).where(payments.c.state == "sending").values(state="unknown")).rowcount


def revoke_credentials_and_invites(conn: Connection) -> None:
    """A key may have been revoked since, and an invite used."""
    for table in (credentials, invites):
        conn.execute(table.delete())
