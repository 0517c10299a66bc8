"""An entry that is named by its receipt: "undo receipt 36", "receipt 36 should be 600"."""

from collections.abc import Iterator, Sequence

from bot.actions.command import CommandAction
from bot.core.unit_of_work import UnitOfWork
from bot.features.repayments.reversals import ReverseRepayment, receipts_of
from bot.features.savings.reversals import ReverseDeposit
from config.commands import heard
from config.replies import say
from graphs.catalogue.arguments import Arguments
from graphs.catalogue.request import Request
from graphs.context import TurnContext
from graphs.conversation.amendments import in_place_of
from graphs.conversation.quoting import receipt_number_in
from graphs.findings import Finding, Refused
from ledger.drafts import Draft
from ledger.people import STAFF, Person
from ledger.store.lending import deposits, loans

DEPOSIT_MARK = "D"


class ReceiptArguments(Arguments):
    receipt: str = ""
    why_not: str = ""  # a phrase of the topic `repayment`


def _payer(number: str, ctx: TurnContext) -> Person | None:
    """Another branch's receipt is like one that does not exist."""
    store = deposits if number.startswith(DEPOSIT_MARK) else loans
    payer = ctx.person(store.payer_of(ctx.db, int(number.removeprefix(DEPOSIT_MARK))) or "")
    return payer if payer and ctx.sender.may_see(payer) else None


def can_be_done(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    asked = ReceiptArguments.of(draft)
    if asked.receipt and _payer(asked.receipt, ctx) is None:
        yield Refused(say("repayment.no_such_receipt"))
    elif asked.why_not:
        yield Refused(say(f"repayment.{asked.why_not}"))


class ByReceiptNumber(CommandAction):
    """It stands for the drafts that do the work, so that no open card or question takes them for its answer."""

    type = "by_receipt_number"
    arguments = ReceiptArguments
    roles = STAFF
    checks = (can_be_done,)

    def drafts_for(self, request: Request) -> Sequence[Draft]:
        ctx, number = request.ctx, receipt_number_in(request.text)
        if number is None:
            return []
        own, slots = Draft(type=self.type, details={"receipt": number}), heard(f"exact.{self.type}.mend", request.text)
        if slots is None or (payer := _payer(number, ctx)) is None:
            return [own]
        correction = request.within(f"make it {slots['text']}").note
        named = [paid for paid in receipts_of(payer, ctx) if str(paid.id) == number]
        mended = [draft for paid in named for draft in in_place_of(payer.id, paid, correction, ctx)]
        return [Draft(type=self.type), *mended] if mended else [own.with_details(why_not="cannot_mend")]

    def rework(self, drafts: tuple[Draft, ...], ctx: TurnContext) -> tuple[Draft, ...]:
        number = ReceiptArguments.of(drafts[0]).receipt
        if not number or (payer := _payer(number, ctx)) is None:
            return drafts[1:]
        kind, key = (ReverseDeposit, "deposit") if number.startswith(DEPOSIT_MARK) else (ReverseRepayment, "receipt")
        return Draft(type=kind.type, borrower=payer.id, details={key: number.removeprefix(DEPOSIT_MARK)}), *drafts[1:]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        raise AssertionError("a receipt's number was not turned into its entry")


ACTIONS = (ByReceiptNumber,)
