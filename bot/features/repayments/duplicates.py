"""Signs that money is in the book already."""

from collections.abc import Iterator

from bot.features.importing.repayments import is_brought_forward
from config.replies import Phrase, say
from graphs.context import TurnContext
from graphs.findings import Caution, Filled, Finding
from ledger.confirmations import SAME_MONEY_WITHIN, is_confirmed
from ledger.drafts import OTHER_REFERENCES, Draft
from ledger.journal import CASH
from ledger.loan import FRESH_FOR, Repayment
from ledger.money import Money
from ledger.proposals import DISPUTE
from ledger.store.gateways import confirmations
from ledger.store.lending import deposits, loans
from ledger.store.lending.imports import IMPORTER
from ledger.store.messaging import requests

MOST_ALSO_BOOKED = 3


def references_of(draft: Draft) -> list[str]:
    return [draft.reference, *draft.details.get(OTHER_REFERENCES, "").split()] if draft.reference else []


def known_reference_leads(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """Of several codes, the one that the book has this money under is the one that the rules must weigh.

    The sum and the day must agree too, since a bank may call an account number a reference.
    """
    codes = references_of(draft)
    for code in codes if len(codes) > 1 else ():
        known = [(paid.amount, paid.on) for paid in loans.repayments_with_reference(ctx.db, code)]
        known += [(confirmed.amount, confirmed.day)] if (confirmed := confirmations.find(ctx.db, code)) else []
        days = [day for amount, day in known if amount.major == draft.amount]
        if any(abs(day - (draft.date or ctx.today)) <= SAME_MONEY_WITHIN for day in days):
            others = " ".join(other for other in codes if other != code)
            yield Filled({"reference": code, "details": draft.details | {OTHER_REFERENCES: others}})
            return


def likely_duplicate(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    assert draft.date is not None
    borrower, reason = ctx.borrower(draft), f"duplicate {draft.loan} {draft.money}"
    # A gateway is told only the borrower, so the same money may have gone to another of their loans.
    elsewhere = confirmations.booked_elsewhere(ctx.db, ctx.loan(draft))
    for booked in (*reversed(ctx.loan(draft).repayments), *elsewhere):
        is_near = booked.amount == draft.money and abs(booked.on - draft.date) <= SAME_MONEY_WITHIN
        if is_near and booked.stands and booked.booked_by != IMPORTER and not is_being_reversed(booked, ctx):
            values = {"amount": draft.money, "borrower": borrower.name, "day": booked.on, "number": booked.id}
            if is_confirmed(booked) and not draft.reference:
                yield Caution(f"same money {booked.id}", say("repayment.same_money", **values, code=booked.reference))
            else:
                yield Caution(reason, say("repayment.duplicate", **values))
            return
    waiting = [other for item in ctx.open_proposals if item.thread == ctx.thread for other in item.drafts]
    twins = [other for other in (*waiting, *ctx.batch) if _sum_of(other) == _sum_of(draft)]
    if len(twins) > 1:
        yield Caution(reason, say("repayment.duplicate_waiting", amount=draft.money, borrower=borrower.name))


def booked_while_it_waited(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """The same sum, or any for a member of a list, may have been meant in its place."""
    item = ctx.answering
    if item is None or item.kind not in ("card", "approval"):
        return
    for paid in ctx.loan(draft).repayments:
        may_replace_it = len(ctx.batch) > 1 or (paid.amount == draft.money and paid.on != draft.date)
        if may_replace_it and paid.stands and paid.booked_at > item.shown_at:
            values = {"amount": paid.amount, "borrower": ctx.borrower(draft).name, "day": paid.on, "number": paid.id}
            yield Caution(f"duplicate {draft.loan} {paid.amount}", say("repayment.duplicate", **values))


def receipt_is_disputed(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """The sum that the borrower insists on is meant in place of that receipt, not on top of it."""
    in_cash = (paid for paid in ctx.loan(draft).repayments if paid.held_in.name == CASH)
    fresh = {str(paid.id): paid for paid in in_cash if ctx.now - paid.booked_at <= FRESH_FOR}
    for dispute in requests.of_owner(ctx.db, str(draft.borrower), [DISPUTE]) if fresh else ():
        if (paid := fresh.get(dispute.subject)) and paid.stands and not is_being_reversed(paid, ctx):
            yield Caution(f"earlier_stands {paid.id}", say("card.flag_earlier_stands", said=paid.id))


def code_is_not_on_savings(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """One payment can hold both, so it is a warning."""
    for saved in deposits.under_code(ctx.db, draft.reference) if draft.reference else ():
        yield code_is_shared(saved.reference, saved.number, saved.amount)


def code_is_shared(code: str | None, number: object, amount: Money) -> Caution:
    return Caution(f"shares {code} {number}", say("repayment.code_shared", code=code, number=number, amount=amount))


def also_booked(draft: Draft, ctx: TurnContext) -> list[Phrase]:
    """The borrower's other sums of that day, in case this is the same money told otherwise."""
    their_loans = ctx.loans_of(str(draft.borrower)) if draft.loan is None else [ctx.loan(draft)]
    theirs = [paid for loan in their_loans for paid in loan.repayments if not is_brought_forward(paid)]
    named = {flag.said for flag in draft.flags if flag.kind == "earlier_stands"}
    return [
        say("repayment.also_booked", amount=paid.amount, number=paid.id)
        for paid in theirs
        if paid.on == draft.date and paid.stands and str(paid.id) not in named and not is_being_reversed(paid, ctx)
        if paid.amount != draft.money or draft.type != "record_repayment"  # a duplicate has a warning of its own
    ][-MOST_ALSO_BOOKED:]


def is_being_reversed(repayment: Repayment, ctx: TurnContext) -> bool:
    return any(
        other.type == "reverse_repayment" and other.details["receipt"] == str(repayment.id) for other in ctx.batch
    )


def _sum_of(draft: Draft) -> tuple[object, ...]:
    return draft.type, draft.loan, draft.amount, draft.date
