"""What `hesabu doctor` asks of Fineract. Nothing is posted."""

import httpx

from bot.core.context import AppContext
from bot.gateways.fineract.client import Fineract, Refusal
from config.errors import UserError
from ledger.store.fineract import receipts

EVERY_RIGHT = "ALL_FUNCTIONS"
RIGHTS_TO_POST = ("REPAYMENT_LOAN", "ADJUST_LOAN")


def check(app: AppContext) -> str:
    """The rights to read are tried. Those to post are looked up, since trying them would move money."""
    fineract, lacking = Fineract(app.settings.fineract), []
    for right, listing in (
        ("READ_OFFICE", fineract.offices()),
        ("READ_STAFF", fineract.staff()),
        ("READ_CLIENT", fineract.clients()),
        ("READ_GROUP", fineract.groups()),
        ("READ_LOAN", fineract.loans()),
    ):
        try:
            next(listing, None)
        except Refusal as refusal:
            if refusal.status != httpx.codes.FORBIDDEN:
                raise
            lacking.append(right)
    granted = fineract.permissions()
    if granted is not None and EVERY_RIGHT not in granted:
        lacking += [right for right in RIGHTS_TO_POST if right not in granted]
    if lacking:
        raise UserError(f"Fineract's user lacks these permissions: {', '.join(lacking)}. Add them to its role.")
    if refused := receipts.refused(app.db):
        raise UserError(f"Postings that Fineract refused: {len(refused):,}. Run `hesabu fineract reconcile`.")
    rights = "may read, but Fineract does not say whether it may post" if granted is None else "may read and post"
    return f"Fineract answers. The user {rights}. Waiting to be sent: {len(receipts.waiting(app.db)):,}."
