"""An officer proposes a loan and sees what it costs. Once a supervisor approves, it is paid out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import ClassVar, cast

from bot.actions.command import CommandAction, always_a_card, days_ahead
from bot.core.unit_of_work import UnitOfWork
from bot.features.groups.calendar import first_meeting_due
from bot.features.loans import cautions, key_facts, origination, proposed_terms
from bot.features.loans.loan_checks import borrower_is_alive
from bot.features.loans.product_checks import (
    product_gives_the_rest,
    product_objections,
    schedule_objections,
    terms_are_given,
)
from bot.features.loans.proposal_parser import with_group, with_words, without_relative
from bot.features.loans.proposed_terms import CardTerms, StatedTerms, payout_of, settled_by
from bot.features.payments.outgoing import payouts
from bot.features.payments.outgoing.payout_states import sandbox_notice
from bot.features.payments.outgoing.send_payment import gateway_objection, sender_may_pay
from config.commands.words import after, words
from config.replies import Phrase, say
from graphs import checks, reading
from graphs.catalogue.action import ArgumentsModel
from graphs.catalogue.arguments import Borrower, Phone, Sum
from graphs.catalogue.groups import group_called
from graphs.catalogue.request import Request
from graphs.context import TurnContext
from graphs.findings import Check, Filled, Finding, Missing, NeedsApproval, Refused
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.journal import BANK, BRANCH
from ledger.money import Money
from ledger.payments import Payment
from ledger.people import STAFF, Person
from ledger.proposals import Question
from ledger.schedule import Frequency, Terms
from ledger.store import locks
from ledger.store.identity import people
from ledger.store.lending import disbursements, rounds

FIRST_ID = 1001
ROUND_SUM = 50  # an id that is a multiple of it would read as a sum
LENDING_TYPES = ("propose_loan", "top_up_loan")
PAID_BY_HAND_FROM = {"cash": BRANCH, "bank": BANK}


class LoanArguments(StatedTerms, CardTerms):
    borrower: Borrower = None
    amount: Sum
    target: Phone = None
    name: str = ""  # of a new borrower


def borrower_is_known(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if draft.borrower or draft.doubt_about("borrower"):
        return
    if "name" not in draft.details:
        yield Missing("borrower", say("lending.who"))
    elif draft.target is None and draft.details.get("payout") == "mobile":
        yield Missing("target", say("lending.phone", name=draft.details["name"]))
    for known in people.borrowers_with_phone(ctx.db, draft.target) if draft.target else ():
        if known.name.casefold() == draft.details.get("name", "").casefold() and ctx.sender.may_see(known):
            yield Filled({"borrower": known.id})


def terms_of(draft: Draft, ctx: TurnContext) -> Terms:
    return proposed_terms.terms_from(draft.details, draft.money, ctx.sender.day_of(ctx.now), ctx.settings)


def _payout(draft: Draft, ctx: TurnContext) -> Money:
    return payout_of(draft.details, terms_of(draft, ctx))


def _borrower(draft: Draft, ctx: TurnContext) -> Person:
    """As they are, or as they will be entered."""
    if draft.borrower:
        return ctx.borrower(draft)
    asked = LoanArguments.of(draft)
    return newcomer(asked.name, draft.target, asked.group, ctx)


def newcomer(name: str, phone: str | None, group: str, ctx: TurnContext) -> Person:
    """A borrower of the sender's, with no id yet."""
    officer = ctx.sender
    group_name = group_called(group, rounds.groups_of(ctx.db, officer.branch)) if group else None
    person = Person("", name, "borrower", officer.branch, officer.country_code, phone)
    return replace(person, language=officer.language, officer=officer.id, group_name=group_name)


