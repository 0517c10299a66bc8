"""The Staff page, and one staff member's."""

from typing import Annotated, Literal

from fastapi import Form, HTTPException, Request, Response

from bot.features.staff import access, rights, staffing
from bot.web.console.pages import done, page
from bot.web.console.routing import Field, Search, Ticked, console_router
from bot.web.console.sessions import Admin, Submitter, Supervisor, Visit
from config.countries import COUNTRIES
from config.errors import UserError
from ledger.people import Person
from ledger.store.accounting import cash
from ledger.store.identity import accounts, people
from ledger.store.lending import rounds

Role = Annotated[Literal["officer", "supervisor", "admin"], Form()]

router = console_router()


@router.get("/staff")
def staff(visit: Supervisor) -> Response:
    listed = [(one, bool(accounts.reachable(visit.app.db, one.id))) for one in visit.colleagues]
    return page("office/staff", visit, staff=listed, countries=COUNTRIES)


@router.get("/staff/member")
def member(visit: Supervisor, name: Search) -> Response:
    db, person = visit.app.db, _colleague(visit, name)
    borrowers = rounds.borrowers_of(db, person.id)
    return page(
        "office/member",
        visit,
        member=person,
        channels=[account.channel for account in accounts.reachable(db, person.id)],
        borrowers=len(borrowers),
        groups=sorted({one.group_name for one in borrowers if one.group_name}),
        cash=cash.held_by(db, person),
        takers=[one for one in visit.colleagues if one.is_active and one.id != person.id],
        may_manage=rights.may_manage(visit.person, person),
        may_freeze=rights.may_freeze(visit.person, person),
    )


@router.post("/staff/add")
def add(
    visit: Submitter,
    _: Supervisor,
    name: Field,
    role: Role = "officer",
    branch: Field = "",
    new_branch: Field = "",
    country: Field = "",
    can_pay: Ticked = False,
) -> Response:
    by, branch = visit.person, new_branch.strip() or branch or visit.person.branch
    if by.role != "admin" and (role, branch, can_pay) != ("officer", by.branch, False):
        raise UserError(
            "A supervisor adds officers to their own branch. Other roles and the right to pay are an admin's."
        )
    with visit.app.unit_of_work(by.id) as uow:
        if known := people.find(uow.conn, name.strip()):
            if known.standing != "removed" or not known.is_staff:
                raise UserError(f"{name.strip()} is already somebody's name or id. Choose another.")
            rights.check_manages(by, known)
        person = staffing.add_staff(uow, name, role, branch, country or None, can_pay)
    return done(visit, f"{staffing.described(person)} Invite them next.", "staff/member", name=person.id)


@router.post("/staff/change")
def change(visit: Submitter, _: Admin, name: Field, role: Role, branch: Field, can_pay: Ticked = False) -> Response:
    person = _colleague(visit, name)
    rights.check_manages(visit.person, person)
    with visit.app.unit_of_work(visit.person.id) as uow:
        person = staffing.add_staff(uow, person.id, role, branch, None, can_pay)
    return done(visit, staffing.described(person), "staff/member", name=person.id)


@router.post("/staff/transfer")
def transfer(visit: Submitter, _: Supervisor, name: Field, to: Field, group: Field = "") -> Response:
    giver, taker = _colleague(visit, name), _colleague(visit, to)
    with visit.app.unit_of_work(visit.person.id) as uow:
        moved = staffing.transfer(uow, giver, taker, group or None)
    return done(visit, f"Borrowers moved from {giver} to {taker}: {len(moved)}.", "staff/member", name=giver.id)


@router.post("/staff/freeze")
def freeze(visit: Submitter, _: Supervisor, name: Field) -> Response:
    person = _colleague(visit, name)
    if not rights.may_freeze(visit.person, person):
        raise UserError(f"You cannot freeze {person}. Ask an admin.")
    return _end_access(visit, person, "frozen")


@router.post("/staff/remove")
def remove(visit: Submitter, _: Supervisor, name: Field) -> Response:
    person = _colleague(visit, name)
    rights.check_manages(visit.person, person)
    return _end_access(visit, person, "removed")


@router.post("/staff/sign-in-link")
def sign_in_link(request: Request, visit: Submitter, _: Admin, name: Field) -> Response:
    person, origin = _colleague(visit, name), visit.app.settings.web.public_url or str(request.base_url).rstrip("/")
    with visit.app.unit_of_work(visit.person.id) as uow:
        link = access.sign_in_link(uow, person, origin)
    return page("office/sign_in_link", visit, member=person, link=link, minutes=access.LINK_MINUTES)


def _end_access(visit: Visit, person: Person, standing: Literal["frozen", "removed"]) -> Response:
    if person.standing in (standing, "removed"):
        return done(visit, f"{person} is {person.standing} already.", "staff/member", name=person.id)
    with visit.app.unit_of_work(visit.person.id) as uow:
        ended = staffing.end_access(uow, person, standing)
    what = f"{person} is {standing}. Open cards voided: {ended.cards}. Unsent payouts stopped: {ended.payouts}."
    return done(visit, what, "staff/member", name=person.id)


def _colleague(visit: Visit, name: str) -> Person:
    person = people.find(visit.app.db, name)
    if person is None or not person.is_staff or not visit.person.may_see(person):
        raise HTTPException(404, "There is no such staff member among yours.")
    return person
