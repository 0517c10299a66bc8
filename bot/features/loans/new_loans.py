"""An officer proposes a loan and sees its schedule. Once a supervisor approves, it is paid out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

from bot.actions.command import CommandAction, always_a_card, days_ahead
from bot.core.unit_of_work import UnitOfWork
from bot.features.loans import origination
from bot.features.loans.terms_parser import CHOICES, UNSAID, with_words
from bot.features.payments.outgoing import payouts
from bot.features.payments.outgoing.payout_states import sandbox_notice
from bot.features.payments.outgoing.send_payment import gateway_objection, sender_may_pay
from config.commands.words import after, words
from config.replies import Phrase, say
from graphs import checks, reading
from graphs.catalogue.arguments import Arguments, Borrower, Phone, Sum
from graphs.catalogue.groups import group_called
from graphs.catalogue.request import Request
from graphs.context import TurnContext
from graphs.findings import Caution, Choice, Filled, Finding, Missing, NeedsApproval, Refused
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.journal import BRANCH
from ledger.money import Money
from ledger.payments import Payment
from ledger.people import STAFF, Person
from ledger.proposals import Question
from ledger.schedule import MOST_INSTALMENTS, Terms, schedule
from ledger.store import locks
from ledger.store.identity import people
from ledger.store.lending import disbursements, rounds

HIGHEST_RATE = Decimal(365)  # percent a year
LATEST_FIRST_DUE = timedelta(days=180)
FIRST_ID = 1001
ROUND_SUM = 50  # an id that is a multiple of it would read as a sum


class LoanArguments(Arguments):
    borrower: Borrower = None
    amount: Sum
    target: Phone = None
    name: str = ""  # of a new borrower
    group: str = ""
    product: str = ""
    rate: str = ""
    instalments: str = ""
    interest: str = ""
    frequency: str = ""
    payout: str = ""
    first_due_said: str = ""
    first_due_on: str = ""


def borrower_is_known(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if draft.borrower or draft.doubt_about("borrower"):
        return
    if "name" not in draft.details:
        yield Missing("borrower", say("lending.who"))
    elif draft.target is None:
        yield Missing("target", say("lending.phone", name=draft.details["name"]))
    for known in people.borrowers_with_phone(ctx.db, draft.target) if draft.target else ():
        if known.name.casefold() == draft.details.get("name", "").casefold() and ctx.sender.may_see(known):
            yield Filled({"borrower": known.id})


def terms_are_given(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    details = draft.details
    if not 0 <= Decimal(details.get("rate", UNSAID)) <= HIGHEST_RATE:
        yield Missing("rate", say("lending.ask_rate", most=HIGHEST_RATE))
    if not 0 < int(details.get("instalments", 0)) <= MOST_INSTALMENTS:
        yield Missing("instalments", say("lending.ask_instalments", most=MOST_INSTALMENTS))
    for field, values in CHOICES.items():
        if field not in details:
            choices = (Choice(say(f"lending.{value}"), {"details": {**details, field: value}}) for value in values)
            yield Missing(field, say(f"lending.ask_{field}"), tuple(choices))
    if "first_due_said" in details:
        first = date.fromisoformat(details["first_due_said"])
        if not ctx.today < first <= ctx.today + LATEST_FIRST_DUE:
            yield Missing("date", say("lending.ask_first_due", most=LATEST_FIRST_DUE.days))
    if "product" in details and details["product"].casefold() not in ctx.settings.products:
        yield Refused(say("lending.no_product", product=details["product"]))


def _terms(draft: Draft, ctx: TurnContext) -> Terms:
    return origination.terms_from(draft.details, draft.money, ctx.sender.day_of(ctx.now), ctx.settings)


def _borrower(draft: Draft, ctx: TurnContext) -> Person:
    """As they are, or as they will be entered."""
    if draft.borrower:
        return ctx.borrower(draft)
    officer, group = ctx.sender, draft.details.get("group")
    group = group and group_called(group, rounds.groups_of(ctx.db, officer.branch))
    newcomer = Person("", draft.details["name"], "borrower", officer.branch, officer.country_code, draft.target)
    return replace(newcomer, language=officer.language, officer=officer.id, group_name=group)


def goes_to_the_registered_number(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    borrower = _borrower(draft, ctx)
    if draft.target not in (None, borrower.phone):
        yield Refused(say("lending.other_number", borrower=borrower))
    if draft.details["payout"] == "cash":
        return
    yield from sender_may_pay(draft, ctx)
    most = Money.of(ctx.settings.payments.most_at_once[draft.money.currency], draft.money.currency)
    if borrower.phone is None:
        yield Refused(say("lending.no_phone", borrower=borrower))
    elif not borrower.is_active:
        yield Refused(say("lending.frozen", borrower=borrower))
    elif draft.money > most:
        yield Refused(say("payment.over_single_limit", most=most))
    elif objection := gateway_objection(ctx.settings, borrower.branch, "mobile", borrower.phone, draft.money):
        yield Refused(objection)


def what_the_book_knows(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if not draft.borrower and people.borrowers_with_phone(ctx.db, str(draft.target)):
        yield Caution("shared phone", say("phone.shared", phone=draft.target))
    group = None if draft.borrower else _borrower(draft, ctx).group_name
    if group and group not in rounds.groups_of(ctx.db, ctx.sender.branch):
        yield Caution("new group", say("lending.new_group", group=group))
    for loan in ctx.loans_of(draft.borrower) if draft.borrower else ():
        position = ctx.position(loan)
        if position.status == "open":
            key = "lending.owes" if position.arrears else "lending.owes_on_time"
            yield Caution(f"owes {loan.id}", say(key, owed=position.outstanding, arrears=position.arrears))
        elif position.is_written_off:
            yield Caution(f"written off {loan.id}", say("lending.written_off"))


def is_not_proposed_already(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """Nor can the second of two like cards be approved unseen."""
    waiting = [other for item in ctx.open_proposals if item.kind == "approval" for other in item.drafts]
    if (draft.borrower or draft.target) in [one.borrower or one.target for one in waiting if one.type == draft.type]:
        yield Refused(say("lending.waits_already"))
    elif draft.borrower and disbursements.under_way(ctx.db, draft.borrower):
        yield Refused(say("lending.on_its_way", borrower=ctx.borrower(draft)))


def a_supervisor_agrees(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    yield NeedsApproval(say("lending.needs_supervisor"))


class ProposeLoan(CommandAction):
    type = "propose_loan"
    description = "Propose a new loan, for a new borrower or one in the book"
    arguments = LoanArguments
    roles = STAFF
    moves_money = True
    checks = (
        checks.borrower_is_theirs,
        borrower_is_known,
        checks.amount_is_money,
        checks.needs("amount"),
        checks.currency_is_the_branchs,
        terms_are_given,
    )
    rules = (
        goes_to_the_registered_number,
        is_not_proposed_already,
        what_the_book_knows,
        always_a_card,
        a_supervisor_agrees,
    )

    def drafts_for(self, request: Request) -> Sequence[Draft]:
        rest = words("lending.new_loan").sub(" ", request.text.removeprefix("/"))
        return [with_words(Draft(type=self.type), request.within(rest).note)]

    def answer(self, note: Note, drafts: tuple[Draft, ...], question: Question) -> tuple[Draft, ...] | None:
        (draft,), field, figure = drafts, question.field, note.text.strip()
        if field in ("rate", "instalments") and figure.isascii() and figure.isdigit():
            return (draft.with_details(**{field: figure}),)
        if any(one.borrower and one.amount for one in reading.read(note).drafts):
            return None  # a repayment, which is no part of this loan
        if field == "date":
            return next(((draft.with_details(first_due_said=str(day)),) for day in days_ahead(note)), None)
        if field == "borrower" and draft.doubts:
            return super().answer(note, drafts, question)
        answered = with_words(draft, note)
        return (answered,) if answered != draft else None

    def correct(self, note: Note, drafts: tuple[Draft, ...]) -> tuple[Draft, ...] | None:
        rest = after("lending.make_it", note.text)
        if rest is None or note.of("borrower"):
            return None
        details = {name: value for name, value in drafts[0].details.items() if name != "first_due_on"}
        return (with_words(drafts[0].settled(details=details), reading.preparse(rest, note.scene)),)

    def rework(self, drafts: tuple[Draft, ...], ctx: TurnContext) -> tuple[Draft, ...]:
        """The phone and the first due date are fixed now, so that an approval tomorrow does what was shown."""
        (draft,) = drafts
        if draft.details["payout"] == "mobile" and draft.target is None:
            draft = draft.settled(target=_borrower(draft, ctx).phone)
        elif draft.details["payout"] == "cash" and draft.borrower and draft.target == ctx.borrower(draft).phone:
            draft = draft.settled(target=None)
        if "first_due_on" in draft.details:
            return (draft,)
        first = draft.details.get("first_due_said") or schedule(_terms(draft, ctx))[0].due_on.isoformat()
        return (draft.with_details(first_due_on=first),)

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        borrower = _borrower(draft, ctx)
        who = {"borrower": borrower, "name": borrower.name, "phone": borrower.phone, "group": borrower.group_name}
        new = "lending.card_new" if borrower.group_name else "lending.card_new_alone"
        lines = [say("lending.card" if draft.borrower else new, amount=draft.money, **who)]
        lines.append(say(f"lending.by_{draft.details['payout']}", phone=borrower.phone))
        if draft.details["payout"] == "mobile":
            lines += sandbox_notice(str(ctx.settings.payments.gateway_of(borrower.branch)))
        return lines + origination.described(_terms(draft, ctx))

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        borrower, officer = _borrower(draft, ctx), ctx.sender
        if not draft.borrower:
            borrower = replace(borrower, id=_next_id(uow))
            people.add(uow.conn, [borrower])
            uow.trail.record("borrower_added", borrower=borrower.id)
        if draft.details["payout"] == "cash":
            origination.open_loan(uow, borrower, draft.details, draft.money, BRANCH)
            uow.tell(officer, say("lending.opened", borrower=borrower, amount=draft.money), say("lending.give_cash"))
            return
        uow.tell(officer, say("lending.opens_when_paid", borrower=borrower))
        gateway, phone = str(ctx.settings.payments.gateway_of(borrower.branch)), str(borrower.phone)
        details = {**draft.details, "borrower": borrower.id}
        order = Payment(
            officer.id, borrower.branch, gateway, "mobile", phone, phone, draft.money, uow.now, "loan", details
        )
        payouts.order(uow, order)


def _next_id(uow: UnitOfWork) -> str:
    locks.hold(uow.conn, "the next borrower's id")
    number = max(FIRST_ID, rounds.highest_id(uow.conn) + 1)
    while number % ROUND_SUM == 0 or people.find(uow.conn, str(number)):
        number += 1
    return str(number)


ACTIONS = (ProposeLoan,)
