"""Giving and ending access."""

import re

from bot.clerk import Clerk
from config.countries import COUNTRIES
from config.errors import UserError
from ledger.people import Person, Role, Standing
from ledger.store import accounts, passes, people, proposals

LONGEST_NAME = 64
_NAME = re.compile(rf"[^\x00-\x1f\x7f-\x9f:]{{1,{LONGEST_NAME}}}")


def add_staff(clerk: Clerk, name: str, role: Role, branch: str, country: str | None, can_pay: bool) -> Person:
    """Adding somebody again changes their role, branch and rights, and brings back one who was removed."""
    if not _NAME.fullmatch(name := name.strip()):
        raise UserError(f"A name has 1 to {LONGEST_NAME} characters, with no colon and no control character.")
    branch, country = _branch(clerk, branch, country)
    known = people.find(clerk.conn, name)
    if known and not known.is_staff:
        raise UserError(f"{name} is a borrower's id. Choose another name.")
    if known:
        standing = "active" if known.standing == "removed" else known.standing
        people.change(clerk.conn, known, role=role, branch=branch, can_pay=can_pay, standing=standing)
    else:
        people.add(clerk.conn, [Person(name, name, role, branch, country, can_pay=can_pay)])
    clerk.trail.record("staff_added", person=name, role=role, branch=branch, can_pay=can_pay)
    return people.get(clerk.conn, name)


def end_access(clerk: Clerk, person: Person, standing: Standing) -> None:
    """Their accounts, invites, keys and sessions stop working, and what they had open is void."""
    people.lock(clerk.conn, [person.id])
    people.change(clerk.conn, person, standing=standing)
    accounts.unlink_all(clerk.conn, person.id)
    passes.revoke_all(clerk.conn, person.id)
    for proposal in proposals.open_of(clerk.conn, person.id, clerk.now):
        clerk.decide(proposal, "voided")
    proposals.pass_to_supervisors(clerk.conn, person.id)
    clerk.trail.record(f"staff_{standing}", person=person.id)


def invite(clerk: Clerk, person: Person) -> str:
    if person.standing == "removed":
        raise UserError(f"{person} was removed. Add them again first, with `hesabu staff add`.")
    clerk.trail.record("invite", person=person.id)
    return accounts.invite(clerk.conn, person.id, clerk.now)


def _branch(clerk: Clerk, name: str, country: str | None) -> tuple[str, str]:
    branches = people.countries_of_branches(clerk.conn)
    for known, its_country in branches.items():
        if known.casefold() == name.strip().casefold():
            return known, its_country
    if country is None or country.upper() not in COUNTRIES:
        listed = ", ".join(branches) or "none yet"
        raise UserError(
            f"There is no branch {name!r} (branches: {listed}). To open it, add --country {' or '.join(COUNTRIES)}."
        )
    people.add_branch(clerk.conn, name.strip(), country.upper())
    return name.strip(), country.upper()
