"""An entry that is named by its receipt: "undo receipt 36", "receipt 36 should be 600"."""

import re
from collections.abc import Iterator, Sequence

from bot.actions.command import CommandAction
from bot.core.unit_of_work import UnitOfWork
from bot.features.repayments.reversals import ReverseRepayment, receipts_of
from bot.features.savings.actions import ReverseDeposit
from config.commands import heard
from config.replies import say
from graphs import reading
from graphs.context import TurnContext
from graphs.conversation.amendments import in_place_of
from graphs.findings import Finding, Refused
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.people import STAFF
from ledger.store.lending import deposits, loans

_WORDINGS = ("common.undo_receipt", "handover.wrong_receipt", "common.mend_receipt")
_NUMBER = re.compile(r"(?:no\.? ?|#)?(?P<deposit>D?)(?P<number>[1-9][0-9]{0,11})", re.IGNORECASE)


def can_be_done(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if why_not := draft.details.get("why_not"):
        yield Refused(say(f"repayment.{why_not}"))


class ByReceiptNumber(CommandAction):
    """It stands before the drafts that do the work, so that no open card or question takes them for its answer."""

    type = "by_receipt_number"
    roles = STAFF
    checks = (can_be_done,)

    def hear(self, note: Note, ctx: TurnContext) -> Sequence[Draft]:
        slots = next(filter(None, (heard(wording, note.text) for wording in _WORDINGS)), None)
        receipt = _NUMBER.fullmatch(slots["number"]) if slots and ctx.sender.is_staff else None
        if slots is None or receipt is None:
            return []
        own, number, is_a_deposit = Draft(type=self.type), receipt["number"], bool(receipt["deposit"])
        payer = ctx.person((deposits if is_a_deposit else loans).payer_of(ctx.db, int(number)) or "")
        if payer is None or not ctx.sender.may_see(payer):  # another branch's is like one that does not exist
            return [own.with_details(why_not="no_such_receipt")]
        if "right" not in slots:
            kind, key = (ReverseDeposit, "deposit") if is_a_deposit else (ReverseRepayment, "receipt")
            return [own, Draft(type=kind.type, borrower=payer.id, details={key: number})]
        correction = reading.preparse(f"make it {slots['right']}", note.scene)
        named = [paid for paid in receipts_of(payer, ctx) if str(paid.id) == number and not is_a_deposit]
        mended = [draft for paid in named for draft in in_place_of(payer.id, paid, correction, ctx)]
        return [own, *mended] if mended else [own.with_details(why_not="cannot_mend")]

    def rework(self, drafts: tuple[Draft, ...], ctx: TurnContext) -> tuple[Draft, ...]:
        return drafts[1:]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        raise AssertionError("a receipt's number was not turned into its entry")


ACTIONS = (ByReceiptNumber,)
