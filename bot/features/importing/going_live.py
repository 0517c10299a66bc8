"""Starting reminders and late fees. Until then a half-loaded book could treat paid loans as late."""

from contextlib import suppress
from datetime import date
from typing import NamedTuple

from bot.core.context import AppContext
from bot.core.unit_of_work import UnitOfWork
from bot.features.importing.files import DryRunOver
from bot.features.reports.periods import todays
from config.errors import UserError
from config.settings.products import DEFAULT_PRODUCT
from ledger.products import Lateness, lateness
from ledger.store import locks
from ledger.store.accounting import milestones, reports
from ledger.store.identity import people
from ledger.store.lending import going_live


class LiveProduct(NamedTuple):
    name: str
    loans: int
    lateness: Lateness


class WentLive(NamedTuple):
    products: list[LiveProduct]
    late_loans: int
    already_since: date | None = None


def take_live(app: AppContext, actor: str, *, dry_run: bool) -> WentLive:
    if since := milestones.day_of(app.db, "went_live"):
        return WentLive([], 0, since)
    with suppress(DryRunOver), app.unit_of_work(actor) as uow:
        went_live = WentLive(go_live(uow), late_loans(uow))
        if dry_run:
            raise DryRunOver
    return went_live


def go_live(uow: UnitOfWork) -> list[LiveProduct]:
    """Each loan takes its product as it is set up now, and keeps that whatever the settings say later."""
    conn = uow.conn
    locks.hold_the_book(conn)
    branches = people.countries_of_branches(conn)
    if not branches:
        raise UserError("The book is empty. Load it first, with `hesabu import FILE`.")
    products = []
    for name, count in going_live.products_not_live(conn).items():
        products.append(LiveProduct(name or DEFAULT_PRODUCT, count, lateness(uow.settings.products, name)))
        going_live.take_product(conn, name, products[-1].lateness)
    for branch in branches:
        going_live.start_penalties(conn, branch, todays(conn, uow.now, branch)[0])
    milestones.mark(conn, "went_live", todays(conn, uow.now)[0])
    uow.trail.record("went_live", loans=sum(product.loans for product in products))
    return sorted(products, key=lambda product: product.name)


def late_loans(uow: UnitOfWork) -> int:
    """Many more than the lender expects means that past repayments are still to be loaded."""
    today = todays(uow.conn, uow.now)[-1]
    return sum(band.loans for band in reports.arrears_by_age(uow.conn, reports.Scope(), today))
