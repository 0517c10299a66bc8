"""The Note page: type a field note, and watch it being read."""

from datetime import date

from fastapi import APIRouter, Response

from bot.messages import LONGEST_MESSAGE
from bot.web.api.turns import Report, ledger_status_of, report_of
from bot.web.console.chat import LastTurn, exchange_of
from bot.web.console.pages import ROOT, day, page
from bot.web.console.sessions import Visit, Visitor
from bot.web.console.timeline import timeline_of
from ledger.money import Money
from ledger.store.identity import people
from ledger.store.lending import loan_list

router = APIRouter(prefix=ROOT)


@router.get("/note")
def note(visit: Visitor, turn: LastTurn = None) -> Response:
    exchange = exchange_of(visit, turn)
    if turn is None or exchange is None:
        return page("note", visit, longest=LONGEST_MESSAGE, exchange=None, examples=_examples(visit))
    chapters = timeline_of(visit.app.db, visit.person, turn)
    return page(
        "note",
        visit,
        longest=LONGEST_MESSAGE,
        exchange=exchange,
        chapters=chapters,
        report=_in_words(visit, report_of(exchange.answer, visit.person)),
        ledger_status=ledger_status_of(exchange.answer),
        corrections=sum(chapter.count("correction") for chapter in chapters),
        model_calls=sum(chapter.count("model_call") for chapter in chapters),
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
    loans = loan_list.most_behind_first(visit.app.db, visit.person.branch, "", 0, 1)
    if not loans:
        return []
    borrower = people.get(visit.app.db, loans[0].borrower)
    return [
        f"{borrower.id} dropped about 5k yesterday, 500 of it for next cycle",
        f"{borrower.name} paid today",
        f"balance {borrower.id}",
    ]
