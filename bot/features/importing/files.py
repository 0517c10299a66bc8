"""Importing a lender's files: the one way in for the command line and the console."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bot.core.context import AppContext
from bot.core.progress import Progress, silently
from bot.features.importing.columns import LOANS, REPAYMENTS
from bot.features.importing.importer import Choices, Importer, Outcome
from bot.spreadsheets import Column, Conventions, Table, read_table
from bot.spreadsheets.headings import Headings, MissingColumns
from config.errors import UserError

OFTEN_LEFT_OUT = {"branch": "NAME", "officer": "NAME", "interest_method": "declining", "frequency": "monthly"}


class DryRunOver(Exception):
    """Rolls the transaction back."""


def import_files(
    app: AppContext,
    actor: str,
    loans: Path | None,
    repayments: Path | None = None,
    conventions: Conventions | None = None,
    choices: Choices | None = None,
    *,
    dry_run: bool = False,
    progress: Progress = silently,
) -> Outcome:
    """All or nothing. A `UserError` names what is wrong with the files."""
    tables = _tables(loans, repayments, conventions or Conventions(), progress)
    with suppress(DryRunOver), app.unit_of_work(actor) as uow:
        outcome = Importer(uow, choices or Choices(), progress).load(*tables)
        if dry_run:
            raise DryRunOver
    outcome.remarks[:0] = [remark for table in tables if table for remark in table.remarks]
    return outcome


def _tables(
    loans: Path | None, repayments: Path | None, conventions: Conventions, progress: Progress
) -> tuple[Table | None, Table | None]:
    if loans is None and repayments is None:
        raise UserError("Name a file of loans, or one of past repayments with --repayments, or both.")
    loan_table = repayment_table = None
    if loans:
        try:
            loan_table = _read(loans, LOANS, conventions, progress)
        except MissingColumns as error:
            raise UserError("\n".join((str(error), *_advice(error, loans, conventions)))) from None
    if repayments:
        # Beside a file of loans, --sheet is about that file.
        own = replace(conventions, sheet=None if loans else conventions.sheet, fills={})
        repayment_table = _read(repayments, REPAYMENTS, own, progress)
    return loan_table, repayment_table


def _advice(error: MissingColumns, path: Path, conventions: Conventions) -> list[str]:
    if not Headings(REPAYMENTS, conventions.headings).missing_from(error.titles):
        return [f"If it lists past repayments, give it as --repayments {path}"]
    fills = [f"--fill {name}={OFTEN_LEFT_OUT[name]}" for name in error.names if name in OFTEN_LEFT_OUT]
    return [f"If it is the same for every loan, give it once, as in: {' '.join(fills)}"] if fills else []


def _read(path: Path, columns: Sequence[Column], conventions: Conventions, progress: Progress) -> Table:
    table = read_table(path, columns, conventions, progress("Reading", None))
    if not table.rows:
        raise UserError(f"{path.name} has headings, but no rows under them.")
    return table
