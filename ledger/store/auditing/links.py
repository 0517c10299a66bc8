"""What ties rows of the audit log to one another: a proposal, a receipt or a payment that they both name."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

from sqlalchemy import and_, or_

from ledger.store.auditing.audit_queries import LOG, Condition, Step, last_rows
from ledger.store.database import Reader

OPENINGS = ("card", "question", "approval", "request")  # the events that show a proposal
PAYMENT_EVENTS = ("payment", "payment_held")
MOST_ROWS = 500

_REPAYMENT_POSTINGS = ("repayment", "reversal", "confirmation")
_DEPOSIT_NUMBER = re.compile(r"D[0-9]+")


class Link(NamedTuple):
    kind: Literal["proposal", "receipt", "payment"]
    key: str
    borrower: str = ""  # of a receipt, so that its rows are found by an index


def links_of(step: Step) -> Iterator[Link]:
    detail = step.detail
    if step.proposal:
        yield Link("proposal", step.proposal)
    if step.event in PAYMENT_EVENTS:
        yield Link("payment", str(detail["payment"]))
    if step.event == "posting" and step.borrower and _is_of_a_receipt(detail["kind"], detail["source"]):
        yield Link("receipt", detail["source"], step.borrower)
    for action in detail.get("actions", ()) if step.event in OPENINGS else ():
        if "receipt" in action and "borrower" in action:
            yield Link("receipt", action["receipt"], action["borrower"])


def rows_with(db: Reader, links: Collection[Link], *conditions: Condition, most: int = MOST_ROWS) -> list[Step]:
    """Oldest first. The search runs from the newest row back, and stops once it has `most`."""
    if not links:
        return []
    found = last_rows(db, most, *conditions, or_(*map(_naming, links)))
    return [step for step in found if any(link in links for link in links_of(step))]


def openings(db: Reader, proposals: Collection[str]) -> dict[str, Step]:
    """The row that showed each of these proposals. An offer has none."""
    return _one_each(db, proposals, LOG.event.in_(OPENINGS))


def decisions(db: Reader, opened: Collection[Step]) -> dict[str, Step]:
    """The row that closed each of these proposals, for those that are closed."""
    later = LOG.seq > min((step.seq for step in opened), default=0)
    return _one_each(db, {str(step.proposal) for step in opened}, LOG.event == "decision", later)


def _is_of_a_receipt(kind: str, source: str) -> bool:
    return kind in _REPAYMENT_POSTINGS or _DEPOSIT_NUMBER.fullmatch(source) is not None


def _one_each(db: Reader, proposals: Collection[str], *conditions: Condition) -> dict[str, Step]:
    links = {Link("proposal", start) for start in proposals}
    return {str(step.proposal): step for step in rows_with(db, links, *conditions, most=len(links))}


def _naming(link: Link) -> Condition:
    match link.kind:
        case "proposal":
            return _has("proposal", link.key)
        case "payment":
            return and_(LOG.event.in_(PAYMENT_EVENTS), _has("payment", int(link.key)))
        case "receipt":
            return and_(LOG.borrower == link.borrower, or_(_has("source", link.key), _has("receipt", link.key)))


def _has(name: str, value: str | int) -> Condition:
    end = "," if isinstance(value, int) else ""
    return LOG.detail.contains(f'"{name}": {json.dumps(value)}{end}', autoescape=True)
