"""Giving and ending access."""

import re
from typing import NamedTuple

from bot.core.unit_of_work import UnitOfWork
from bot.features.claims import service as claims
from bot.features.payments.outgoing import payout_states
from bot.gateways.base import Status
from config.countries import COUNTRIES
from config.errors import UserError
from config.replies import say
from graphs.catalogue.groups import members_among
from ledger.people import Person, Role, Standing
from ledger.store import proposals
from ledger.store.accounting import cash
from ledger.store.gateways import dispatches, payments
from ledger.store.identity import accounts, credentials, people
from ledger.store.lending import disbursements, follow_ups, loans, rounds
from ledger.store.schema import book

LONGEST_NAME = 64
_NAME = re.compile(rf"[^\x00-\x1f\x7f-\x9f:]{{1,{LONGEST_NAME}}}")


class Ended(NamedTuple):
    cards: int
    payouts: int


def add_staff(uow: UnitOfWork, name: str, role: Role, branch: str, country: str | None, can_pay: bool) -> Person:
    """Adding somebody again changes their role, branch and rights, and brings back one who was removed."""
    if not _NAME.fullmatch(name := name.strip()):
        raise UserError(f"A name has 1 to {LONGEST_NAME} characters, with no colon and no control character.")
    branch, country = _branch(uow, branch, country)
    known = people.find(uow.conn, name)
    if known and not known.is_staff:
        raise UserError(f"{name} is a borrower's id. Choose another name.")
    if known:
        if known.country_code != country and (held := cash.held_by(uow.conn, known)):
            raise UserError(f"{known} holds {held}, which must be handed in before they move to another country.")
        if known.branch != branch and role != "admin":
            _pass_to_supervisors(uow, known)
        standing = "active" if known.standing == "removed" else known.standing
        people.change(uow.conn, known, role=role, branch=branch, can_pay=can_pay, standing=standing)
    else:
        people.add(uow.conn, [Person(name, name, role, branch, country, can_pay=can_pay)])
    uow.trail.record("staff_added", person=name, role=role, branch=branch, can_pay=can_pay)
    return people.get(uow.conn, name)


def described(person: Person) -> str:
    return f"{person} is {person.role} in {person.branch}, and {'may' if person.can_pay else 'may not'} pay."


def end_access(uow: UnitOfWork, person: Person, standing: Standing) -> Ended:
    """Their accounts, invites, keys and sessions stop working, and what they had open or unsent is void."""
    people.lock(uow.conn, [person.id])
    people.change(uow.conn, person, standing=standing)
    accounts.unlink_all(uow.conn, person.id)
    credentials.revoke_all(uow.conn, person.id)
    voided = proposals.open_of(uow.conn, person.id, uow.now)
    for proposal in voided:
        uow.decide(proposal, "voided")
    _pass_to_supervisors(uow, person)
    uow.trail.record(f"{'staff' if person.is_staff else 'borrower'}_{standing}", person=person.id)
    return Ended(len(voided), _stop_payouts(uow, person))


def _pass_to_supervisors(uow: UnitOfWork, person: Person) -> None:
    claims.take_from(uow, person)
    proposals.pass_to_supervisors(uow.conn, person.id)


def _stop_payouts(uow: UnitOfWork, person: Person) -> int:
    """Now, since one that waits for a gateway would otherwise go out once they are restored."""
    sending = payments.where(uow.conn, book.payments.c.sender == person.id, book.payments.c.state == "sending")
    sending += [one for one in disbursements.under_way(uow.conn, person.id) if one.state == "sending"]
    unsent = [one for one in sending if dispatches.get(uow.conn, one.id).called_at is None]
    for payment in unsent:
        payout_states.settle(
            uow, payment, Status("failed", reason=say("freeze.payout_stopped").render(person.language))
        )
    return len(unsent)


def transfer(uow: UnitOfWork, old: Person, new: Person, group: str | None) -> list[Person]:
    """Promises go with their borrowers. Cash stays on the account of whoever took it."""
    if not (old.is_staff and new.is_staff) or old.id == new.id:
        raise UserError("Name two different staff members.")
    if not new.is_active:
        raise UserError(f"{new} has no access. Give them a new invite, or choose somebody else.")
    theirs = rounds.borrowers_of(uow.conn, old.id)
    moving = theirs if group is None else members_among(theirs, group)
    if not moving:
        groups = ", ".join(sorted({one.group_name for one in theirs if one.group_name})) or "none"
        raise UserError(f"{old} looks after nobody" + (f" in a group {group!r} (groups: {groups})." if group else "."))
    if stranger := next((one for one in moving if not new.works_in(one.branch)), None):
        raise UserError(f"{new} works in {new.branch}, and {stranger} is in {stranger.branch}.")
    uow.tell(new, say("transfer.to_officer", count=len(moving), old=old))
    for borrower in moving:
        people.change(uow.conn, borrower, officer=new.id)
        follow_ups.pass_memos(uow.conn, borrower.id, old.id, new.id)
        claims.pass_on(uow, borrower, new)
        uow.trail.record("transfer", borrower=borrower.id, old=old.id, new=new.id)
        if any(loan.latest().status == "open" for loan in loans.current(uow.conn, borrower.id)):
            uow.tell(borrower, say("transfer.to_borrower", old=old, new=new))
    return moving


def invite(uow: UnitOfWork, person: Person) -> str:
    if person.standing == "removed":
        raise UserError(f"{person} was removed. Add them again first, with `hesabu staff add`.")
    uow.trail.record("invite", person=person.id)
    return accounts.invite(uow.conn, person.id, uow.now)


def _branch(uow: UnitOfWork, name: str, country: str | None) -> tuple[str, str]:
    branches = people.countries_of_branches(uow.conn)
    for known, its_country in branches.items():
        if known.casefold() == name.strip().casefold():
            return known, its_country
    if country is None or country.upper() not in COUNTRIES:
        listed = ", ".join(branches) or "none yet"
        raise UserError(
            f"There is no branch {name!r} (branches: {listed}). To open it, add --country {' or '.join(COUNTRIES)}."
        )
    if not _NAME.fullmatch(name.strip()):
        raise UserError(f"A branch's name has 1 to {LONGEST_NAME} characters, with no colon and no control character.")
    people.add_branch(uow.conn, name.strip(), country.upper())
    return name.strip(), country.upper()
