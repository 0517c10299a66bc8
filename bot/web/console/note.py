"""The Note page: type a field note, and watch it being read."""

from datetime import date

from fastapi import Response

from bot.messages import LONGEST_MESSAGE
from bot.web.api.turns import Report, report_of
from bot.web.console import timeline
from bot.web.console.chat import LastTurn, exchange_of
from bot.web.console.pages import day, page
from bot.web.console.results import endings_of, results_of
from bot.web.console.routing import Seen, console_router, nothing_new
from bot.web.console.sessions import Visit, Visitor
from ledger.money import Money
from ledger.store.auditing import audit
from ledger.store.identity import people
from ledger.store.lending import loan_list

router = console_router()


@router.get("/note")
def note(visit: Visitor, turn: LastTurn = None, seen: Seen = None) -> Response:
    db = visit.app.db
    head, _ = audit.head(db)
    if seen == head:
        return nothing_new()
    exchange = exchange_of(visit, turn)
    if turn is None or exchange is None:
        return page("note", visit, longest=LONGEST_MESSAGE, exchange=None, examples=_examples(visit))
    turns = timeline.of_turn(db, visit.person, turn)
    result = next(iter(results_of(db, endings_of(db, [one for one in turns if one.number == turn]))), None)
    return page(
        "note",
        visit,
        longest=LONGEST_MESSAGE,
        exchange=exchange,
        turns=turns,
        report=_in_words(visit, report_of(exchange.answer, visit.person)),
        result=result,
        seen=head if result and result.tone == "waiting" else None,
        corrections=sum(len(one.rows("correction")) for one in turns),
        model_calls=sum(len(one.rows("model_call")) for one in turns),
    )


def _in_words(visit: Visit, report: Report) -> dict[str, object]:
    borrower = people.find(visit.app.db, report.borrower or "")

    def money(figure: str | None) -> object:
        return Money.of(figure, report.currency) if figure and report.currency else figure

    lines = {
        "Borrower": borrower if borrower and visit.person.may_see(borrower) else None,
        "Amount": money(report.amount),
        "Of it, advance": money(report.advance),
        "Paid on": report.date and day(date.fromisoformat(report.date)),
        "Reference": report.reference,
    }
    return {label: value for label, value in lines.items() if value}


def _examples(visit: Visit) -> list[str]:
    """None of them books anything without a further answer or tap, since the borrower is a real one."""
    loans = loan_list.most_behind_first(visit.app.db, visit.person.branch, 0, 1)
    if not loans:
        return []
    borrower = people.get(visit.app.db, loans[0].borrower)
    return [
        f"{borrower.id} dropped about 5k yesterday, 500 of it for next cycle",
        f"{borrower.name} paid today",
        f"balance {borrower.id}",
    ]
