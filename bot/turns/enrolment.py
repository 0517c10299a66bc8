"""Linking a chat account to a person: by an invite code, or by a borrower's own phone number."""

import re

from bot.actions.housekeeping import help_for
from bot.clerk import Clerk
from bot.messages import Incoming, Letter
from config.replies import DEFAULT_LANGUAGE, render, say
from ledger.people import Person
from ledger.store import accounts, identities, inbox, outbox, people

_INVITE = re.compile(r"\s*(?:/?start\s+)?([a-z2-9]{12})\s*", re.IGNORECASE)


def has_invite(incoming: Incoming) -> bool:
    """From somebody who is enrolled, a twelve-letter word is an invite only after /start."""
    is_a_start = incoming.text.lstrip().lower().startswith("/start")
    return incoming.account is not None and is_a_start and not asks_something(incoming)


def asks_something(incoming: Incoming) -> bool:
    has_words = incoming.text and not _INVITE.fullmatch(incoming.text)
    return bool(incoming.media or incoming.button or has_words)


def enrol(clerk: Clerk, incoming: Incoming, lane: str) -> Person | None:
    account = incoming.account
    person = _invited(clerk, incoming) or _known_by_phone(clerk, incoming)
    if account is None or person is None:
        return None
    accounts.link(clerk.conn, account, person.id, clerk.now)
    inbox.move_lane(clerk.conn, lane, person.id)
    outbox.unpark(clerk.conn, person.id, clerk.now)
    clerk.trail.record("enrolment", person=person.id, channel=account.channel)
    return person


def welcome(person: Person, incoming: Incoming) -> Letter:
    text = render([say("common.welcome", name=person.name), *help_for(person.role)], person.language)
    return Letter(to=person.id, text=text, via=incoming.account, menu_for=person.role)


def turn_away(incoming: Incoming) -> Letter:
    """The same words whatever was tried, so that a stranger learns nothing."""
    text = say("common.stranger").render(DEFAULT_LANGUAGE)
    return Letter(to=None, text=text, via=incoming.account, asks_for_contact=incoming.own_phone is None)


def _invited(clerk: Clerk, incoming: Incoming) -> Person | None:
    typed = _INVITE.fullmatch(incoming.text)
    invited = typed and incoming.account and accounts.redeem(clerk.conn, typed[1], clerk.now)
    if not invited:
        return None
    person = people.get(clerk.conn, invited)
    if person.standing == "frozen":
        people.change(clerk.conn, person, standing="active")
    return person


def _known_by_phone(clerk: Clerk, incoming: Incoming) -> Person | None:
    """A phone that two borrowers share, or that may have changed hands, says nothing. That takes an invite."""
    account = incoming.account
    if account is None or incoming.own_phone is None:
        return None
    if accounts.owner(clerk.conn, account) or identities.of(clerk.conn, account).changed_at:
        return None
    found = people.borrowers_with_phone(clerk.conn, incoming.own_phone)
    return found[0] if len(found) == 1 else None
