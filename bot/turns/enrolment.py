"""Linking a chat account to a person: by an invite code, or by a borrower's own phone number."""

import re

from bot.core.unit_of_work import UnitOfWork
from bot.features.support.general import help_for
from bot.messages import Incoming, OutgoingMessage
from config.replies import DEFAULT_LANGUAGE, render, say
from ledger.people import Person
from ledger.store.identity import accounts, identities, people
from ledger.store.messaging import inbox, outbox

_INVITE = re.compile(r"\s*(?:/?start\s+)?([a-z2-9]{12})\s*", re.IGNORECASE)


def has_invite(incoming: Incoming) -> bool:
    """From somebody who is enrolled, a twelve-letter word is an invite only after /start."""
    is_a_start = incoming.text.lstrip().lower().startswith("/start")
    return incoming.account is not None and is_a_start and not asks_something(incoming)


def asks_something(incoming: Incoming) -> bool:
    has_words = incoming.text and not _INVITE.fullmatch(incoming.text)
    return bool(incoming.media or incoming.button or has_words)


def enrol(uow: UnitOfWork, incoming: Incoming, lane: str) -> Person | None:
    account = incoming.account
    person = _invited(uow, incoming) or _known_by_phone(uow, incoming)
    if account is None or person is None:
        return None
    accounts.link(uow.conn, account, person.id, uow.now)
    inbox.move_lane(uow.conn, lane, person.id)
    outbox.unpark(uow.conn, person.id, uow.now)
    uow.trail.record("enrolment", person=person.id, channel=account.channel)
    return person


def welcome(person: Person, incoming: Incoming) -> OutgoingMessage:
    text = render([say("common.welcome", name=person.name), *help_for(person.role)], person.language)
    return OutgoingMessage(to=person.id, text=text, via=incoming.account, menu_for=person.role)


def reply_to_stranger(incoming: Incoming) -> OutgoingMessage:
    """The same words whatever was tried, so that a stranger learns nothing."""
    text = say("common.stranger").render(DEFAULT_LANGUAGE)
    return OutgoingMessage(to=None, text=text, via=incoming.account, asks_for_contact=incoming.own_phone is None)


def _invited(uow: UnitOfWork, incoming: Incoming) -> Person | None:
    typed = _INVITE.fullmatch(incoming.text)
    invited = typed and incoming.account and accounts.redeem(uow.conn, typed[1], uow.now)
    if not invited:
        return None
    person = people.get(uow.conn, invited)
    if person.standing == "frozen":
        people.change(uow.conn, person, standing="active")
    return person


def _known_by_phone(uow: UnitOfWork, incoming: Incoming) -> Person | None:
    """A phone that two borrowers share, or that may have changed hands, says nothing. That takes an invite."""
    account = incoming.account
    if account is None or incoming.own_phone is None:
        return None
    if accounts.owner(uow.conn, account) or identities.of(uow.conn, account).changed_at:
        return None
    found = people.borrowers_with_phone(uow.conn, incoming.own_phone)
    return found[0] if len(found) == 1 else None
