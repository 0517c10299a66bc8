"""What an import or going live did, in words."""

from collections import Counter
from collections.abc import Iterator

from bot.features.importing.going_live import LiveProduct, WentLive
from bot.features.importing.importer import Outcome
from bot.features.reports.report import major
from ledger.money import Money


def of_import(outcome: Outcome, *, is_dry_run: bool) -> Iterator[str]:
    yield from outcome.remarks
    if outcome.differences:
        yield f"{_counted('difference', len(outcome.differences))} between the sheet and the book:"
        yield from outcome.differences
    if gaps := outcome.rounded_principals:
        most = max(gaps, key=lambda gap: gap.minor)
        yield f"Loans whose principal outstanding differs only by rounding: {len(gaps):,}, by {most} at most."
    if rows := outcome.late_by_rounding:
        yield (
            f"Loans that are late only by cents or paise: {len(rows):,}, the first in row {min(rows)}. "
            "If your instalments are whole sums, add a column round_to that holds 1, and import into an empty book."
        )
    yield f"{'Would load' if is_dry_run else 'Loaded'} {_listed(outcome.added) or 'nothing new'}."
    if known := _listed(outcome.already_there):
        yield f"Already in the book: {known}."
    for (what, currency), minor in sorted(outcome.sums.items()):
        if minor:
            yield f"{what.capitalize()}: {Money(minor, currency)}"
    if is_dry_run:
        yield "This was a dry run. Nothing has changed."


def of_going_live(went_live: WentLive, *, is_dry_run: bool) -> Iterator[str]:
    if went_live.already_since:
        yield f"The book has been live since {went_live.already_since}."
        return
    yield from map(_of_product, went_live.products)
    if went_live.late_loans:
        yield f"Loans that are late by the book: {went_live.late_loans:,}. To see them: hesabu report late-loans"
    if is_dry_run:
        yield "This was a dry run. Nothing has changed."
    else:
        yield "The book is live. Reminders start now, and no late fee falls for a grace that has already run out."


def _of_product(product: LiveProduct) -> str:
    whose, fee = f"Product {product.name}, {_counted('loan', product.loans)}", product.lateness.late_fee
    if fee is None:
        return f"{whose}: no late fee."
    parts = [f"{major(fee.fixed)}"] * bool(fee.fixed) + [f"{fee.percent}% of the overdue sum"] * bool(fee.percent)
    cap = "" if fee.cap is None else f", at most {major(fee.cap)} a loan"
    return f"{whose}: {' and '.join(parts)} for each late instalment{cap}."


def _listed(counts: Counter[str]) -> str:
    return ", ".join(_counted(what, count) for what, count in counts.items() if count)


def _counted(what: str, count: int) -> str:
    plural = f"{what}es" if what.endswith("ch") else f"{what}s"
    return f"{count:,} {what if count == 1 else plural}"