def terms_are_possible(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    yield from product_objections(draft.details, terms_of(draft, ctx), ctx)
    yield from schedule_objections(terms_of(draft, ctx), _payout(draft, ctx))


def goes_to_the_registered_number(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    borrower = _borrower(draft, ctx)
    if draft.target not in (None, borrower.phone):
        yield Refused(say("lending.other_number", borrower=borrower))
    if LoanArguments.of(draft).payout in PAID_BY_HAND_FROM:
        return
    yield from sender_may_pay(draft, ctx)
    payout = _payout(draft, ctx)
    most = Money.of(ctx.settings.payments.most_at_once[payout.currency], payout.currency)
    if borrower.phone is None:
        yield Refused(say("lending.no_phone", borrower=borrower))
    elif not borrower.is_active:
        yield Refused(say("lending.frozen", borrower=borrower))
    elif payout > most:
        yield Refused(say("payment.over_single_limit", most=most))
    elif objection := gateway_objection(ctx.settings, borrower.branch, "mobile", borrower.phone, payout):
        yield Refused(objection)


def what_the_book_knows(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    borrower = _borrower(draft, ctx)
    yield from cautions.about_the_phone(borrower, ctx)
    if draft.borrower:
        yield from cautions.about_other_loans(borrower, ctx, topped_up=draft.loan)
    else:
        yield from cautions.about_a_newcomer(borrower, ctx)
    yield from cautions.about_the_terms(draft.details, terms_of(draft, ctx), borrower.branch, ctx)


def is_not_proposed_already(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """Nor can the second of two like cards be approved unseen."""

    def whose(one: Draft) -> str:
        return one.borrower or one.target or LoanArguments.of(one).name.casefold()

    waiting = [other for item in ctx.open_proposals if item.kind == "approval" for other in item.drafts]
    if whose(draft) in [whose(one) for one in waiting if one.type in LENDING_TYPES]:
        yield Refused(say("lending.waits_already"))
    elif draft.borrower and disbursements.under_way(ctx.db, draft.borrower):
        yield Refused(say("lending.on_its_way", borrower=ctx.borrower(draft)))


def a_supervisor_agrees(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    yield NeedsApproval(say("lending.needs_supervisor"))


class ProposeLoan(CommandAction):
    type = "propose_loan"
    description = "Propose a new loan, for a new borrower or one in the book"
    belongs_to_core = True
    arguments: ClassVar[ArgumentsModel] = LoanArguments
    roles = STAFF
    moves_money = True
    checks: ClassVar[Sequence[Check]] = (
        checks.borrower_is_theirs,
        borrower_is_known,
        borrower_is_alive,
        checks.amount_is_money,
        checks.needs("amount"),
        checks.currency_is_the_branchs,
        product_gives_the_rest,
        terms_are_given,
    )
    rules: ClassVar[Sequence[Check]] = (
        terms_are_possible,
        goes_to_the_registered_number,
        is_not_proposed_already,
        what_the_book_knows,
        always_a_card,
        a_supervisor_agrees,
    )

    def drafts_for(self, request: Request) -> Sequence[Draft]:
        rest = words("lending.new_loan").sub(" ", request.text.removeprefix("/"), count=1)
        return [with_words(*with_group(Draft(type=self.type), request.within(without_relative(rest))))]

    def answer(self, note: Note, drafts: tuple[Draft, ...], question: Question) -> tuple[Draft, ...] | None:
        (draft,), field, figure = drafts, question.field, note.text.strip()
        if field in ("rate", "instalments") and figure.isascii() and figure.isdigit():
            return (draft.with_details(**{field: figure}),)
        if any(one.borrower and one.amount for one in reading.read_by_grammar(note).drafts):
            return None  # a repayment, which is no part of this loan
        if field == "date":
            return next(((draft.with_details(first_due_said=str(day)),) for day in days_ahead(note)), None)
        if field == "loan" or (field == "borrower" and draft.doubts):
            return super().answer(note, drafts, question)
        answered = with_words(draft, note)
        # Words that give no term only add a flag, and may be a request of their own.
        return (answered,) if answered.settled(flags=draft.flags) != draft else None

    def correct(self, note: Note, drafts: tuple[Draft, ...]) -> tuple[Draft, ...] | None:
        rest = after("lending.make_it", note.text)
        if rest is None or note.of("borrower"):
            return None
        details = {name: value for name, value in drafts[0].details.items() if name not in CardTerms.model_fields}
        return (with_words(drafts[0].settled(details=details), reading.preparse(rest, note.scene)),)

    def rework(self, drafts: tuple[Draft, ...], ctx: TurnContext) -> tuple[Draft, ...]:
        return tuple(self._fixed(draft, ctx) if draft.type == self.type else draft for draft in drafts)

    def _fixed(self, draft: Draft, ctx: TurnContext) -> Draft:
        """The phone, the sums and the first due date are fixed now, so that a later approval does what was shown."""
        if LoanArguments.of(draft).payout == "mobile" and draft.target is None:
            draft = draft.settled(target=_borrower(draft, ctx).phone)
        elif (
            LoanArguments.of(draft).payout != "mobile" and draft.borrower and draft.target == ctx.borrower(draft).phone
        ):
            draft = draft.settled(target=None)
        if "first_due_on" in draft.details:
            return draft
        today, frequency = ctx.sender.day_of(ctx.now), cast(Frequency, draft.details["frequency"])
        meeting = first_meeting_due(ctx.db, _borrower(draft, ctx), frequency, today)
        first_period = proposed_terms.first_period_fixed(draft.details, today, meeting)
        return draft.with_details(**first_period, **self.sums(draft, ctx))

    def sums(self, draft: Draft, ctx: TurnContext) -> dict[str, str]:
        return proposed_terms.sums_fixed(draft.details, draft.money, ctx.settings)

    def heading(self, draft: Draft, ctx: TurnContext) -> Phrase:
        borrower = _borrower(draft, ctx)
        phone = borrower.phone or say("lending.without_phone")
        who = {"borrower": borrower, "name": borrower.name, "phone": phone, "group": borrower.group_name}
        new = "lending.card_new" if borrower.group_name else "lending.card_new_alone"
        return say("lending.card" if draft.borrower else new, amount=terms_of(draft, ctx).principal, **who)

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        borrower, terms = _borrower(draft, ctx), terms_of(draft, ctx)
        lines = [self.heading(draft, ctx), say(f"lending.by_{LoanArguments.of(draft).payout}", phone=borrower.phone)]
        if LoanArguments.of(draft).payout == "mobile":
            lines += sandbox_notice(str(ctx.settings.payments.gateway_of(borrower.branch)))
        return lines + key_facts.in_short(terms, settled_by(draft.details, terms.principal.currency))

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        borrower, officer, way = _borrower(draft, ctx), ctx.sender, LoanArguments.of(draft).payout
        terms, payout = terms_of(draft, ctx), _payout(draft, ctx)
        if not draft.borrower:
            borrower = enter(uow, borrower)
        origination.disclose(uow, borrower, officer, terms, settled_by(draft.details, payout.currency))
        if way in PAID_BY_HAND_FROM:
            origination.open_loan(uow, borrower, officer, draft.details, terms, PAID_BY_HAND_FROM[way])
            uow.tell(officer, say(f"lending.give_{way}", amount=payout))
            return
        uow.tell(officer, say("lending.opens_when_paid", borrower=borrower))
        gateway, phone = str(ctx.settings.payments.gateway_of(borrower.branch)), str(borrower.phone)
        details = {**draft.details, "borrower": borrower.id}
        order = Payment(officer.id, borrower.branch, gateway, "mobile", phone, phone, payout, uow.now, "loan", details)
        payouts.order(uow, order)


def enter(uow: UnitOfWork, borrower: Person) -> Person:
    """Add a newcomer to the book, under the next free id."""
    locks.hold(uow.conn, "the next borrower's id")
    number = max(FIRST_ID, rounds.highest_id(uow.conn) + 1)
    while number % ROUND_SUM == 0 or people.find(uow.conn, str(number)):
        number += 1
    borrower = replace(borrower, id=str(number))
    people.add(uow.conn, [borrower])
    uow.trail.record("borrower_added", borrower=borrower.id)
    return borrower


ACTIONS = (ProposeLoan,)
