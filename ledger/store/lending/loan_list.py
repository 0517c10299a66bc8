"""What the console's lists need of the loans: a branch's, those that a search finds, and who changed them."""

import unicodedata
from collections.abc import Collection
from datetime import date
from typing import NamedTuple

import regex
from sqlalchemy import func, select

from ledger.loan import Loan
from ledger.store.database import AnyRow, Reader
from ledger.store.lending import loans as whole_loans
from ledger.store.schema.book import adjustments, loans, repayments
from ledger.store.schema.people import people

FEWEST_PHONE_DIGITS = 6

_MOST_BEHIND_FIRST = (func.coalesce(loans.c.oldest_unpaid_due_on, date.max), loans.c.id)
_UNSPOKEN = regex.compile(r"[\u0300-\u036f\u093c'’‘ʼ`\p{Cf}]")  # accents, the nukta and apostrophes
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")


class Authorship(NamedTuple):
    made_by: str
    reason: str
    reversed_by: str | None


def most_behind_first(db: Reader, branch: str, skip: int, limit: int) -> list[Loan]:
    query = select(loans.c.id).where(loans.c.branch == branch).order_by(*_MOST_BEHIND_FIRST)
    return _in_order(db, list(db.execute(query.offset(skip).limit(limit)).scalars()))


def search(db: Reader, branches: Collection[str], text: str, skip: int, limit: int) -> list[Loan]:
    """Every word must fit, in any order. Whole words come first, and then the loans that are most behind.

    Neither database folds accents without an extension, so the rows are compared here.
    """
    names = (people.c.id, people.c.name, people.c.group_name, people.c.national_id, loans.c.loan_id)
    query = select(loans.c.id.label("number"), people.c.phone, *names).join(people, people.c.id == loans.c.borrower)
    wanted = _words(text)
    rows = db.execute(query.where(loans.c.branch.in_(branches)).order_by(*_MOST_BEHIND_FIRST)) if wanted else ()
    ranked = [(rank, row.number) for row in rows if (rank := _rank(wanted, row))]
    ranked.sort(key=lambda found: -found[0])
    return _in_order(db, [number for _, number in ranked[skip : skip + limit]])


def authors_of_adjustments(db: Reader, borrower: str) -> dict[int, Authorship]:
    columns = (adjustments.c[name] for name in Authorship._fields)
    query = select(adjustments.c.id, *columns).join(loans).where(loans.c.borrower == borrower)
    return {number: Authorship(*rest) for number, *rest in db.execute(query)}


def reversed_among(db: Reader, receipts: Collection[int]) -> set[int]:
    query = select(repayments.c.id).where(repayments.c.id.in_(receipts), repayments.c.reversed_at.is_not(None))
    return set(db.execute(query).scalars())


def _rank(wanted: list[str], row: AnyRow) -> int:
    """2 for whole words, 1 for parts of words, and 0 if something that is wanted is missing."""
    names = [_words(name or "") for name in (row.id, row.name, row.group_name, row.national_id, row.loan_id)]
    whole = {str(row.number), *(word for name in names for word in name)}
    joined = " ".join("".join(name) for name in names)
    digits = "".join(word for word in wanted if word.isdecimal()).lstrip("0")
    if len(digits) >= FEWEST_PHONE_DIGITS and digits in (row.phone or ""):
        whole.update(word for word in wanted if word.isdecimal())
    if whole.issuperset(wanted):
        return 2
    return int(all(word in whole or word in joined for word in wanted))


def _words(text: str) -> list[str]:
    return list(_WORD.findall(_UNSPOKEN.sub("", unicodedata.normalize("NFKD", text.replace("´", "").casefold()))))


def _in_order(db: Reader, numbers: list[int]) -> list[Loan]:
    return sorted(whole_loans.where(db, loans.c.id.in_(numbers)), key=lambda loan: numbers.index(loan.id))
