"""What a reconciliation found and did, as rows and in words."""

from collections.abc import Iterator
from typing import Any

from bot.features.payments.incoming.reconcile import Reconciliation
from bot.features.payments.incoming.reconciliation import Mismatch

TITLES = {
    "statement_only": "In the statement but not the book",
    "book_only": "In the book but not the statement",
    "different": "Different",
}


def mismatches_by_kind(result: Reconciliation) -> dict[str, list[dict[str, Any]]]:
    return {kind: [_view(one) for one in result.found.mismatches if one.kind == kind] for kind in TITLES}


def can_book(result: Reconciliation) -> bool:
    found = result.found
    return result.booked is None and bool(found.missing or found.unconfirmed or found.unposted_fees)


def totals(result: Reconciliation, how_to_book: str) -> Iterator[str]:
    found, booked = result.found, result.booked
    yield f"In agreement: {found.agreeing:,}"
    if found.charges:
        yield f"Charges: {result.currency} {found.charges:,.2f}"
    if booked:
        yield f"Booked: {booked.booked:,}. Held in suspense: {booked.suspense:,}. Confirmed: {booked.confirmed:,}."
        if found.charges:
            yield f"Charges posted: {booked.charges_posted:,}."
    elif can_book(result):
        yield f"Nothing was changed. {how_to_book} to:"
        yield f"  book money in that the book lacks: {len(found.missing):,}"
        yield f"  move receipts that agree out of officers' cash: {len(found.unconfirmed):,}"
        yield f"  post charges that the book lacks: {len(found.unposted_fees):,}"


def _view(mismatch: Mismatch) -> dict[str, Any]:
    sums = {"statement": mismatch.in_statement, "book": mismatch.in_book}
    figures = {name: str(amount.major) for name, amount in sums.items() if amount}
    where = {"row": mismatch.row} if mismatch.row else {}
    shown = dict.fromkeys(sums) | figures if mismatch.kind == "different" else figures
    return where | {"code": mismatch.code, "date": mismatch.day.isoformat()} | shown | {"note": mismatch.note}
