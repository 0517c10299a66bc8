"""Which part of the book is a person's: their own loans, their branch, or all of it."""

from fastapi import HTTPException
from sqlalchemy import ColumnElement, false, true

from ledger.people import Person
from ledger.store.database import Reader
from ledger.store.identity import people
from ledger.store.schema.book import loans, payments

LARGEST_NUMBER = 2**53  # of a row; both databases, and JavaScript, hold it exactly


def loans_in_reach(person: Person) -> ColumnElement[bool]:
    if not person.is_staff:
        return loans.c.borrower == person.id
    return true() if person.role == "admin" else loans.c.branch == person.branch


def payments_in_reach(person: Person) -> ColumnElement[bool]:
    if not person.is_staff:
        return false()
    return true() if person.role == "admin" else payments.c.branch == person.branch


def borrower_in_reach(db: Reader, person: Person, borrower_id: str) -> Person:
    """One who is out of reach gets the same answer as one who does not exist."""
    borrower = people.find(db, borrower_id)
    if borrower is None or borrower.is_staff or not person.may_see(borrower):
        raise HTTPException(404, "There is no such borrower among yours.")
    return borrower
