"""An officer received money."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from bot.actions.base import Action
from bot.actions.doubles import (
    also_booked,
    booked_while_it_waited,
    code_is_not_on_savings,
    is_being_reversed,
    likely_duplicate,
    receipt_is_disputed,
)
from bot.clerk import Clerk
from bot.duties import booking
from bot.money import suspense
from config.replies import Phrase, say
from graphs import checks
from graphs.desk import Desk
from graphs.findings import Caution, Finding, Mended, NeedsApproval, Refused
from ledger.confirmations import Confirmation
from ledger.drafts import Draft
from ledger.journal import BRANCH, cash_of
from ledger.loan import Account, Repayment
from ledger.money import Money
from ledger.people import STAFF
from ledger.store import confirmations, loans, people
from ledger.store.database import Conflict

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
    shares = [other.details.get("share") for other in _under_its_code(draft, desk)]
    if len(shares) > 1 and (None in shares or len(set(shares)) < len(shares)):
        yield Refused(say("repayment.reference_twice", reference=draft.reference))
    for booked in loans.repayments_with_reference(desk.db, draft.reference):
        if not is_being_reversed(booked, desk):
            reason = say("repayment.reference_booked", reference=draft.reference, number=booked.id, day=booked.on)
            yield Refused(reason, _other_sum_than_confirmed(draft, desk))


def confirmed_sum_stands(draft: Draft, desk: Desk) -> Iterator[Finding]:
    confirmed = _confirmation(draft, desk)
    if confirmed is None or draft.amount is None or draft.currency != confirmed.amount.currency:
        return
    is_waiting = confirmed.unassigned == confirmed.amount
    if is_waiting and draft.amount != confirmed.amount.major and "share" not in draft.details:
        details = {**draft.details, "said": str(draft.money)}
        yield Mended(
            {"amount": confirmed.amount.major, "advance": None, "details": details}, "the gateway's sum stands"
        )


def agrees_with_the_gateway(draft: Draft, desk: Desk) -> Iterator[Finding]:
    confirmed = _confirmation(draft, desk)
    if confirmed is None:
        return
    values = {"code": confirmed.code, "amount": confirmed.amount}
    if alert := _other_sum_than_confirmed(draft, desk):
        yield Refused(say("repayment.confirmed_otherwise", **values), alert)
    elif "said" in draft.details:
        yield Caution(
            f"confirmed {confirmed.code}", say("repayment.confirmed_sum", **values, said=draft.details["said"])
        )


def large_sum(draft: Draft, desk: Desk) -> Iterator[Finding]:
    if draft.money.major >= desk.settings.cards.repayment_from[draft.money.currency]:
        yield Caution("large")


def more_than_is_owed(draft: Draft, desk: Desk) -> Iterator[Finding]:
    position = desk.position(desk.loan(draft))
    together = [other.money for other in desk.batch if (other.type, other.loan) == (draft.type, draft.loan)]
    taken_back = [paid.amount for paid in desk.loan(draft).repayments if is_being_reversed(paid, desk)]
    owed = sum(taken_back, position.outstanding - position.money(position.split.overpaid if taken_back else 0))
    if position.status != "written_off" and Money.total(together, draft.money.currency) > owed:
        warning = say("repayment.overpays", borrower=desk.borrower(draft).name, owed=owed)
        yield Caution(f"overpays {draft.loan}", warning)


def dated_far_back(draft: Draft, desk: Desk) -> Iterator[Finding]:
    if draft.date and desk.today - draft.date > BACKDATED_BEYOND and not desk.sender.supervises:
        yield NeedsApproval(say("repayment.backdated"))


def _confirmation(draft: Draft, desk: Desk) -> Confirmation | None:
    return confirmations.find(desk.db, draft.reference) if draft.reference else None


def _under_its_code(draft: Draft, desk: Desk) -> list[Draft]:
    return [other for other in desk.batch if (other.type, other.reference) == (draft.type, draft.reference)]


def _other_sum_than_confirmed(draft: Draft, desk: Desk) -> Phrase | None:
    confirmed = _confirmation(draft, desk)
    said = Money(sum(share.money.minor for share in _under_its_code(draft, desk)), draft.money.currency)
    if confirmed is None or said == suspense.for_loans(desk.db, confirmed):
        return None
    return _sums_differ(confirmed, said, draft, desk)


def _sums_differ(confirmed: Confirmation, said: object, draft: Draft, desk: Desk) -> Phrase:
    values = {"code": confirmed.code, "amount": confirmed.amount, "borrower": desk.borrower(draft)}
    return say("suspense.sums_differ", **values, who=desk.sender, said=said)


def where_it_is(draft: Draft, desk: Desk) -> Account:
    """With no collector, or one who is in another country and so cannot be holding it, the branch has it."""
    collector = desk.person(draft.details.get("collector", desk.sender.id))
    return cash_of(collector.id) if collector and collector.country.currency == draft.currency else BRANCH


def _repayment(draft: Draft, desk: Desk) -> Repayment:
    assert draft.loan is not None and draft.date is not None
    advance, part = Money.of(draft.advance or 0, draft.money.currency).minor, int(draft.details.get("share", 0))
    return Repayment(
        draft.loan,
        draft.money,
        draft.date,
        where_it_is(draft, desk),
        desk.sender.id,
        desk.now,
        advance,
        draft.reference,
        part,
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
    checks = (*REPAYMENT_CHECKS, confirmed_sum_stands)
    rules = (
        receipt_is_new,
        code_is_not_on_savings,
        agrees_with_the_gateway,
        large_sum,
        likely_duplicate,
        booked_while_it_waited,
        receipt_is_disputed,
        more_than_is_owed,
        dated_far_back,
    )

    def describe(self, draft: Draft, desk: Desk) -> Sequence[Phrase]:
        when, line = checks.on_day(draft.date, desk), {"amount": draft.money, "borrower": desk.borrower(draft)}
        if len(desk.batch) < 2 or any((other.type, other.date) != (draft.type, draft.date) for other in desk.batch):
            return [say("repayment.card", **line, when=when), *particulars(draft), *also_booked(draft, desk)]
        heading = [say("repayment.list_card", when=when)] if draft is desk.batch[0] else []
        return [*heading, say("repayment.list_line", **line), *particulars(draft), *also_booked(draft, desk)]

    def perform(self, draft: Draft, desk: Desk, clerk: Clerk) -> Draft:
        borrower, officer = desk.borrower(draft), desk.sender
        confirmed = confirmations.lock(clerk.conn, draft.reference) if draft.reference else None
        if _other_sum_than_confirmed(draft, desk):
            raise Conflict(f"{draft.reference} was confirmed meanwhile")
        others = [] if desk.answering and desk.answering.kind == "card" else also_booked(draft, desk)
        loan = booking.book(clerk, borrower, desk.loan(draft), _repayment(draft, desk))
        if confirmed:
            suspense.announce_assignment(clerk, confirmed, borrower, draft.money)
            if said := draft.details.get("said"):
                clerk.tell_supervisors(borrower.branch, _sums_differ(confirmed, said, draft, desk))

        number, position = loan.repayments[-1].id, desk.position(loan)
        collector = people.at_work_in(clerk.conn, borrower.branch, draft.details.get("collector"))
        values = {
            "amount": draft.money,
            "borrower": borrower,
            "when": checks.on_day(draft.date, desk),
            "number": number,
        }
        if collector and collector != officer:
            clerk.tell(collector, say("repayment.on_your_account", **values, who=officer))
        if sum(other.type == draft.type for other in desk.batch) > 1:
            clerk.tell(
                officer, say("repayment.booked_in_list", **values, balance=position.outstanding), *particulars(draft)
            )
        else:
            clerk.tell(officer, say("repayment.booked", **values), *particulars(draft), *others)
            clerk.tell(officer, *booking.standing(position))
        if draft.advance and position.arrears:
            clerk.tell(officer, say("repayment.advance_to_arrears"))
        return Draft(type="reverse_repayment", borrower=borrower.id, details={"receipt": str(number)})


ACTIONS = (RecordRepayment,)
