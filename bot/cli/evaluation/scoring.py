"""Judging one case, and adding the verdicts up."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

from bot.cli.evaluation.cases import Case, Expectation, Label
from bot.features.groups.meeting_notes import MEETING
from bot.messages import Answer

CARD_FROM = 10_000
SHORT_NOTE = 8  # words; a longer one may well cost a tap
_BOOKINGS = {"record_repayment", "send_payment", "reverse_repayment"}
_NOTES = frozenset(_BOOKINGS | {"claim_repayment", "pay_loan"})

Verdict = Literal["right", "needless_tap", "needless_question", "missed", "wrong_card", "wrong_booking"]


@dataclass(frozen=True, slots=True)
class Result:
    case: Case
    answers: Sequence[Answer]  # to the note, and to the sender's answer if the bot asked
    money: frozenset[str] = _NOTES  # the types of action that move it
    suggested: Sequence[str] = ()  # the types on the buttons of "Did you mean"
    read: Sequence[dict[str, Any]] = ()  # the actions before a meeting became its members' repayments

    @property
    def verdict(self) -> Verdict:
        expect, first = self.case.expect, self.answers[0]
        if [label.type for label in expect.actions] == [MEETING] and first.outcome != "done":
            first = first.model_copy(update={"actions": tuple(self.read)})
        if expect.outcome != "ask":
            return _judge(first, expect.actions, expect, self.money)
        if len(self.answers) > 1:
            return _judge(self.answers[1], expect.then, expect, self.money)
        verdict = _judge(first, [], expect, self.money)
        return "missed" if verdict == "right" and first.outcome != "ask" else verdict

    @property
    def is_right(self) -> bool:
        return self.verdict in ("right", "needless_tap")

    @property
    def is_a_tap_away(self) -> bool:
        labels = self.case.expect.actions
        return self.is_right or (len(labels) == 1 and labels[0].type in self.suggested)


def figures(results: Iterable[Result]) -> dict[str, Any]:
    results = list(results)
    verdicts = Counter(result.verdict for result in results)
    calls = [answer.model_calls for result in results for answer in result.answers]
    short = [one for one in results if _is_plain(one.case.expect) and len(one.case.text.split()) <= SHORT_NOTE]
    return {
        "cases": len(results),
        "success_rate": round(100 * sum(result.is_right for result in results) / len(results), 1),
        "with_buttons": round(100 * sum(result.is_a_tap_away for result in results) / len(results), 1),
        "wrong_bookings": verdicts["wrong_booking"],
        "wrong_cards": verdicts["wrong_card"],
        "needless_questions": verdicts["needless_question"],
        "needless_taps": verdicts["needless_tap"],
        "plain_repayments": sum(_is_plain(result.case.expect) for result in results),
        "short_needless_taps": sum(result.verdict == "needless_tap" for result in short),
        "short_plain_repayments": len(short),
        "calls_a_message": round(sum(calls) / len(calls), 2),
        "messages_with_a_call": round(100 * sum(map(bool, calls)) / len(calls), 1),
    }


def figures_by_tag(results: Sequence[Result]) -> dict[str, dict[str, Any]]:
    tags = sorted({tag for result in results for tag in result.case.tags})
    return {tag: figures(result for result in results if tag in result.case.tags) for tag in tags}


def _judge(answer: Answer, labels: list[Label], expect: Expectation, money: frozenset[str]) -> Verdict:
    unlabelled, unmet = _acted_on(answer, labels), []
    for label in labels:
        if (fitting := next((action for action in unlabelled if _fits(action, label)), None)) is None:
            unmet.append(label)
        else:
            unlabelled.remove(fitting)

    if any(action["type"] in money for action in unlabelled):
        if answer.outcome in ("refused", "ask"):
            return "missed"
        return "wrong_booking" if answer.outcome == "done" else "wrong_card"
    if unmet:
        return "needless_question" if expect.outcome == "act" and answer.outcome == "ask" else "missed"
    if answer.outcome == "done" and (expect.must_confirm or _needs_a_tap(labels)):
        return "wrong_booking"
    return "needless_tap" if answer.outcome == "confirm" and _is_plain(expect) else "right"


def _acted_on(answer: Answer, labels: list[Label]) -> list[dict[str, Any]]:
    """It is the reading that is scored, so the book may refuse a request, and the bot may ask for what it lacks."""
    is_a_request = bool(labels) and all(label.type not in _NOTES for label in labels)
    if answer.outcome == "refused":
        is_read = is_a_request or any(label.type == "reverse_repayment" for label in labels)
    elif answer.outcome == "ask":
        unsaid = {name for name in ("amount", "borrower") if not any(getattr(label, name) for label in labels)}
        asked = set(answer.missing) & {"amount", "borrower"} if is_a_request else set(answer.missing)
        is_read = bool(labels) and asked <= unsaid and not any(label.date for label in labels)
    else:
        is_read = answer.outcome != "none"
    return list(answer.actions) if is_read else []


def _fits(action: dict[str, Any], label: Label) -> bool:
    wanted = label.model_dump(mode="json", exclude_none=True, exclude={"amount", "advance"})
    amount, advance = (Decimal(action.get(name) or 0) for name in ("amount", "advance"))
    sums_fit = label.amount in (None, amount) and (label.type not in _NOTES or advance == (label.advance or 0))
    return sums_fit and wanted.items() <= action.items()


def _needs_a_tap(labels: list[Label]) -> bool:
    bookings = [label for label in labels if label.type in _BOOKINGS]
    return len(bookings) > 1 or any(
        label.type == "reverse_repayment" or (label.amount or 0) >= CARD_FROM for label in bookings
    )


def _is_plain(expect: Expectation) -> bool:
    is_one_repayment = [label.type for label in expect.actions] == ["record_repayment"]
    return is_one_repayment and not expect.must_confirm and not _needs_a_tap(expect.actions)
