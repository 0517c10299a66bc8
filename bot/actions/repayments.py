"""An officer received money."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from bot import booking
from bot.actions.base import Action
from bot.clerk import Clerk
from config.replies import Phrase, say
from graphs import checks
from graphs.desk import Desk
from graphs.findings import Caution, Finding, NeedsApproval, Refused
from ledger.drafts import Draft
from ledger.journal import cash_of
from ledger.loan import Repayment
from ledger.money import Money
from ledger.people import STAFF
from ledger.store import loans

DUPLICATE_WITHIN = timedelta(days=2)
BACKDATED_BEYOND = timedelta(days=7)

REPAYMENT_CHECKS = (
    checks.borrower_is_theirs,
    checks.loan_is_chosen,
    checks.amount_is_money,
    checks.needs("borrower", "amount"),
    checks.currency_is_the_branchs,
    checks.paid_on_a_past_day,
)


def receipt_is_new(draft: Draft, desk: Desk) -> Iterator[Finding]:
    if not draft.reference:
        return
    if sum(other.reference == draft.reference and other.type == draft.type for other in desk.batch) > 1:
        yield Refused(say("repayment.reference_twice", reference=draft.reference))
    for booked in loans.repayments_with_reference(desk.db, draft.reference):
        if not _is_being_reversed(booked, desk):
            yield Refused(say("repayment.reference_booked", reference=draft.reference, number=booked.id, day=booked.on))


def large_sum(draft: Draft, desk: Desk) -> Iterator[Finding]:
    if draft.money.major >= desk.settings.cards.repayment_from[draft.money.currency]:
        yield Caution("large")


def likely_duplicate(draft: Draft, desk: Desk) -> Iterator[Finding]:
    assert draft.date is not None
    borrower, reason = desk.borrower(draft), f"duplicate {draft.loan} {draft.money}"
    for booked in reversed(desk.loan(draft).repayments):
        is_near = booked.amount == draft.money and abs(booked.on - draft.date) <= DUPLICATE_WITHIN
        if is_near and booked.stands and not _is_being_reversed(booked, desk):
            warning = say(
                "repayment.duplicate", amount=draft.money, borrower=borrower.name, day=booked.on, number=booked.id
            )
            yield Caution(reason, warning)
            return
    waiting = [other for item in desk.open_proposals if item.thread == desk.thread for other in item.drafts]
    twins = [other for other in (*waiting, *desk.batch) if _sum_of(other) == _sum_of(draft)]
    if len(twins) > 1:
        yield Caution(reason, say("repayment.duplicate_waiting", amount=draft.money, borrower=borrower.name))


def more_than_is_owed(draft: Draft, desk: Desk) -> Iterator[Finding]:
    position = desk.position(desk.loan(draft))
    together = [other.money for other in desk.batch if (other.type, other.loan) == (draft.type, draft.loan)]
    if position.status != "written_off" and Money.total(together, draft.money.currency) > position.outstanding:
        warning = say("repayment.overpays", borrower=desk.borrower(draft).name, owed=position.outstanding)
        yield Caution(f"overpays {draft.loan}", warning)


def dated_far_back(draft: Draft, desk: Desk) -> Iterator[Finding]:
    if draft.date and desk.today - draft.date > BACKDATED_BEYOND and not desk.sender.supervises:
        yield NeedsApproval(say("repayment.backdated"))


def _sum_of(draft: Draft) -> tuple[object, ...]:
    return draft.type, draft.loan, draft.amount, draft.date


def _is_being_reversed(repayment: Repayment, desk: Desk) -> bool:
    return any(
        other.type == "reverse_repayment" and other.details["receipt"] == str(repayment.id) for other in desk.batch
    )


def particulars(draft: Draft) -> list[Phrase]:
    lines = [say("repayment.reference", reference=draft.reference)] if draft.reference else []
    if draft.advance:
        advance = Money.of(draft.advance, draft.money.currency)
        lines.insert(0, say("repayment.split", now=draft.money - advance, advance=advance))
    return lines


class RecordRepayment(Action):
    type = "record_repayment"
    roles = STAFF
    moves_money = True
    safe_if_forged = True
    checks = REPAYMENT_CHECKS
    rules = (receipt_is_new, large_sum, likely_duplicate, more_than_is_owed, dated_far_back)

    def describe(self, draft: Draft, desk: Desk) -> Sequence[Phrase]:
        when = checks.on_day(draft.date, desk)
        return [
            say("repayment.card", amount=draft.money, borrower=desk.borrower(draft), when=when),
            *particulars(draft),
        ]

    def perform(self, draft: Draft, desk: Desk, clerk: Clerk) -> Draft:
        assert draft.date is not None
        borrower, loan, officer = desk.borrower(draft), desk.loan(draft), desk.sender
        advance = Money.of(draft.advance or 0, loan.currency).minor
        repayment = Repayment(
            loan.id, draft.money, draft.date, cash_of(officer.id), officer.id, clerk.now, advance, draft.reference
        )
        loan = booking.book(clerk, borrower, loan, repayment)

        number, position = loan.repayments[-1].id, desk.position(loan)
        values = {
            "amount": draft.money,
            "borrower": borrower,
            "when": checks.on_day(draft.date, desk),
            "number": number,
        }
        if sum(other.type == draft.type for other in desk.batch) > 1:
            clerk.tell(
                officer, say("repayment.booked_in_list", **values, balance=position.outstanding), *particulars(draft)
            )
        else:
            clerk.tell(officer, say("repayment.booked", **values), *particulars(draft), *booking.standing(position))
        return Draft(type="reverse_repayment", borrower=borrower.id, details={"receipt": str(number)})


ACTIONS = (RecordRepayment,)
