"""Messages that went wrong, as cases for `hesabu eval`. Each expects what stands in the book today."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from bot.web.console.outcomes import MessageOutcome
from bot.web.console.results import endings_of
from bot.web.console.timeline import TimelineTurn, turns_of
from ledger.store.auditing import audit_queries, links
from ledger.store.auditing.audit_queries import LOG, Step
from ledger.store.database import Reader

MOST_CORRECTIONS = 12  # of one receipt, in a row

Action = dict[str, Any]

_LABELLED = ("type", "borrower", "amount", "advance", "currency", "date", "reference", "method", "target")


def cases_of(db: Reader, outcomes: Sequence[MessageOutcome]) -> Iterator[dict[str, Any]]:
    """A label is only a guess from what the sender did next, and its tags say so. What still waits has none."""
    for outcome in outcomes:
        message = outcome.message
        (ending,) = endings_of(db, [_whole(db, message)])
        if ending.waits_on and ending.waits_on.event != "request":
            continue
        yield {
            "id": f"turn-{message.turn}",
            "as": message.actor,
            "at": str(message.detail["sent_at"]).replace(" ", "T"),
            "tags": [*outcome.went_wrong, "unreviewed"],
            "text": message.text,
            "expect": _expected(db, outcome, _standing(db, ending.turn, MOST_CORRECTIONS)),
        }


def _expected(db: Reader, outcome: MessageOutcome, standing: list[Action]) -> dict[str, Any]:
    actions = [{name: action[name] for name in _LABELLED if name in action} for action in standing]
    missing = _answer(db, outcome.message).get("missing")
    if actions and missing and outcome.answers:
        return {"outcome": "ask", "missing": missing, "answer": outcome.answers[0], "then": actions}
    return {"outcome": "act", "actions": actions} if actions else {"outcome": "none"}


def _standing(db: Reader, turn: TimelineTurn, corrections_left: int) -> list[Action]:
    """The turn's actions. A repayment that was reversed gives way to whatever was booked in its place."""
    answer = _answer(db, turn.first)
    if answer.get("outcome") != "done" or not corrections_left:
        return []
    postings, standing = turn.postings("repayment"), []
    for action in answer["actions"]:
        posting = next((one for one in postings if _is_of(one, action)), None)
        if posting:
            postings.remove(posting)
        reversal = _reversal_of(db, posting) if posting else None
        if reversal is None:
            standing.append(action)
        elif reversal.turn:
            later = _standing(db, _whole(db, reversal), corrections_left - 1)
            standing += _in_place_of(action, later)
    return standing


def _in_place_of(reversed_action: Action, later: list[Action]) -> list[Action]:
    """Where one message corrected several entries, each borrower's correction is their own."""
    booked = [action for action in later if action["type"] == "record_repayment"]
    if sum(action["type"] == "reverse_repayment" for action in later) == 1:
        return booked
    return [action for action in booked if action["borrower"] == reversed_action["borrower"]]


def _is_of(posting: Step, action: Action) -> bool:
    is_theirs = action["type"] == "record_repayment" and action["borrower"] == posting.borrower
    return is_theirs and Decimal(action["amount"]) == Decimal(posting.detail["amount"])


def _reversal_of(db: Reader, posting: Step) -> Step | None:
    rows = links.rows_with(db, set(links.links_of(posting)), LOG.event == "posting")
    return next((row for row in rows if row.detail["kind"] == "reversal"), None)


def _whole(db: Reader, step: Step) -> TimelineTurn:
    return turns_of(audit_queries.of_turns(db, [step.turn or 0]))[0]


def _answer(db: Reader, step: Step) -> dict[str, Any]:
    turn = step.turn or 0
    return next((stored.answer for stored in audit_queries.stored_turns(db, turn, turn).values()), {})
