"""Finding the open requests of one topic again."""

from collections.abc import Collection
from datetime import datetime

from ledger.proposals import Proposal
from ledger.store import proposals
from ledger.store.database import Reader
from ledger.store.schema import conversation

_ROW = conversation.proposals.c


def of_owner(db: Reader, owner: str, topics: Collection[str]) -> list[Proposal]:
    return proposals.open_where(db, _ROW.owner == owner, _ROW.kind == "request", _ROW.topic.in_(topics))


def about(db: Reader, subject: str, topics: Collection[str]) -> list[Proposal]:
    return proposals.open_where(db, _ROW.kind == "request", _ROW.subject == subject, _ROW.topic.in_(topics))


def opened_by(db: Reader, moment: datetime, topics: Collection[str]) -> list[Proposal]:
    return proposals.open_where(db, _ROW.kind == "request", _ROW.topic.in_(topics), _ROW.shown_at <= moment)


def put_to(db: Reader, decider: str) -> list[Proposal]:
    return proposals.open_where(db, _ROW.kind == "request", _ROW.decider == decider)


def of_branch(db: Reader, branch: str) -> list[Proposal]:
    """Approvals too, and whoever they are with."""
    return proposals.open_where(db, _ROW.kind.in_(("request", "approval")), _ROW.branch == branch)
