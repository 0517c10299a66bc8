"""Choosing whom to invite, and writing their invites out."""

from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import select

from bot.core.unit_of_work import UnitOfWork
from bot.features.staff import staffing
from bot.features.staff.invites.links import Chats
from bot.spreadsheets import writing
from config.errors import UserError
from config.replies import say
from graphs.catalogue.groups import members_among
from ledger.people import Person
from ledger.store.accounting.standings import Scope
from ledger.store.database import Reader
from ledger.store.identity import people
from ledger.store.identity.accounts import INVITE_LIFETIME
from ledger.store.schema.people import accounts
from ledger.store.schema.people import people as everybody

MOST_SLIPS = 2000
QR_MODULE_PX = 8


class Invite(NamedTuple):
    person: Person
    code: str


class Batch(NamedTuple):
    invites: list[Invite]
    good_until: date  # the last whole day


def choose(db: Reader, scope: Scope, group: str | None, *, staff: bool, again: bool) -> list[Person]:
    """In the order in which an officer hands them out. Somebody who is frozen is invited only by name."""
    one = everybody.c
    conditions = [one.standing == "active", one.role != "borrower" if staff else one.role == "borrower"]
    conditions += [
        column == value for column, value in ((one.branch, scope.branch), (one.officer, scope.officer)) if value
    ]
    if not again:
        conditions.append(one.id.not_in(select(accounts.c.person)))
    chosen = people.where(db, *conditions)
    if group is not None:
        chosen = members_among(chosen, group)
    if not chosen:
        raise UserError("Nobody fits that choice." + ("" if again else " Add --again for people who have joined."))
    return sorted(
        chosen, key=lambda person: (person.branch, person.officer or "", person.group_name or "", person.name)
    )


def invite_all(uow: UnitOfWork, chosen: Sequence[Person]) -> Batch:
    invites = [Invite(person, staffing.invite(uow, person)) for person in chosen]
    return Batch(invites, chosen[0].day_of(uow.now + INVITE_LIFETIME - timedelta(days=1)))


def check_output(path: Path, chats: Chats, count: int) -> None:
    if path.suffix.lower() not in (".csv", ".xlsx", ".html"):
        raise UserError(f"{path.name} must end in .csv or .xlsx for links, or in .html for QR codes to print.")
    if path.suffix.lower() != ".html":
        return
    if not chats:
        raise UserError("A QR code needs a chat to lead to. Set invites.telegram_bot or invites.whatsapp_number.")
    check_slips(count)


def check_slips(count: int) -> None:
    if count > MOST_SLIPS:
        raise UserError(f"One file holds {MOST_SLIPS:,} slips, not {count:,}. Choose a --branch, --officer or --group.")


def save(path: Path, batch: Batch, chats: Chats, lender: str) -> None:
    if path.suffix.lower() == ".html":
        with writing.replacing(path) as draft:
            draft.write_text(as_slips(batch, chats, lender), encoding="utf-8")
        return
    headings = ("id", "name", "phone", "branch", "officer", "group", "good_until", "code")
    rows = []
    for one, code in batch.invites:
        whose = (one.id, one.name, one.phone, one.branch, one.officer, one.group_name)
        rows.append((*whose, batch.good_until, code, *chats.links(code).values()))
    writing.save(path, (*headings, *(app.lower() for app in chats.links(""))), rows)


def in_words(batch: Batch, chats: Chats) -> str:
    lines = ["  ".join([str(person), code, *chats.links(code).values()]) for person, code in batch.invites]
    return "\n".join([f"To send to the bot as /start CODE, until {batch.good_until}:", *lines])


def as_slips(batch: Batch, chats: Chats, lender: str) -> str:
    """One page with everything in it, each slip in its owner's language."""
    import jinja2
    import segno

    phrase = "invites.slip" if chats else "invites.slip_without_qr"
    slips = [
        {
            "person": person,
            "words": say(phrase, code=code, day=batch.good_until).render(person.language),
            "codes": {
                app: segno.make_qr(link, error="m").png_data_uri(scale=QR_MODULE_PX)
                for app, link in chats.links(code).items()
            },
        }
        for person, code in batch.invites
    ]
    page = jinja2.Template(Path(__file__).with_name("slips.html").read_text("utf-8"), autoescape=True)
    return str(page.render(slips=slips, lender=lender))
