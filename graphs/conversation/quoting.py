"""What a reply is about, when it quotes one of the bot's cards or receipts."""

import regex

from config.commands.words import wordings
from config.replies import render
from graphs.context import TurnContext
from ledger.drafts import Draft
from ledger.loan import Repayment
from ledger.people import Person
from ledger.proposals import Proposal
from ledger.store.lending import loans

_ID = regex.compile(r"\(([^()\n]{1,64})\)")


def quotes(item: Proposal, ctx: TurnContext) -> bool:
    """A token names an item of any of the sender's conversations, and a text only one of this."""
    if ctx.message.quoted_item:
        return item.token == ctx.message.quoted_item
    shown = render(item.text, ctx.sender.language)
    return item.thread == ctx.thread and " ".join(shown.split()) in " ".join((ctx.message.quoted or "").split())


def quoted_borrower(ctx: TurnContext) -> Person | None:
    """The bot writes a borrower as "Mary Atieno (2774)". A list is about nobody in particular."""
    if not ctx.sender.is_staff:
        return ctx.sender if ctx.message.quoted else None
    named = {ctx.person(one) for one in _ID.findall(ctx.message.quoted or "")}
    theirs = [one for one in named if one and not one.is_staff and ctx.sender.may_see(one)]
    return theirs[0] if len(theirs) == 1 else None


def receipt_number_in(text: str) -> str | None:
    """As in "receipt 36", or "receipt no. D2" for a deposit."""
    found = regex.search(rf"(?i){wordings('memory.receipt')}\s+(?:no\.? ?|number |#)?(D?[1-9][0-9]{{0,11}})\b", text)
    return found[1].upper() if found else None


def quoted_receipt(ctx: TurnContext) -> tuple[str, Repayment] | None:
    """With its borrower. A receipt gives its own number before that of any other."""
    borrower = quoted_borrower(ctx)
    number = receipt_number_in(ctx.message.quoted or "") if borrower else None
    if not (borrower and number):
        return None
    theirs = (paid for loan in loans.of_borrower(ctx.db, borrower.id) for paid in loan.repayments)
    return next(((borrower.id, paid) for paid in theirs if str(paid.id) == number), None)


def reversal_of(borrower: str, paid: Repayment) -> Draft:
    return Draft(type="reverse_repayment", borrower=borrower, details={"receipt": str(paid.id)})
