"""Reports in chat."""

from collections.abc import Iterator
from typing import Annotated, Literal

from bot.actions.command import CommandAction, only_supervisors_see_others
from bot.core.unit_of_work import UnitOfWork
from config.replies import Phrase, render, say, verbatim
from graphs.catalogue.arguments import Arguments, Branch, Officer, PastPeriod, Variant
from graphs.context import TurnContext
from ledger.drafts import Draft
from ledger.money import Money
from ledger.people import STAFF
from ledger.store.accounting import reports
from ledger.store.accounting.reports import Risk
from ledger.store.accounting.standings import Scope


class ReportArguments(Arguments):
    report: Annotated[Literal["par"], Variant] = "par"
    officer: Officer = ""
    branch: Branch = ""
    period: PastPeriod = None
    text: str = ""  # made before the transaction


class ShowReport(CommandAction):
    type = "show_report"
    description = "A report on the book, such as the portfolio at risk"
    arguments = ReportArguments
    roles = STAFF
    is_harmless = True
    checks = (only_supervisors_see_others,)

    def prepare(self, draft: Draft, ctx: TurnContext) -> Draft:
        """It reads every loan, which is too long to hold the book for."""
        return draft.with_details(text=render(_at_risk(ReportArguments.of(draft), ctx), ctx.sender.language))

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        uow.tell(ctx.sender, verbatim(ReportArguments.of(draft).text))


def _at_risk(asked: ReportArguments, ctx: TurnContext) -> Iterator[Phrase]:
    sender, today = ctx.sender, ctx.sender.day_of(ctx.now)
    day = min(asked.period.last, today) if asked.period else today
    scope = Scope(asked.branch or sender.branch, (asked.officer or None) if sender.supervises else sender.id)
    risks = reports.par30(ctx.db, scope, day)
    yield say("lists.par" if risks else "lists.no_loans", day=day)
    for risk in [*risks, *([_together(risks)] if len(risks) > 1 else [])]:
        values = risk._asdict() | {"who": risk.officer or risk.branch, "percent": risk.percent}
        yield say("lists.par_line", **values)


def _together(risks: list[Risk]) -> Risk:
    currency = risks[0].outstanding.currency
    return Risk(
        risks[0].branch,
        "",
        sum(risk.loans for risk in risks),
        Money.total((risk.outstanding for risk in risks), currency),
        sum(risk.loans_at_risk for risk in risks),
        Money.total((risk.at_risk for risk in risks), currency),
    )


ACTIONS = (ShowReport,)
