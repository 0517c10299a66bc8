"""What was under way when a backup was taken may have run since, so a restored book must not run it again."""

from datetime import datetime

from sqlalchemy import Connection, update

from ledger.store.schema.book import payments
from ledger.store.schema.conversation import inbox, proposals
from ledger.store.schema.credentials import credentials
from ledger.store.schema.people import invites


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


def revoke_ways_in(conn: Connection) -> None:
    """A key may have been revoked since, and an invite used."""
    for table in (credentials, invites):
        conn.execute(table.delete())
