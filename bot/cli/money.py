"""Statements, and the M-Pesa paybill."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from bot.cli.book import AsJson
from bot.cli.importing import Dates, DecimalMark, Encoding, Sheet
from bot.cli.screen import show, show_json, show_table, warn
from bot.cli.staff import CLI
from config.errors import UserError

if TYPE_CHECKING:
    from bot.core.context import AppContext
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
    file: Annotated[Path, typer.Argument(help="An M-Pesa or bank statement, as CSV or xlsx.")],
    book: Annotated[bool, typer.Option("--book", help="Book the money in that the book lacks.")] = False,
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
    from bot.features.payments import webhooks
    from bot.features.payments.incoming import reconciliation, statement
    from bot.gateways import GATEWAYS
    from bot.gateways.http import day_in
    from bot.spreadsheets import Conventions

    if source not in (None, "bank", *GATEWAYS):
        raise UserError(f"--gateway is one of: {', '.join(GATEWAYS)}, bank.")
    read = statement.read_statement(file, Conventions(dates, decimal, encoding, sheet, _headings(column or [])))
    gateway = source or ("daraja" if read.is_mpesa and currency != "INR" else "bank")
    with open_context() as app:
        in_currency = _currency(app, gateway, read.currencies | ({currency} if currency else set()))
        today = day_in(in_currency, app.clock())
        found = reconciliation.Reconciler(app.db, gateway, in_currency, today).compare(read)
        outcome = None
        if book:
            app.before_commit.append(webhooks.queue_notices)
            outcome = reconciliation.book_from(app, found, CLI)
    for remark in read.remarks:
        warn(remark)
    if as_json:
        lists = {kind: [_view(one) for one in found.mismatches if one.kind == kind] for kind in TITLES}
        totals = {"currency": in_currency, "agreeing": found.agreeing, "charges": f"{read.charges:.2f}"}
        show_json(lists | totals | (outcome or {}))
        return
    _show_mismatches(found)
    if read.charges:
        show(f"Charges, which are not booked: {in_currency} {read.charges:,.2f}")
    if outcome:
        show("Booked: {booked:,}. Held in suspense: {suspense:,}. Confirmed: {confirmed:,}.".format(**outcome))
    elif found.missing or found.unconfirmed:
        show("Nothing was changed. Run it again with --book to:")
        show(f"  book money in that the book lacks: {len(found.missing):,}")
        show(f"  move receipts that agree out of officers' cash: {len(found.unconfirmed):,}")


@paybill_commands.command("register")
def register_paybill() -> None:
    """Tell M-Pesa where to send confirmations. In production it takes this once."""
    from bot.core.context import open_context
    from bot.gateways.daraja import Daraja

    with open_context() as app:
        Daraja(app).register_paybill()
        show(f"M-Pesa will confirm payments to {app.settings.daraja.shortcode} at {app.settings.web.public_url}.")


def _headings(pairs: list[str]) -> dict[str, str]:
    from bot.features.payments.incoming.statement import COLUMNS

    names = [column.name for column in COLUMNS]
    stated = {name: heading for name, _, heading in (pair.partition("=") for pair in pairs)}
    if stated.keys() - set(names) or not all(stated.values()):
        raise UserError(f"--column takes NAME=HEADING, where NAME is one of {', '.join(names)}.")
    return stated


def _currency(app: AppContext, gateway: str, named: set[str]) -> str:
    from bot.gateways import GATEWAYS
    from config.countries import COUNTRIES
    from ledger.store.identity import people

    if reach := GATEWAYS[gateway].reach if gateway in GATEWAYS else None:
        named = named | {reach.currency}
    possible = named or {COUNTRIES[country].currency for country in people.countries_of_branches(app.db).values()}
    if len(named) > 1:
        raise UserError("The statement's sums, --currency and --gateway do not agree on one currency.")
    if len(possible) != 1:
        raise UserError("Nothing shows the statement's currency. Add --currency KES or --currency INR.")
    return possible.pop()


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
