"""Giving out and taking back API keys, sign-in links and console sessions."""

from bot.clerk import Clerk
from bot.messages import Letter
from bot.office import Office
from config.errors import UserError
from ledger.people import Person
from ledger.store import passes, people
from ledger.store.passes import Issued, Key

SIGN_IN_PATH = "/console/sign-in"
LINK_MINUTES = int(passes.LINK_LIFETIME.total_seconds() // 60)


def add_key(clerk: Clerk, person: Person, label: str = "") -> Issued:
    _must_be_active(person)
    key = passes.issue(clerk.conn, "key", person.id, clerk.now, label)
    clerk.trail.record("key_added", person=person.id, key=key.number)
    return key


def revoke_key(clerk: Clerk, number: int) -> Key:
    key = next((key for key in passes.keys(clerk.conn) if key.number == number), None)
    if key is None:
        raise UserError(f"There is no key {number}. `hesabu key list` gives their numbers.")
    passes.revoke(clerk.conn, number)
    clerk.trail.record("key_revoked", person=key.person, key=number)
    return key


def sign_in_link(clerk: Clerk, person: Person, origin: str) -> str:
    """`origin` is where the browser reaches the server, such as http://127.0.0.1:8000."""
    _must_be_active(person)
    if not person.is_staff:
        raise UserError(f"{person} is a borrower, and the console is for staff.")
    link = passes.issue(clerk.conn, "link", person.id, clerk.now)
    clerk.trail.record("sign_in_link", person=person.id)
    return f"{origin}{SIGN_IN_PATH}/{link.secret}"


def with_sign_in_link(office: Office, letter: Letter) -> Letter:
    """The link is made as its letter leaves, so that no queue, answer or audit row ever holds it."""
    assert letter.to is not None
    with office.clerk(letter.to) as clerk:
        link = sign_in_link(clerk, people.get(clerk.conn, letter.to), office.settings.web.public_url or "")
    return letter.model_copy(update={"text": f"{letter.text}\n{link}"})


def sign_in(office: Office, link: str) -> str | None:
    """Spend a link's secret, and give a session's."""
    person = passes.holder(office.db, "link", link, office.clock())
    if person is None:
        return None
    with office.clerk(person.id) as clerk:
        if not passes.spend(clerk.conn, "link", link):
            return None
        clerk.trail.record("sign_in")
        return passes.issue(clerk.conn, "session", person.id, clerk.now).secret


def sign_out(clerk: Clerk, session: str) -> None:
    passes.spend(clerk.conn, "session", session)
    clerk.trail.record("sign_out")


def _must_be_active(person: Person) -> None:
    if not person.is_active:
        raise UserError(f"{person} is {person.standing}, and can have no key or sign-in link.")
