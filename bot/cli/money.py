"""Statements, and the M-Pesa paybill."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from bot.cli.book import AsJson
from bot.cli.bulk import progress_bar
from bot.cli.importing import Dates, DecimalMark, Encoding, Sheet
from bot.cli.screen import show, show_json, show_table, warn
from bot.cli.staff import CLI

commands = typer.Typer()
paybill_commands = typer.Typer(help="The M-Pesa paybill.", no_args_is_help=True)
commands.add_typer(paybill_commands, name="paybill")


@commands.command("reconcile")
def reconcile(
    file: Annotated[Path, typer.Argument(help="An M-Pesa or bank statement, as CSV, xlsx or xls.")],
    book: Annotated[
        bool, typer.Option("--book", help="Book the money in and the charges that the book lacks.")
    ] = False,
    source: Annotated[
        str | None,
        typer.Option("--gateway", help="A gateway, or bank. The default is daraja for M-Pesa codes, or else bank."),
    ] = None,
    currency: Annotated[
        Literal["KES", "INR"] | None, typer.Option(case_sensitive=False, help="Where nothing else shows it.")
    ] = None,
    column: Annotated[
        list[str] | None, typer.Option(metavar="NAME=HEADING", help="What the file calls a column. May be repeated.")
    ] = None,
    dates: Dates = None,
    decimal: DecimalMark = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    as_json: AsJson = False,
) -> None:
    """List what a statement and the book disagree on. Without --book, nothing changes."""
    from bot.core.context import open_context
    from bot.features.fineract import links
    from bot.features.payments import webhooks
    from bot.features.payments.incoming import reconcile_summary
    from bot.features.payments.incoming.reconcile import reconcile as reconcile_file
    from bot.features.payments.incoming.statement_columns import COLUMNS
    from bot.spreadsheets import Conventions
    from bot.spreadsheets.headings import stated_headings

    conventions = Conventions(dates, decimal, encoding, sheet, stated_headings(column or [], COLUMNS))
    with open_context() as app, progress_bar() as progress:
        app.before_commit += [links.queue_postings, webhooks.queue_notices]
        result = reconcile_file(
            app, CLI, file, conventions, gateway=source, currency=currency, dry_run=not book, progress=progress
        )
    found, booked = result.found, result.booked
    lists = reconcile_summary.mismatches_by_kind(result)
    for remark in result.remarks:
        warn(remark)
    if as_json:
        totals = {"currency": result.currency, "agreeing": found.agreeing, "charges": f"{found.charges:.2f}"}
        show_json(lists | totals | (booked._asdict() if booked else {}))
        return
    for kind, views in lists.items():
        show(f"{reconcile_summary.TITLES[kind]}: {len(views):,}")
        if views:
            show_table(list(views[0]), (list(view.values()) for view in views))
        show()
    show("\n".join(reconcile_summary.totals(result, "Run it again with --book")))


@paybill_commands.command("register")
def register_paybill() -> None:
    """Tell M-Pesa where to send confirmations. In production it takes this once."""
    from bot.core.context import open_context
    from bot.gateways.daraja import Daraja

    with open_context() as app:
        Daraja(app).register_paybill()
        show(f"M-Pesa will confirm payments to {app.settings.daraja.shortcode} at {app.settings.web.public_url}.")
