"""Messages that a service has accepted, and what it later said became of them."""

from collections.abc import Collection
from datetime import datetime
from typing import Literal

from sqlalchemy import Connection, delete, func, select, update

from ledger.store.database import Reader, upsert
from ledger.store.identity.accounts import ChatAccount
from ledger.store.schema.channels import deliveries
from ledger.store.schema.conversation import outbox

# A bounced message is worth one more try on the same channel, and a failed one is not.
# One that is held met a fault of the lender's account, and is tried until that is mended.
MessageOutcome = Literal["delivered", "bounced", "failed", "held"]

_KEY = ("channel", "message_id")
_row = deliveries.c


def record(conn: Connection, way: ChatAccount, message_id: str, number: int, token: str | None, now: datetime) -> None:
    """`number` is the outbox row's. A report that overtook the answer to the send takes effect here."""
    ours = {"letter": number, "address": way.address, "token": token}
    added = upsert(conn, deliveries).on_conflict_do_update(index_elements=_KEY, set_=ours)
    row = ours | {"channel": way.channel, "message_id": message_id, "state": "accepted", "at": now}
    state, why = conn.execute(added.returning(_row.state, _row.why), row).one()
    if state in ("bounced", "failed", "held"):
        _send_again(conn, number, way.channel, state, why, now)


def report(conn: Connection, channel: str, message_id: str, outcome: MessageOutcome, why: str, now: datetime) -> bool:
    """Whether this is news. The first outcome stands, however often and in whatever order reports come."""
    news = {"state": outcome, "why": why}
    added = upsert(conn, deliveries).on_conflict_do_update(
        index_elements=_KEY, set_=news, where=_row.state == "accepted"
    )
    row = news | {"channel": channel, "message_id": message_id, "at": now}
    changed = conn.execute(added.returning(_row.letter), row).first()
    if changed and changed.letter is not None and outcome != "delivered":
        _send_again(conn, changed.letter, channel, outcome, why, now)
    return changed is not None


def sent_at(db: Reader, channel: str, message_id: str) -> datetime | None:
    found = select(_row.at).where(_row.channel == channel, _row.message_id == message_id)
    return db.execute(found).scalar()


def text_sent(db: Reader, channel: str, message_id: str, reader: str) -> str | None:
    """The text of a message, only if it was written to this reader and is not erased yet."""
    sent = select(outbox.c.payload).join(deliveries, _row.letter == outbox.c.id)
    payload = db.execute(sent.where(_row.channel == channel, _row.message_id == message_id)).scalar() or {}
    return payload.get("text") if payload.get("to") == reader else None


def retire(conn: Connection, tokens: Collection[str]) -> list[tuple[str, str]]:
    """The channel and id of each message that shows one of these proposals. Each is given once."""
    retired = update(deliveries).where(_row.token.in_(tokens)).values(token=None)
    return [(channel, id) for channel, id in conn.execute(retired.returning(_row.channel, _row.message_id))]


def count_to(db: Reader, way: ChatAccount, since: datetime) -> int:
    theirs = (_row.channel == way.channel, _row.address == way.address, _row.at > since)
    return int(db.execute(select(func.count()).where(*theirs)).scalar_one())


def forget(conn: Connection, before: datetime) -> None:
    conn.execute(delete(deliveries).where(_row.at < before))


def _send_again(conn: Connection, number: int, channel: str, outcome: MessageOutcome, why: str, now: datetime) -> None:
    # The whole message goes again, so the failures of its other parts are no longer news.
    others = (_row.letter == number, _row.channel == channel, _row.state == "accepted")
    conn.execute(update(deliveries).where(*others).values(state="superseded"))

    earlier = conn.scalar(select(outbox.c.result).where(outbox.c.id == number).with_for_update()) or {}
    setbacks = {name: earlier.get(name, []) for name in ("bounced_on", "failed_on")}
    is_first_bounce = outcome == "bounced" and channel not in setbacks["bounced_on"]
    if outcome == "held":
        setbacks["held_on"] = [channel]
    else:
        setbacks["bounced_on" if is_first_bounce else "failed_on"].append(channel)
    again = {"state": "pending", "due_at": now, "lease": None, "finished_at": None, "result": setbacks | {"why": why}}
    conn.execute(update(outbox).where(outbox.c.id == number, outbox.c.state != "erased").values(again))
