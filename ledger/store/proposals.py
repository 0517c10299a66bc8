"""Cards, questions, approvals, requests and offers."""

from datetime import datetime

from sqlalchemy import ColumnElement, Connection, and_, bindparam, delete, insert, or_, select, update

from ledger.people import Person
from ledger.proposals import Proposal, State
from ledger.store.database import Conflict, Reader, Rows
from ledger.store.schema.conversation import proposals

_COLUMNS = {column.name for column in proposals.c} & Proposal.model_fields.keys()
_ALL = select(proposals).order_by(proposals.c.id)
_BY_TOKEN = _ALL.where(proposals.c.token == bindparam("token"))
_OPEN_OF_OWNER = _ALL.where(
    proposals.c.owner == bindparam("owner"),
    proposals.c.state == "open",
    or_(*(proposals.c.kind == kind for kind in ("card", "question", "approval"))),
)
_ADD = insert(proposals)
_DECIDE = update(proposals).where(proposals.c.token == bindparam("decided"), proposals.c.state == "open")


def add(conn: Connection, proposal: Proposal) -> None:
    conn.execute(_ADD, {name: getattr(proposal, name) for name in _COLUMNS} | {"body": _body(proposal)})


def amend(conn: Connection, request: Proposal, **fields: object) -> Proposal:
    """Change who hears of an open request. The caller holds its owner's lock."""
    if find(conn, request.token) != request:
        raise Conflict("the request has changed")
    amended = request.model_copy(update=fields)
    conn.execute(update(proposals).where(proposals.c.token == request.token).values(body=_body(amended)))
    return amended


def find(db: Reader, token: str) -> Proposal | None:
    return next(iter(_read(db.execute(_BY_TOKEN, {"token": token}))), None)


def open_where(db: Reader, *conditions: ColumnElement[bool], limit: int | None = None) -> list[Proposal]:
    """Oldest first."""
    return _read(db.execute(_ALL.where(proposals.c.state == "open", *conditions).limit(limit)))


def open_of(db: Reader, owner: str, now: datetime) -> list[Proposal]:
    """A person's own cards, questions and approvals, oldest first."""
    # Given the expiry too, SQLite would search by that, through everybody's Undo buttons.
    return [item for item in _read(db.execute(_OPEN_OF_OWNER, {"owner": owner})) if not item.has_expired(now)]


def waiting_for(
    db: Reader, person: Person, now: datetime, limit: int | None = None, after: Proposal | None = None
) -> list[Proposal]:
    """What others have put to this person, oldest first."""
    theirs = proposals.c.decider == person.id
    if person.supervises:
        in_reach = proposals.c.branch.is_not(None) if person.role == "admin" else proposals.c.branch == person.branch
        theirs = or_(theirs, and_(proposals.c.decider.is_(None), in_reach))
    if after:
        its_place = select(proposals.c.id).where(proposals.c.token == after.token).correlate(None)
        theirs = and_(theirs, proposals.c.id > its_place.scalar_subquery())
    found = open_where(db, proposals.c.kind.in_(("approval", "request")), theirs, limit=limit)
    taken_up = awaiting_approval(db, now) if found else ()
    return [
        one for one in found if one.may_be_decided_by(person) and not (one.has_expired(now) or one.token in taken_up)
    ]


def awaiting_approval(db: Reader, now: datetime) -> set[str]:
    """The tokens of requests that somebody has accepted, and that stay open until a supervisor agrees."""
    approvals = open_where(db, proposals.c.kind == "approval", proposals.c.body["request"].as_string().is_not(None))
    return {str(approval.request) for approval in approvals if not approval.has_expired(now)}


def expired(db: Reader, now: datetime, limit: int) -> list[Proposal]:
    return open_where(db, proposals.c.expires_at <= now, proposals.c.kind != "offer", limit=limit)


def drop_expired_offers(conn: Connection, now: datetime) -> None:
    """Every receipt has one, and one that was never tapped is no part of the record."""
    conn.execute(
        delete(proposals).where(proposals.c.state == "open", proposals.c.expires_at <= now, proposals.c.kind == "offer")
    )


def pass_to_supervisors(conn: Connection, decider: str) -> None:
    """What was put to somebody who has gone must not wait for ever."""
    theirs = (proposals.c.state == "open", proposals.c.kind == "request", proposals.c.decider == decider)
    conn.execute(update(proposals).where(*theirs).values(decider=None))


def decide(conn: Connection, proposal: Proposal, state: State, by: str, now: datetime) -> None:
    """The one way that a proposal leaves the open state, and it does so once."""
    decision = {"decided": proposal.token, "state": state, "decided_by": by, "decided_at": now}
    if not conn.execute(_DECIDE, decision).rowcount:
        raise Conflict(f"the {proposal.kind} has been decided already")


def _body(proposal: Proposal) -> dict[str, object]:
    return proposal.model_dump(mode="json", exclude=_COLUMNS, exclude_defaults=True)


def _read(rows: Rows) -> list[Proposal]:
    return [Proposal.model_validate({name: row[name] for name in _COLUMNS} | row["body"]) for row in rows.mappings()]
