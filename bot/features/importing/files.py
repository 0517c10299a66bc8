"""The files of one import."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from bot.features.importing.columns import LOANS, REPAYMENTS
from bot.features.importing.importer import Progress
from bot.spreadsheets import Column, Conventions, Table, read_table
from bot.spreadsheets.headings import MissingColumns
from config.errors import UserError


def read(
    loans: Path | None, repayments: Path | None, conventions: Conventions, progress: Progress
) -> tuple[Table | None, Table | None]:
    if loans is None and repayments is None:
        raise UserError("Name a file of loans, or one of past repayments with --repayments, or both.")
    loan_table = repayment_table = None
    if loans:
        try:
            loan_table = _read(loans, LOANS, conventions, progress)
        except MissingColumns as error:
            if not {"annual_rate_percent", "instalments"} <= set(error.names):
                raise
            raise UserError(f"{error}\nIf it lists past repayments, give it as --repayments {loans}") from None
    if repayments:
        # Beside a file of loans, --sheet is about that file.
        repayment_table = _read(
            repayments, REPAYMENTS, replace(conventions, sheet=None) if loans else conventions, progress
        )
    return loan_table, repayment_table


def stated_headings(options: Sequence[str]) -> dict[str, str]:
    names = dict.fromkeys(column.name for column in (*LOANS, *REPAYMENTS))
    stated = {name.strip(): heading.strip() for name, _, heading in (option.partition("=") for option in options)}
    if not (stated.keys() <= names.keys() and all(stated.values())):
        raise UserError(f"--column takes NAME=HEADING, where NAME is one of: {', '.join(names)}.")
    return stated


def _read(path: Path, columns: Sequence[Column], conventions: Conventions, progress: Progress) -> Table:
    table = read_table(path, columns, conventions, progress("Reading", None))
    if not table.rows:
        raise UserError(f"{path.name} has headings, but no rows under them.")
    return table
