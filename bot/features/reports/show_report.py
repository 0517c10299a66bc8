"""Reports in chat: a supervisor gets any of them as a file."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import islice
from typing import Annotated, Literal

from bot.actions.command import CommandAction, only_supervisors_see_others
from bot.core.unit_of_work import UnitOfWork
from bot.features.reports.headlines import headlines
from bot.features.reports.making import BY_BRANCH_ONLY, OF_A_PERIOD, make_report
from bot.messages import Attachment
from bot.spreadsheets import writing
from config.commands.words import mentions
from config.replies import Phrase, render, say, verbatim
from graphs.catalogue.arguments import Arguments, Branch, Officer, PastPeriod, Variant
from graphs.catalogue.periods import Period
from graphs.catalogue.request import Request
from graphs.context import TurnContext
from graphs.findings import Finding, Refused
from ledger.drafts import Draft
from ledger.people import STAFF
from ledger.store.accounting import reports
from ledger.store.accounting.reports import Risk
from ledger.store.accounting.standings import Scope
from ledger.store.database import Reader

MOST_ROWS = 50_000  # in a file that is sent in chat, which keeps it to a few megabytes

# The first eight fit on the buttons of a question.
Name = Literal[
    "par", "loans", "collections", "aging", "trial_balance", "classification", "savings", "journal",
    "roll_forward", "late_loans", "demand",
]  # fmt: skip
_COMMAND_NAMES = {"par": "par30", "aging": "arrears"}
# WhatsApp takes no text/csv.
_MIME_TYPES = {"xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", "csv": "text/plain"}


class ReportArguments(Arguments):
    report: Annotated[Name, Variant]
    officer: Officer = ""
    branch: Branch = ""
    period: PastPeriod = None
    format: Literal["xlsx", "csv"] = "xlsx"
    # These are made before the transaction.
    text: str = ""
    file: str = ""  # an `Attachment`, as JSON

    @property
    def name(self) -> str:
        """As `hesabu report` has it."""
        return _COMMAND_NAMES.get(self.report, self.report.replace("_", "-"))


def report_is_theirs(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """An officer gets their own PAR, and no file."""
    if draft.details.get("report") != "par" and not ctx.sender.supervises:
        yield Refused(say("report.needs_supervisor"))


def report_has_officers(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    asked = ReportArguments.of(draft)
    if asked.officer and asked.name in BY_BRANCH_ONLY:
        yield Refused(say("report.by_branch_only"))


class ShowReport(CommandAction):
    type = "show_report"
    description = "A report on the book as a file, such as the portfolio at risk or the trial balance"
    arguments = ReportArguments
    roles = STAFF
    is_harmless = True
    checks = (only_supervisors_see_others, report_is_theirs)
    rules = (report_has_officers,)

    def drafts_for(self, request: Request) -> Sequence[Draft]:
        (draft,) = super().drafts_for(request)
        if mentions("report.demand", request.text):
            draft = draft.with_details(report="demand")
        return [draft.with_details(format="csv") if "csv" in request.text.casefold() else draft]

    def label(self, variant: str = "") -> Phrase:
        return say(f"ask.report_{variant}") if variant else super().label()

    def prepare(self, draft: Draft, ctx: TurnContext) -> Draft:
        """It reads every loan, which is too long to hold the book for."""
        asked, sender = ReportArguments.of(draft), ctx.sender
        period, scope = _period(asked, ctx), _scope(asked, ctx)
        lines = list(_at_risk(ctx.db, scope, period.last)) if asked.report == "par" else []
        if sender.supervises:
            file, figures = self._file(asked, scope, period, ctx)
            values = {"report": self.label(asked.report), "period": period.phrase}
            whose = ", ".join(filter(None, (scope.branch, scope.officer))) or say("report.all_branches")
            lines.append(say("report.sent", **values, whose=whose) if file else say("report.too_long", most=MOST_ROWS))
            lines += figures
            draft = draft.with_details(file=file.model_dump_json()) if file else draft
        return draft.with_details(text=render(lines, sender.language))

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        asked = ReportArguments.of(draft)
        file = Attachment.model_validate_json(asked.file) if asked.file else None
        uow.tell(ctx.sender, verbatim(asked.text), file=file)
        if file:
            uow.trail.record("report", file=file.name)

    def _file(
        self, asked: ReportArguments, scope: Scope, period: Period, ctx: TurnContext
    ) -> tuple[Attachment | None, list[Phrase]]:
        """With its main figures. None if it is too long."""
        since = period.first if asked.name in OF_A_PERIOD else None
        with self.app.db.snapshot() as book:
            made = make_report(
                book, ctx.settings, ctx.now, asked.name,
                as_of=period.last, since=since, branch=scope.branch, officer=scope.officer,
            )  # fmt: skip
            rows = list(islice(made.rows, MOST_ROWS + 1))
        if len(rows) > MOST_ROWS:
            return None, []
        name = "_".join(map(str, filter(None, (asked.name, since, period.last))))
        content = writing.as_bytes(made.headings, rows, asked.format)
        file = Attachment(name=f"{name}.{asked.format}", mime_type=_MIME_TYPES[asked.format], content=content)
        return file, list(headlines(asked.name, made, rows))


def _period(asked: ReportArguments, ctx: TurnContext) -> Period:
    """This month so far, unless another is named. A report of one day is of the period's last."""
    today = ctx.sender.day_of(ctx.now)
    first, last = asked.period or (today.replace(day=1), today)
    last = min(last, today)
    return Period(min(first, last) if asked.name in OF_A_PERIOD else last, last)


def _scope(asked: ReportArguments, ctx: TurnContext) -> Scope:
    """An admin's file covers every branch. The PAR's lines are of one."""
    sender = ctx.sender
    usual = None if sender.role == "admin" and asked.report != "par" else sender.branch
    return Scope(asked.branch or usual, (asked.officer or None) if sender.supervises else sender.id)


def _at_risk(db: Reader, scope: Scope, day: date) -> Iterator[Phrase]:
    risks = reports.par30(db, scope, day)
    yield say("lists.par" if risks else "lists.no_loans", day=day)
    for risk in [*risks, *([Risk.together(risks, risks[0].branch, "")] if len(risks) > 1 else [])]:
        values = risk._asdict() | {"who": risk.officer or risk.branch, "percent": risk.percent}
        yield say("lists.par_line", **values)


ACTIONS = (ShowReport,)
