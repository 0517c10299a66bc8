"""A borrower's death. A report stops reminders, a supervisor's confirmation stops interest, and an insurer may pay."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from bot.actions.base import Action
from bot.actions.command import CommandAction, always_a_card
from bot.core.unit_of_work import UnitOfWork
from bot.features.loans import adjusting
from bot.features.loans.loan_checks import a_supervisor_decides
from bot.features.repayments import booking
from bot.features.repayments.duplicates import likely_duplicate
from bot.features.repayments.record import more_than_is_owed, receipt_is_new, repayment_of
from bot.features.repayments.standing import standing
from config.replies import Phrase, say
from graphs import checks
from graphs.catalogue.arguments import Arguments, Borrower, Code, Day, Sum
from graphs.catalogue.request import Request
from graphs.context import TurnContext
from graphs.findings import Caution, Filled, Finding, Refused
from ledger.drafts import Draft
from ledger.journal import BANK
from ledger.loan import Adjustment, AdjustmentKind, Loan
from ledger.money import Money
from ledger.people import STAFF, SUPERVISORS, Person
from ledger.proposals import Option
from ledger.store.identity import people
from ledger.store.lending import loans
from ledger.store.messaging import requests

TOPIC = "death"


class DeathArguments(Arguments):
    borrower: Borrower
    date: Day = None


class InsuranceArguments(Arguments):
    borrower: Borrower
    amount: Sum = None
    date: Day = None
    reference: Code = None


def withdraw(uow: UnitOfWork, borrower: Person, by: Person, *kinds: str) -> None:
    """Reverse these records of a death on all their loans. Supervisors lose the buttons of a report that waits."""
    for loan in loans.of_borrower(uow.conn, borrower.id):
        while change := loan.last(*kinds):
            loan = adjusting.reverse(uow, loan, change, by)
    for request in requests.of_owner(uow.conn, borrower.id, [TOPIC]):
        uow.decide(request, "voided")


def death_is_news(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    borrower, theirs = ctx.borrower(draft), ctx.loans_of(str(draft.borrower))
    if not theirs:
        yield Refused(say("refuse.no_loan", borrower=borrower))
    elif death := next(filter(None, (loan.last("death") for loan in theirs)), None):
        yield Refused(say("death.known", borrower=borrower, day=death.on))


def is_plainly_the_borrowers(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """From a borrower's phone, "he died" may be about the borrower or about anybody."""
    if draft.flags or not ctx.sender.is_staff:
        yield Caution(draft.type)


class ReportDeath(CommandAction):
    type = "report_death"
    description = "A borrower has died"
    arguments = DeathArguments
    is_harmless = True  # it stops reminders, and the rest waits for a supervisor
    needs_certainty = True
    checks = (checks.borrower_is_theirs, checks.needs("borrower"), checks.paid_on_a_past_day)
    rules = (death_is_news, is_plainly_the_borrowers)

    def drafts_for(self, request: Request) -> Sequence[Draft]:
        """Where a relative is spoken of, it may be the relative who died."""
        is_unclear = any(token.has("relative") for token in request.note.tokens)
        return [draft.flagged("unsure") if is_unclear else draft for draft in super().drafts_for(request)]

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        return [say("death.card", borrower=ctx.borrower(draft), when=checks.on_day(draft.date, ctx))]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> Draft | None:
        borrower, sender, day = ctx.borrower(draft), ctx.sender, draft.date or ctx.today
        withdraw(uow, borrower, sender, "death_report")  # a second report corrects the first
        reported = [
            adjusting.adjust(uow, loan, _on("death_report", day, loan), draft.quote, sender)
            for loan in loans.current(uow.conn, borrower.id)
        ]
        about = {"borrower": borrower, "day": day}
        for reader in _concerned(uow, borrower, sender):
            uow.tell(reader, say("death.reported", **about))
        uow.tell(borrower, say("death.if_mistaken"))
        verdict = {"borrower": borrower.id, "date": day}
        options = [
            Option(label=say("card.confirm"), drafts=(Draft(type=ConfirmDeath.type, **verdict),)),
            Option(label=say("death.not_true"), drafts=(Draft(type=DismissDeath.type, **verdict),)),
        ]
        who = sender if sender.is_staff else say("death.their_phone")
        uow.request(TOPIC, borrower, [say("death.request", who=who, **about)], options, subject=borrower.id)
        return adjusting.undoing(reported[-1]) if sender.is_staff else None


