"""Giving out and taking back API keys, sign-in links and console sessions."""

import secrets

from bot.core.context import AppContext
from bot.core.unit_of_work import UnitOfWork
from bot.messages import OutgoingMessage
from config.errors import UserError
from ledger.people import Person
from ledger.store.identity import credentials, people
from ledger.store.identity.credentials import Issued, Key

SIGN_IN_PATH = "/console/sign-in"
LINK_MINUTES = int(credentials.LINK_LIFETIME.total_seconds() // 60)


def add_key(uow: UnitOfWork, person: Person, label: str = "") -> Issued:
    _must_be_active(person)
    key = credentials.issue(uow.conn, "key", person.id, uow.now, label)
    uow.trail.record("key_added", person=person.id, key=key.number)
    return key


def revoke_key(uow: UnitOfWork, number: int) -> Key:
    key = next((key for key in credentials.keys(uow.conn) if key.number == number), None)
    if key is None:
        raise UserError(f"There is no key {number}. `hesabu key list` gives their numbers.")
    credentials.revoke(uow.conn, number)
    uow.trail.record("key_revoked", person=key.person, key=number)
    return key


def sign_in_link(uow: UnitOfWork, person: Person, origin: str) -> str:
    """`origin` is where the browser reaches the server, such as http://127.0.0.1:8000."""
    _must_be_active(person)
    if not person.is_staff:
        raise UserError(f"{person} is a borrower, and the console is for staff.")
    link = credentials.issue(uow.conn, "link", person.id, uow.now)
    uow.trail.record("sign_in_link", person=person.id)
    return f"{origin}{SIGN_IN_PATH}/{link.secret}"


def with_sign_in_link(app: AppContext, outgoing: OutgoingMessage) -> OutgoingMessage:
    """The link is made as its message leaves, so that no queue, answer or audit row ever holds it."""
    assert outgoing.to is not None
    with app.unit_of_work(outgoing.to) as uow:
        link = sign_in_link(uow, people.get(uow.conn, outgoing.to), app.settings.web.public_url or "")
    return outgoing.model_copy(update={"text": f"{outgoing.text}\n{link}"})


def sign_in(app: AppContext, link: str, browser: str = "") -> str | None:
    """Spend a link's secret, and give a session's.

    `browser` is a secret that the browser had before. With it, a double tap gets the first tap's session again.
    """
    session = credentials.session_for(link, browser or secrets.token_hex(24))
    if person := credentials.holder(app.db, "link", link, app.clock()):
        with app.unit_of_work(person.id) as uow:
            if credentials.spend(uow.conn, "link", link):
                uow.trail.record("sign_in")
                credentials.issue(uow.conn, "session", person.id, uow.now, secret=session)
    return session if credentials.holder(app.db, "session", session, app.clock()) else None


def holder_of_link(app: AppContext, link: str, browser: str) -> Person | None:
    """Whom it would sign in, without spending it."""
    unspent = credentials.holder(app.db, "link", link, app.clock())
    return unspent or credentials.holder(app.db, "session", credentials.session_for(link, browser), app.clock())


def sign_out(uow: UnitOfWork, session: str) -> None:
    credentials.spend(uow.conn, "session", session)
    uow.trail.record("sign_out")


def _must_be_active(person: Person) -> None:
    if not person.is_active:
        raise UserError(f"{person} is {person.standing}, and can have no key or sign-in link.")
