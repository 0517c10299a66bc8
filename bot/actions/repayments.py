"""An officer received money."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from bot.actions.base import Action
from bot.clerk import Clerk
from bot.duties import booking
from bot.duties.handovers import DISPUTE
from bot.money import suspense
from config.replies import Phrase, say
from graphs import checks
from graphs.desk import Desk
from graphs.findings import Caution, Finding, Mended, NeedsApproval, Refused
from ledger.confirmations import SAME_MONEY_WITHIN, Confirmation, is_confirmed
from ledger.drafts import Draft
from ledger.journal import BRANCH, cash_of
from ledger.loan import FRESH_FOR, Account, Repayment
from ledger.money import Money
from ledger.people import STAFF
from ledger.store import confirmations, deposits, loans, people, requests
from ledger.store.database import Conflict
from ledger.store.imports import IMPORTER

BACKDATED_BEYOND = timedelta(days=7)
MOST_ALSO_BOOKED = 3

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
        if not _is_being_reversed(booked, desk):
            reason = say("repayment.reference_booked", reference=draft.reference, number=booked.id, day=booked.on)
            yield Refused(reason, _other_sum_than_confirmed(draft, desk))


def code_is_not_on_savings(draft: Draft, desk: Desk) -> Iterator[Finding]:
    """One payment can hold both, so it is a warning."""
    for saved in deposits.under_code(desk.db, draft.reference) if draft.reference else ():
        yield code_is_shared(saved.reference, saved.number, saved.amount)


def code_is_shared(code: str | None, number: object, amount: Money) -> Caution:
    return Caution(f"shares {code} {number}", say("repayment.code_shared", code=code, number=number, amount=amount))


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


def likely_duplicate(draft: Draft, desk: Desk) -> Iterator[Finding]:
    assert draft.date is not None
    borrower, reason = desk.borrower(draft), f"duplicate {draft.loan} {draft.money}"
    # A gateway is told only the borrower, so the same money may have gone to another of their loans.
    elsewhere = confirmations.booked_elsewhere(desk.db, desk.loan(draft))
    for booked in (*reversed(desk.loan(draft).repayments), *elsewhere):
        is_near = booked.amount == draft.money and abs(booked.on - draft.date) <= SAME_MONEY_WITHIN
        if is_near and booked.stands and booked.booked_by != IMPORTER and not _is_being_reversed(booked, desk):
            values = {"amount": draft.money, "borrower": borrower.name, "day": booked.on, "number": booked.id}
            if is_confirmed(booked) and not draft.reference:
                yield Caution(f"same money {booked.id}", say("repayment.same_money", **values, code=booked.reference))
            else:
                yield Caution(reason, say("repayment.duplicate", **values))
            return
    waiting = [other for item in desk.open_proposals if item.thread == desk.thread for other in item.drafts]
    twins = [other for other in (*waiting, *desk.batch) if _sum_of(other) == _sum_of(draft)]
    if len(twins) > 1:
        yield Caution(reason, say("repayment.duplicate_waiting", amount=draft.money, borrower=borrower.name))


def receipt_is_disputed(draft: Draft, desk: Desk) -> Iterator[Finding]:
    """The sum that the borrower insists on is meant in place of that receipt, not on top of it."""
    fresh = {str(paid.id): paid for paid in desk.loan(draft).repayments if desk.now - paid.booked_at <= FRESH_FOR}
    for dispute in requests.of_owner(desk.db, str(draft.borrower), [DISPUTE]) if fresh else ():
        if (paid := fresh.get(dispute.subject)) and paid.stands and not _is_being_reversed(paid, desk):
            yield Caution(f"disputed {paid.id}", say("card.flag_earlier_stands", said=paid.id))


def more_than_is_owed(draft: Draft, desk: Desk) -> Iterator[Finding]:
    position = desk.position(desk.loan(draft))
    together = [other.money for other in desk.batch if (other.type, other.loan) == (draft.type, draft.loan)]
    if position.status != "written_off" and Money.total(together, draft.money.currency) > position.outstanding:
        warning = say("repayment.overpays", borrower=desk.borrower(draft).name, owed=position.outstanding)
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


def _sum_of(draft: Draft) -> tuple[object, ...]:
    return draft.type, draft.loan, draft.amount, draft.date


def _is_being_reversed(repayment: Repayment, desk: Desk) -> bool:
    return any(
        other.type == "reverse_repayment" and other.details["receipt"] == str(repayment.id) for other in desk.batch
    )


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


def also_booked(draft: Draft, desk: Desk) -> list[Phrase]:
    """The borrower's other sums of that day, in case this is the same money told otherwise."""
    theirs = [paid for loan in desk.loans_of(str(draft.borrower)) for paid in loan.repayments]
    named = {flag.said for flag in draft.flags if flag.kind == "earlier_stands"}
    return [
        say("repayment.also_booked", amount=paid.amount, number=paid.id)
        for paid in theirs
        if paid.on == draft.date and paid.stands and str(paid.id) not in named and not _is_being_reversed(paid, desk)
        if paid.amount != draft.money or draft.type != RecordRepayment.type  # a duplicate has a warning of its own
    ][-MOST_ALSO_BOOKED:]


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
            clerk.tell(officer, say("repayment.booked", **values), *particulars(draft), *booking.standing(position))
        if draft.advance and position.arrears:
            clerk.tell(officer, say("repayment.advance_to_arrears"))
        return Draft(type="reverse_repayment", borrower=borrower.id, details={"receipt": str(number)})


ACTIONS = (RecordRepayment,)
