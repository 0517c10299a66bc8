"""Taking messages in. A channel acknowledges one only after `receive` has returned."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection

from bot.core.context import AppContext
from bot.messages import LONGEST_MESSAGE, Incoming
from config.compatibility import formerly
from ledger.people import Person
from ledger.store.database import Reader
from ledger.store.identity import accounts, people
from ledger.store.messaging import inbox
from ledger.store.messaging.queues import INBOX


@formerly(office="app")
def receive(app: AppContext, messages: Sequence[Incoming]) -> None:
    with app.db.transaction() as conn:
        for incoming in messages:
            store(conn, incoming, app.clock())
    app.announce_work(INBOX)


def store(conn: Connection, incoming: Incoming, now: datetime) -> int | None:
    """The number of its turn, or `None` if it has been delivered before."""
    sender = sender_of(conn, incoming)
    lane = sender.id if sender else f"{incoming.channel}:{incoming.address}"
    # One character over the limit is enough to refuse it by.
    payload = incoming.model_dump(mode="json", exclude_defaults=True) | {"text": incoming.text[: LONGEST_MESSAGE + 1]}
    return inbox.add(
        conn, incoming.channel, incoming.key, lane, payload, incoming.sent_at, incoming.button is not None, now
    )


def sender_of(db: Reader, incoming: Incoming) -> Person | None:
    if incoming.person:
        return people.find(db, incoming.person)
    return accounts.owner(db, incoming.account) if incoming.account and incoming.event is None else None


def thread_of(sender: Person, incoming: Incoming) -> str:
    """An extra conversation is named under its owner, so no name can reach another person's."""
    return f"{sender.id}\n{incoming.conversation}" if incoming.conversation else sender.id
