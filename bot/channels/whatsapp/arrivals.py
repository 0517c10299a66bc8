"""What a webhook changes in the book. All of it is committed before the 200, and a repeat changes nothing."""

from dataclasses import replace
from datetime import datetime

from sqlalchemy import Connection

from bot.channels.whatsapp import errors
from bot.channels.whatsapp.events import CHANNEL, Arrival, IdentityChange, Sender, Status
from bot.core.reception import store
from bot.core.unit_of_work import UnitOfWork
from bot.messages import Incoming
from config.replies import say
from ledger.store.identity import accounts, identities, people
from ledger.store.identity.identities import Identity
from ledger.store.messaging import deliveries, inbox

DELIVERED = ("delivered", "read", "played")  # `read` can come with no `delivered`


def take_message(uow: UnitOfWork, arrival: Arrival) -> Incoming | None:
    """Gives it back if it is new."""
    sender, sent_at = arrival.sender, arrival.incoming.sent_at
    if inbox.find(uow.conn, CHANNEL, arrival.incoming.key):
        return None
    known = _known(uow.conn, sender) or _newcomer(sender)
    if known.changed_at is None or sent_at >= known.changed_at:
        known = _heard_from(uow, known, sender, sent_at)
    elif accounts.owner(uow.conn, known.account):
        # Its writer may not be whoever has enrolled since, so it must not run as theirs.
        uow.trail.record("dropped", channel=CHANNEL, why="written before a change of identity")
        return None
    learnt = {"address": known.address, "own_phone": sender.phone, "quoted": _quoted(uow.conn, arrival, known)}
    incoming = Incoming.model_validate(arrival.incoming.model_dump() | learnt)
    return incoming if store(uow.conn, incoming, uow.now) else None


def take_change(uow: UnitOfWork, change: IdentityChange) -> None:
    for sender in change.senders:
        known = _known(uow.conn, sender) or _newcomer(sender)
        if known.changed_at is None or change.at > known.changed_at:
            _sign_out(uow, known, change.at)


def take_status(uow: UnitOfWork, status: Status) -> None:
    if status.status in DELIVERED:
        deliveries.report(uow.conn, CHANNEL, status.message_id, "delivered", "", uow.now)
    if status.status != "failed":
        return
    outcome = _outcome_of_failure(status.code)
    why = errors.described(status.code, status.why)
    is_news = deliveries.report(uow.conn, CHANNEL, status.message_id, outcome, why, uow.now)
    if is_news and (reader := _known(uow.conn, status.recipient)):
        sent_at = deliveries.sent_at(uow.conn, CHANNEL, status.message_id)
        has_written_since = sent_at and reader.last_wrote_at and reader.last_wrote_at > sent_at
        if not (status.code == errors.WINDOW_CLOSED and has_written_since):
            learn_from(uow, reader, status.code)


def learn_from(uow: UnitOfWork, reader: Identity, code: int | None) -> None:
    """Record what a failed send shows: the 24-hour window has closed, or the reader's identity has changed."""
    if code == errors.WINDOW_CLOSED:
        identities.save(uow.conn, replace(reader, last_wrote_at=None))
    elif code == errors.IDENTITY_CHANGED and reader.key_hash:
        _sign_out(uow, reader, uow.now.replace(microsecond=0))


def _outcome_of_failure(code: int | None) -> deliveries.MessageOutcome:
    if code in errors.ACCOUNT_FAULTS:
        return "held"
    return "bounced" if code in errors.TEMPORARY or code == errors.WINDOW_CLOSED else "failed"


def _quoted(conn: Connection, arrival: Arrival, sender: Identity) -> str | None:
    if arrival.replies_to and (owner := accounts.owner(conn, sender.account)):
        return deliveries.text_sent(conn, CHANNEL, arrival.replies_to, owner.id)
    return None


def _heard_from(uow: UnitOfWork, known: Identity, sender: Sender, at: datetime) -> Identity:
    holders = identities.with_phone(uow.conn, CHANNEL, sender.phone) if sender.phone else []
    earlier_holders = [holder for holder in holders if holder.address != known.address]
    has_another_key = sender.key_hash and known.key_hash and sender.key_hash != known.key_hash
    if has_another_key or earlier_holders:
        known = _sign_out(uow, known, at)
    for holder in earlier_holders:
        # Messages go to a number, and this one is no longer theirs.
        _sign_out(uow, replace(holder, phone=None), at)
    known = replace(known, last_wrote_at=max(at, known.last_wrote_at or at), **sender.model_dump(exclude_none=True))
    identities.save(uow.conn, known)
    return known


def _sign_out(uow: UnitOfWork, known: Identity, at: datetime) -> Identity:
    """Unlink the account until a new invite is sent from it, and tell the supervisors."""
    if owner := accounts.owner(uow.conn, known.account):
        accounts.unlink(uow.conn, known.account)
        uow.trail.record("identity_changed", person=owner.id, channel=CHANNEL)
        for supervisor in people.supervisors(uow.conn, owner.branch, but=[owner.id]):
            uow.tell(supervisor, say("channel.identity_changed", who=owner))
    signed_out = replace(known, key_hash=None, changed_at=at)
    identities.save(uow.conn, signed_out)
    return signed_out


def _known(conn: Connection, sender: Sender) -> Identity | None:
    if sender.user_id and (found := identities.with_user_id(conn, CHANNEL, sender.user_id)):
        return found
    holders = identities.with_phone(conn, CHANNEL, sender.phone) if sender.phone else []
    return next((holder for holder in holders if not (sender.user_id and holder.user_id)), None)


def _newcomer(sender: Sender) -> Identity:
    return Identity(CHANNEL, sender.user_id or sender.phone or "", sender.user_id, sender.phone)
