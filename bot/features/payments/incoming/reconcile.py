"""Reconciling a statement's file: whose account it is, what differs, and booking what the book lacks."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from bot.core.context import AppContext
from bot.core.progress import Progress, silently
from bot.features.payments import fees
from bot.features.payments.incoming import inflow
from bot.features.payments.incoming.reconciliation import BANK, Comparison, Reconciler
from bot.features.payments.incoming.statement import read_statement
from bot.gateways import GATEWAYS
from bot.gateways.http import day_in
from bot.spreadsheets import Conventions
from config.countries import COUNTRIES
from config.errors import UserError
from ledger.store.database import Reader
from ledger.store.gateways import confirmations
from ledger.store.identity import people


class Booked(NamedTuple):
    booked: int
    suspense: int
    confirmed: int
    charges_posted: int


@dataclass(frozen=True)
class Reconciliation:
    gateway: str
    currency: str
    found: Comparison
    remarks: list[str]
    booked: Booked | None  # None for a dry run


def reconcile(
    app: AppContext,
    actor: str,
    path: Path,
    conventions: Conventions | None = None,
    *,
    gateway: str | None = None,
    currency: str | None = None,
    dry_run: bool = True,
    progress: Progress = silently,
) -> Reconciliation:
    if gateway not in (None, BANK, *GATEWAYS):
        raise UserError(f"--gateway is one of: {', '.join(GATEWAYS)}, {BANK}.")
    statement = read_statement(path, conventions or Conventions(), progress("Reading", None))
    named = statement.currencies | ({currency} if currency else set())
    gateway = gateway or ("daraja" if statement.is_mpesa and "INR" not in named else BANK)
    currency = _currency(app.db, gateway, named)
    reconciler = Reconciler(app.db, gateway, currency, day_in(currency, app.clock()))
    found = reconciler.compare(statement, progress("Comparing", len(statement.movements)))
    booked = None if dry_run else book_from(app, found, actor, progress)
    return Reconciliation(gateway, currency, found, statement.remarks, booked)


def book_from(app: AppContext, comparison: Comparison, actor: str, progress: Progress = silently) -> Booked:
    """As if the gateway had confirmed each. One transaction each, so a run that is cut short can be made again."""
    money_in = sorted((*comparison.unconfirmed, *comparison.missing), key=lambda one: one.day)
    step, posted = progress("Booking", len(money_in) + len(comparison.unposted_fees)), 0
    for confirmation in money_in:
        with app.unit_of_work(actor) as uow:
            inflow.receive(uow, confirmation)
        step()
    for fee in comparison.unposted_fees:
        with app.unit_of_work(actor) as uow:
            posted += fees.post(uow, fee)
        step()
    waiting = {held.code for held in confirmations.in_suspense(app.db)}
    held = sum(confirmation.code in waiting for confirmation in comparison.missing)
    return Booked(len(comparison.missing) - held, held, len(comparison.unconfirmed), posted)


def _currency(db: Reader, gateway: str, named: set[str]) -> str:
    if reach := GATEWAYS[gateway].reach if gateway in GATEWAYS else None:
        named = named | {reach.currency}
    possible = named or {COUNTRIES[country].currency for country in people.countries_of_branches(db).values()}
    if len(named) > 1:
        raise UserError("The statement's sums, --currency and --gateway do not agree on one currency.")
    if len(possible) != 1:
        raise UserError("Nothing shows the statement's currency. Add --currency KES or --currency INR.")
    return possible.pop()
