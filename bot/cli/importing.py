"""Moving a lender's spreadsheet in, and going live."""

from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Annotated, Literal

import typer

from bot.cli.bulk import fewer_gc_passes, progress_bar
from bot.cli.screen import show
from bot.cli.staff import CLI
from config.errors import UserError

commands = typer.Typer()

Dates = Annotated[
    Literal["dmy", "mdy", "ymd"] | None,
    typer.Option("--dates", case_sensitive=False, help="The order in 03/04/2026, where the file does not show it."),
]
DecimalMark = Annotated[
    Literal["point", "comma"] | None,
    typer.Option("--decimal", help="The decimal mark, where the file does not show it."),
]
Encoding = Annotated[str | None, typer.Option("--encoding", help="Of a CSV file, such as cp1252.")]
Sheet = Annotated[str | None, typer.Option("--sheet", help="Which sheet of a workbook.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would happen, and change nothing.")]


@commands.command("import")
def import_sheets(
    file: Annotated[Path | None, typer.Argument(help="The loans, one a row, as CSV, xlsx or xls.")] = None,
    repayments: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Past repayments: borrower_id or loan_id, amount, date.")
    ] = None,
    dry_run: DryRun = False,
    as_of: Annotated[
        str | None, typer.Option(metavar="DATE", help="The day of the sheet's balances. The default is today.")
    ] = None,
    dates: Dates = None,
    decimal: DecimalMark = None,
    rates: Annotated[
        Literal["percent", "fraction"] | None, typer.Option(help="Whether 0.18 is 0.18% or 18% a year.")
    ] = None,
    paid_so_far: Annotated[
        Literal["includes", "excludes"] | None,
        typer.Option(help="Whether a loan's amount paid so far includes the past repayments that are listed."),
    ] = None,
    country: Annotated[str | None, typer.Option(help="KE or IN, for new branches where the file names none.")] = None,
    column: Annotated[
        list[str] | None, typer.Option(metavar="NAME=HEADING", help="What the file calls a column. May be repeated.")
    ] = None,
    fill: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="For a column that the loans lack or leave blank. May be repeated."),
    ] = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
) -> None:
    """Load loans and past repayments, all or nothing. Loading the same again adds nothing."""
    from bot.core.context import open_context
    from bot.features.importing import files, summary
    from bot.features.importing.columns import LOANS, REPAYMENTS
    from bot.features.importing.importer import Choices
    from bot.spreadsheets import Conventions
    from bot.spreadsheets.headings import by_column, stated_headings
    from config.countries import COUNTRIES
    from ledger.store.accounting import milestones

    if country and country.upper() not in COUNTRIES:
        raise UserError(f"--country must be {' or '.join(COUNTRIES)}.")
    choices = Choices(country and country.upper(), rates, iso_date(as_of) if as_of else None, paid_so_far)
    headings = stated_headings(column or [], (*LOANS, *REPAYMENTS))
    fills = by_column(fill or [], LOANS, "--fill takes NAME=VALUE")
    conventions = Conventions(dates, decimal, encoding, sheet, headings, fills)
    with open_context() as app, fewer_gc_passes(), progress_bar() as progress:
        outcome = files.import_files(
            app, CLI, file, repayments, conventions, choices, dry_run=dry_run, progress=progress
        )
        is_live = milestones.day_of(app.db, "went_live") is not None
    show("\n".join(summary.of_import(outcome, is_dry_run=dry_run)))
    if not is_live and not dry_run:
        show("Reminders and late fees start when you run: hesabu go-live")


@commands.command("go-live")
def go_live(dry_run: DryRun = False) -> None:
    """Start reminders and late fees, once the book is loaded and checked."""
    from bot.core.context import open_context
    from bot.features.importing import going_live, summary

    with open_context() as app:
        went_live = going_live.take_live(app, CLI, dry_run=dry_run)
    show("\n".join(summary.of_going_live(went_live, is_dry_run=dry_run)))


def iso_date(text: str) -> date:
    from bot.spreadsheets.dates import YEARS

    with suppress(ValueError):
        if (day := date.fromisoformat(text)).year in YEARS:
            return day
    raise UserError(f"{text!r} is not a date. Write it like 2026-03-31.")
