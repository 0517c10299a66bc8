"""The Imports page. A loan book or a statement is tried in a dry run, and only then can it be applied."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import Annotated, Literal

from fastapi import Depends, HTTPException, Request, Response
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from bot.core.context import AppContext
from bot.core.progress import Progress
from bot.features.importing import files, going_live, summary
from bot.features.importing.columns import LOANS, REPAYMENTS
from bot.features.importing.importer import Choices
from bot.features.importing.rates import Rates
from bot.features.importing.repayments import PaidSoFar
from bot.features.payments.incoming import reconcile_summary, statement_columns
from bot.features.payments.incoming.reconcile import reconcile
from bot.features.payments.incoming.reconciliation import BANK
from bot.gateways import GATEWAYS
from bot.spreadsheets import Column, Conventions
from bot.spreadsheets.conventions import DateOrder, DecimalMark
from bot.spreadsheets.dates import YEARS
from bot.spreadsheets.headings import stated_headings
from bot.spreadsheets.limits import MOST_BYTES
from bot.web.console import routing
from bot.web.console.office.jobs import Job, Jobs, Output, Table, TheJobs
from bot.web.console.office.uploads import AdminsUpload, Upload
from bot.web.console.pages import page
from bot.web.console.sessions import Admin, Submitter, Visit
from config.countries import COUNTRIES
from config.errors import UserError
from ledger.store.accounting import milestones

Kind = Literal["loans", "statement"]

router = routing.console_router()


class Options(BaseModel):
    """Each has the name and the meaning of a command's option."""

    model_config = ConfigDict(str_strip_whitespace=True, str_max_length=2000)

    dates: DateOrder | None = None
    decimal: DecimalMark | None = None
    encoding: str | None = None
    sheet: str | None = None
    column: str = ""  # NAME=HEADING, one a line
    as_of: date | None = Field(None, ge=date(YEARS[0], 1, 1), le=date(YEARS[-1], 12, 31))
    rates: Rates | None = None
    paid_so_far: PaidSoFar | None = None
    country: str | None = Field(None, pattern=f"^({'|'.join(COUNTRIES)})$")
    gateway: str | None = None
    currency: Literal["KES", "INR"] | None = None

    @classmethod
    def of(cls, fields: Mapping[str, object]) -> "Options":
        try:
            return cls.model_validate({name: value for name, value in fields.items() if value})
        except ValidationError as error:
            raise UserError("; ".join(f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())) from None

    def conventions(self, *columns: Column) -> Conventions:
        stated = [line.replace('"', "") for line in self.column.splitlines() if line.strip()]
        return Conventions(self.dates, self.decimal, self.encoding, self.sheet, stated_headings(stated, columns))


@dataclass(frozen=True)
class Import:
    kind: Kind
    upload: Upload
    options: Options
    is_dry_run: bool = True
    gateways = (*GATEWAYS, BANK)

    def run(self, app: AppContext, actor: str, progress: Progress) -> Output:
        with app.unit_of_work(actor) as uow:
            self.upload.record(uow, kind=self.kind, dry_run=self.is_dry_run)
        try:
            return (self._load if self.kind == "loans" else self._compare)(app, actor, progress)
        except UserError as error:
            raise UserError(self.upload.without_folders(str(error))) from None

    def _load(self, app: AppContext, actor: str, progress: Progress) -> Output:
        chosen, sheets = self.options, (self.upload.file("loans"), self.upload.file("repayments"))
        conventions = chosen.conventions(*LOANS, *REPAYMENTS)
        choices = Choices(chosen.country, chosen.rates, chosen.as_of, chosen.paid_so_far)
        outcome = files.import_files(
            app, actor, *sheets, conventions, choices, dry_run=self.is_dry_run, progress=progress
        )
        return Output(list(summary.of_import(outcome, is_dry_run=self.is_dry_run)), can_apply=self.is_dry_run)

    def _compare(self, app: AppContext, actor: str, progress: Progress) -> Output:
        chosen = self.options
        result = reconcile(
            app,
            actor,
            self.upload.files[0][1],
            chosen.conventions(*statement_columns.COLUMNS),
            gateway=chosen.gateway,
            currency=chosen.currency,
            dry_run=self.is_dry_run,
            progress=progress,
        )
        tables = [
            Table(reconcile_summary.TITLES[kind], list(views[0]), [list(view.values()) for view in views])
            for kind, views in reconcile_summary.mismatches_by_kind(result).items()
            if views
        ]
        lines = [*result.remarks, *reconcile_summary.totals(result, "Apply it")]
        return Output(lines, tables, reconcile_summary.can_book(result))


@router.get("/imports")
def imports(visit: Admin) -> Response:
    live_since = milestones.day_of(visit.app.db, "went_live")
    return page("office/imports", visit, live_since=live_since, most_bytes=MOST_BYTES, gateways=Import.gateways)


@router.post("/uploads/imports/{kind}")
def upload(visit: Admin, jobs: TheJobs, kind: Kind, upload: AdminsUpload) -> Response:
    return _start(visit, jobs, Import(kind, upload, Options.of(upload.fields)), upload.fields.get("once", ""))


async def _options(request: Request) -> Options:
    return Options.of(await request.form())


@router.post("/imports/{id}/again")
def try_again(
    visit: Submitter,
    _: Admin,
    jobs: TheJobs,
    id: str,
    once: routing.Field,
    options: Annotated[Options, Depends(_options)],
) -> Response:
    """With other options, and without sending the files again."""
    return _start(visit, jobs, replace(_import_of(jobs.get(visit, id)), options=options, is_dry_run=True), once)


@router.post("/imports/{id}/apply")
def apply(visit: Submitter, _: Admin, jobs: TheJobs, id: str) -> Response:
    """With the files and the options that the dry run had."""
    tried = jobs.get(visit, id)
    if tried.section != "imports" or not (tried.output and tried.output.can_apply):
        raise UserError("Only a dry run that found no fault can be applied.")
    if tried.subject is None:
        return jobs.start(visit, _going_live(visit, dry_run=False), id)
    return _start(visit, jobs, replace(_import_of(tried), is_dry_run=False), id)


@router.post("/imports/go-live")
def try_going_live(visit: Submitter, _: Admin, jobs: TheJobs, once: routing.Field) -> Response:
    return jobs.start(visit, _going_live(visit, dry_run=True), once)


def _going_live(visit: Visit, *, dry_run: bool) -> Job:
    def work(_: Progress) -> Output:
        went_live = going_live.take_live(visit.app, visit.person.id, dry_run=dry_run)
        return Output(list(summary.of_going_live(went_live, is_dry_run=dry_run)), can_apply=dry_run)

    return Job("imports", "Dry run of going live" if dry_run else "Going live", work)


def _start(visit: Visit, jobs: Jobs, task: Import, once: str) -> Response:
    title = f"{'Dry run of' if task.is_dry_run else 'Applying'} {task.upload.names}"
    job = Job("imports", title, partial(task.run, visit.app, visit.person.id), task)
    return jobs.start(visit, job, (once, task.kind, task.options, task.upload.digests()))


def _import_of(job: Job) -> Import:
    if not isinstance(job.subject, Import):
        raise HTTPException(404, "That job has no files.")
    return job.subject
