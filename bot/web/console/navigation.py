"""The console's menu, and the counts beside it."""

from datetime import timedelta
from typing import NamedTuple

from fastapi import Response

from bot.web.console.sessions import Visit, set_cookie
from ledger.people import Person
from ledger.store import proposals
from ledger.store.messaging import notices

MOST_COUNTED = 99
READ_COOKIE = "hesabu_read"
READ_FOR = timedelta(days=365)
PAGES = ("note", "waiting", "requests", "portfolio", "audit")


class OfficePage(NamedTuple):
    path: str
    title: str
    about: str
    is_for_admins: bool = False


_OFFICE = (
    OfficePage("staff", "Staff", "Add, invite, move, freeze and remove staff."),
    OfficePage("invites", "Invites", "Print slips that let borrowers and staff join the bot."),
    OfficePage("imports", "Imports", "Load a loan book, compare a statement with the book, and go live.", True),
    OfficePage("reports", "Reports", "Download any report as CSV or Excel."),
    OfficePage("policies", "Policies", "The documents that the bot answers from, and the questions that they miss."),
    OfficePage("quality", "Quality", "How well the bot reads, by what senders did next."),
    OfficePage("examples", "Examples", "Teach the bot the requests that it did not understand.", True),
    OfficePage("checks", "Checks", "Test the book, each channel and each gateway."),
)


def office_pages(person: Person) -> list[OfficePage]:
    return [one for one in _OFFICE if person.supervises and (person.role == "admin" or not one.is_for_admins)]


def counts(visit: Visit) -> dict[str, int]:
    db, person, now = visit.app.db, visit.person, visit.app.clock()
    own = sum(item.kind != "approval" for item in proposals.open_of(db, person.id, now))
    return {
        "waiting": min(own + len(proposals.waiting_for(db, person, now, MOST_COUNTED)), MOST_COUNTED),
        "requests": len(notices.newest(db, person.id, MOST_COUNTED, after=read_up_to(visit))),
    }


def read_up_to(visit: Visit) -> int:
    """The number of the last notice that this person has read in this browser."""
    number, _, whose = visit.cookies.get(READ_COOKIE, "").partition("-")
    return int(number) if whose == _owner(visit) and number.isascii() and number.isdecimal() and len(number) < 16 else 0


def mark_read(visit: Visit, response: Response, number: int) -> None:
    set_cookie(response, visit.app, READ_COOKIE, f"{number}-{_owner(visit)}", READ_FOR)


def _owner(visit: Visit) -> str:
    return visit.person.id.encode().hex()