def report_stands(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if not any(loan.last("death_report") for loan in loans.of_borrower(ctx.db, str(draft.borrower))):
        yield Refused(say("death.withdrawn"))


class ConfirmDeath(Action):
    type = "confirm_death"
    roles = SUPERVISORS
    rules = (report_stands,)

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> Draft:
        borrower, day = ctx.borrower(draft), draft.date or ctx.today
        confirmed = [
            adjusting.adjust(uow, loan, _on("death", day, loan), "confirmed", ctx.sender)
            for loan in loans.of_borrower(uow.conn, borrower.id)
            if loan.last("death_report")
        ]
        left = Money.total((ctx.position(loan).outstanding for loan in confirmed), confirmed[0].currency)
        key = "fineract.death_confirmed" if any(loan.core for loan in confirmed) else "death.confirmed"
        news = [say(key, borrower=borrower, day=day, left=left)]
        for reader in _concerned(uow, borrower, ctx.sender):
            uow.tell(reader, *news, *([say("death.ways_to_end")] if left and reader.is_staff else []))
        return adjusting.undoing(confirmed[-1])


class DismissDeath(Action):
    type = "dismiss_death"
    roles = SUPERVISORS
    rules = (report_stands,)

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        dismiss(uow, ctx.borrower(draft), ctx.sender)


def dismiss(uow: UnitOfWork, borrower: Person, by: Person) -> None:
    withdraw(uow, borrower, by, "death", "death_report")
    for reader in _concerned(uow, borrower, by):
        uow.tell(reader, say("death.dismissed", borrower=borrower))


def _on(kind: AdjustmentKind, day: date, loan: Loan) -> Adjustment:
    return Adjustment(kind, max(day, loan.terms.disbursed_on))


def _concerned(uow: UnitOfWork, borrower: Person, sender: Person) -> list[Person]:
    officer = people.at_work_in(uow.conn, borrower.branch, borrower.officer)
    return list({one.id: one for one in (sender, officer, borrower) if one}.values())


def death_is_confirmed(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """With no sum named, the insurer paid all that is left."""
    if draft.loan is None:
        return
    loan = ctx.loan(draft)
    if not loan.last("death"):
        yield Refused(say("death.not_confirmed", borrower=ctx.borrower(draft)))
    elif checks.is_unsaid(draft, "amount") and (left := ctx.position(loan).outstanding):
        yield Filled({"amount": left.major, "flags": draft.flagged("quoted").flags})


class ClaimInsurance(CommandAction):
    type = "claim_insurance"
    description = "The insurer paid the loan of a borrower who died"
    arguments = InsuranceArguments
    roles = STAFF
    moves_money = True
    checks = (
        checks.borrower_is_theirs,
        checks.loan_is_chosen,
        death_is_confirmed,
        checks.amount_is_money,
        checks.needs("borrower", "amount"),
        checks.currency_is_the_branchs,
        checks.paid_on_a_past_day,
    )
    # It goes to the bank, where no cash count would miss it.
    rules = (receipt_is_new, likely_duplicate, more_than_is_owed, always_a_card, a_supervisor_decides)

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        owed = ctx.position(ctx.loan(draft)).outstanding
        values = {"amount": draft.money, "when": checks.on_day(draft.date, ctx), "left": owed - min(owed, draft.money)}
        return [say("death.insurance_card", borrower=ctx.borrower(draft), **values)]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> Draft:
        borrower = ctx.borrower(draft)
        paid = replace(repayment_of(draft, ctx), held_in=BANK, purpose="insurance")
        news = say("death.insurance_paid", amount=draft.money, borrower=borrower)
        uow.tell(borrower, news, purpose="receipt")
        loan = booking.book(uow, borrower, ctx.loan(draft), paid)
        uow.tell(ctx.sender, news, *standing(ctx.position(loan)))
        return Draft(type="reverse_repayment", borrower=borrower.id, details={"receipt": str(loan.repayments[-1].id)})


ACTIONS = (ReportDeath, ConfirmDeath, DismissDeath, ClaimInsurance)
