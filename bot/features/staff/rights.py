"""Whose access a person may change from the console. Whoever runs a command on the server may change anybody's."""

from config.errors import UserError
from ledger.people import Person


def may_manage(by: Person, person: Person) -> bool:
    """An invite opens the person's account, so a supervisor gives none to a peer. Nobody changes their own rights."""
    is_below = by.role == "admin" or (by.supervises and by.works_in(person.branch) and not person.supervises)
    return is_below and by.id != person.id


def may_freeze(by: Person, person: Person) -> bool:
    """A stolen phone cannot wait for an admin, so a supervisor may freeze a peer."""
    is_in_reach = by.supervises and by.may_see(person) and (by.role == "admin" or person.role != "admin")
    return is_in_reach and by.id != person.id


def check_manages(by: Person, person: Person) -> None:
    if by.id == person.id:
        raise UserError("Nobody changes their own access. Ask an admin.")
    if not may_manage(by, person):
        raise UserError(f"Only an admin can do that for {person.id}.")
