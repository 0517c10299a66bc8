"""Statements, and the M-Pesa paybill."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from bot.cli.book import AsJson
from bot.cli.bulk import progress_bar
from bot.cli.importing import Dates, DecimalMark, Encoding, Sheet
from bot.cli.screen import show, show_json, show_table, warn
from bot.cli.staff import CLI

if TYPE_CHECKING:
    from bot.features.payments.incoming.reconciliation import Comparison, Mismatch

commands = typer.Typer()
paybill_commands = typer.Typer(help="The M-Pesa paybill.", no_args_is_help=True)
commands.add_typer(paybill_commands, name="paybill")

TITLES = {
    "statement_only": "In the statement but not the book",
    "book_only": "In the book but not the statement",
    "different": "Different",
}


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
    for remark in result.remarks:
        warn(remark)
    if as_json:
        lists = {kind: [_view(one) for one in found.mismatches if one.kind == kind] for kind in TITLES}
        totals = {"currency": result.currency, "agreeing": found.agreeing, "charges": f"{found.charges:.2f}"}
        show_json(lists | totals | (booked._asdict() if booked else {}))
        return
    _show_mismatches(found)
    if found.charges:
        show(f"Charges: {result.currency} {found.charges:,.2f}")
    if booked:
        show(f"Booked: {booked.booked:,}. Held in suspense: {booked.suspense:,}. Confirmed: {booked.confirmed:,}.")
        if found.charges:
            show(f"Charges posted: {booked.charges_posted:,}.")
    elif found.missing or found.unconfirmed or found.unposted_fees:
        show("Nothing was changed. Run it again with --book to:")
        show(f"  book money in that the book lacks: {len(found.missing):,}")
        show(f"  move receipts that agree out of officers' cash: {len(found.unconfirmed):,}")
        show(f"  post charges that the book lacks: {len(found.unposted_fees):,}")


@paybill_commands.command("register")
def register_paybill() -> None:
    """Tell M-Pesa where to send confirmations. In production it takes this once."""
    from bot.core.context import open_context
    from bot.gateways.daraja import Daraja

    with open_context() as app:
        Daraja(app).register_paybill()
        show(f"M-Pesa will confirm payments to {app.settings.daraja.shortcode} at {app.settings.web.public_url}.")


def _show_mismatches(found: Comparison) -> None:
    for kind, title in TITLES.items():
        views = [_view(one) for one in found.mismatches if one.kind == kind]
        show(f"{title}: {len(views):,}")
        if views:
            show_table(list(views[0]), (list(view.values()) for view in views))
        show()
    show(f"In agreement: {found.agreeing:,}")


def _view(mismatch: Mismatch) -> dict[str, Any]:
    sums = {"statement": mismatch.in_statement, "book": mismatch.in_book}
    figures = {name: str(amount.major) for name, amount in sums.items() if amount}
    where = {"row": mismatch.row} if mismatch.row else {}
    shown = dict.fromkeys(sums) | figures if mismatch.kind == "different" else figures
    return where | {"code": mismatch.code, "date": mismatch.day.isoformat()} | shown | {"note": mismatch.note}
