"""An officer's cash, and handing it in. It leaves their account only on a supervisor's word."""

from collections.abc import Iterator, Sequence

from bot.actions.command import CommandAction, always_a_card, blanked, colleague, other_words
from bot.core.unit_of_work import UnitOfWork
from bot.features.cash.holdings import described, under_codes
from config.commands import heard, heard_all
from config.commands.words import after, mentions
from config.replies import Phrase, say, verbatim
from graphs import checks, reading
from graphs.context import TurnContext
from graphs.findings import Caution, Choice, Filled, Finding, Missing, NeedsApproval, Refused
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.journal import BRANCH, Entry, cash_of
from ledger.money import Money
from ledger.people import STAFF, SUPERVISORS, Person
from ledger.proposals import Proposal
from ledger.store import proposals
from ledger.store.accounting import cash, journal
from ledger.store.database import Conflict
from ledger.store.identity import people

SUM_CHECKS = (checks.amount_is_money, checks.needs("amount"), checks.currency_is_the_branchs)


def _sum_in(note: Note) -> dict[str, object]:
    """With its currency and any doubt about it, as the reader takes the answer to "How much?"."""
    asked = (Draft(type=HandIn.type),)
    sums = note.of("sum") or [span for span in note.of("borrower") if span.text.isdigit()]
    words = note.text[sums[0].start : sums[0].end] if len(sums) == 1 else ""
    (answered,) = reading.answer(reading.preparse(words, note.scene), asked, 0, "amount") or asked
    return {"amount": answered.amount, "currency": answered.currency, "doubts": answered.doubts}


class ShowCash(CommandAction):
    type = "show_cash"
    roles = STAFF
    menu = "cash"
    before_answers = False  # "cash" also says how a new loan is paid out

    def hear(self, note: Note, ctx: TurnContext) -> Sequence[Draft]:
        if not ctx.sender.is_staff:
            return []
        if heard("cash.mine", note.text) is not None:
            return [Draft(type=self.type)]
        if heard("cash.all", note.text) is not None:
            return [Draft(type=self.type, details={"branch": ctx.sender.branch} if ctx.sender.supervises else {})]
        names = (slots["who"] for slots in heard_all("cash.of", note.text) if ctx.sender.supervises)
        officer = next(filter(None, (colleague(name, ctx) for name in names)), None)
        return [Draft(type=self.type, details={"officer": officer.id})] if officer else []

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        sender = ctx.sender
        officers = [people.get(ctx.db, draft.details.get("officer", sender.id))]
        if "branch" in draft.details:
            staff = [one for one in people.staff(ctx.db) if one.branch == draft.details["branch"]]
            officers = [one for one in staff if cash.held_by(ctx.db, one)]
        if not officers:
            uow.tell(sender, say("cash.nobody_holds"))
        for officer in officers:
            uow.tell(sender, *described(officer, cash.holding(ctx.db, officer), sender.day_of(ctx.now)))
            for waiting in _waiting_hand_ins(officer, ctx):
                uow.tell(sender, say("cash.waiting", amount=waiting.drafts[0].money))


def _waiting_hand_ins(officer: Person, ctx: TurnContext) -> list[Proposal]:
    closing = ctx.answering and ctx.answering.token
    approvals = [item for item in proposals.open_of(ctx.db, officer.id, ctx.now) if item.kind == "approval"]
    return [item for item in approvals if item.drafts[0].type == HandIn.type and item.token != closing]


def _against_the_book(officer: Person, amount: Money, ctx: TurnContext) -> Iterator[Finding]:
    """Both the officer and the supervisor may report one hand-in."""
    last = cash.last_hand_in(ctx.db, officer)
    if last and (last.amount, last.on) == (amount, officer.day_of(ctx.now)):
        yield Caution(f"counted {last.line}", say("cash.counted_already", officer=officer, amount=amount))
    if amount > (held := cash.held_by(ctx.db, officer)):
        yield Caution("more than is held", say("cash.more_than_held", officer=officer, held=held))


def counted_by_a_supervisor(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    yield from _against_the_book(ctx.sender, draft.money, ctx)
    for waiting in _waiting_hand_ins(ctx.sender, ctx):
        if waiting.drafts[0].amount == draft.amount:
            yield Caution("handed in twice", say("cash.twice", amount=draft.money))
    yield NeedsApproval(say("cash.needs_counting"))


def _card(key: str, officer: Person, draft: Draft, ctx: TurnContext) -> list[Phrase]:
    holding = cash.holding(ctx.db, officer)
    return [say(key, officer=officer, amount=draft.money, held=holding.amount), *under_codes(holding)]


def _take(uow: UnitOfWork, officer: Person, supervisor: Person, amount: Money) -> None:
    """A sum below zero goes back on the officer's account."""
    lines = {BRANCH: amount.minor, cash_of(officer.id): -amount.minor}
    entry = Entry("hand_in", supervisor.id, officer.day_of(uow.now), officer.branch, amount.currency, lines)
    journal.post(uow.conn, [entry], uow.now)
    uow.record_posting(entry, amount=amount.major, currency=amount.currency, officer=officer.id)
    left = cash.held_by(uow.conn, officer)
    rest = "cash.carried_forward" if left.minor > 0 else "cash.over" if left else "cash.square"
    taken = say(
        "cash.taken" if amount.minor > 0 else "cash.undone",
        amount=max(amount, -amount),
        officer=officer,
        supervisor=supervisor,
    )
    for person in (officer, supervisor):
        uow.tell(person, taken, say(rest, officer=officer, amount=max(left, -left)))


def _is_given_to_the_office(note: Note, ctx: TurnContext) -> bool:
    """As in "I gave wekesa 5000"."""
    figures = [span for span in note.spans if span.kind in ("sum", "date") or span.text.isdigit()]
    rest = blanked(note.text, [(span.start, span.end) for span in figures])
    for slots in heard_all("cash.gave", after("cash.i", rest) or rest) if figures else ():
        taker = colleague(slots["who"], ctx)
        if (taker and taker.supervises) or heard("cash.office", slots["who"]) is not None:
            return True
    return False


def sum_is_given(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    held = cash.held_by(ctx.db, ctx.sender)
    if checks.is_unsaid(draft, "amount") and held.minor > 0:
        yield Missing("amount", say("ask.amount"), (Choice(verbatim(held), {"amount": held.major}),))


class HandIn(CommandAction):
    type = "hand_in_cash"
    roles = STAFF
    moves_money = True
    checks = (sum_is_given, *SUM_CHECKS)
    rules = (counted_by_a_supervisor,)

    def hear(self, note: Note, ctx: TurnContext) -> Sequence[Draft]:
        """With a borrower in it, as in "Mary handed in 500", it is a repayment."""
        if not ctx.sender.is_staff or "?" in note.text:
            return []
        if not mentions("cash.handed_in", note.text):
            is_given = _is_given_to_the_office(note, ctx)
            return [Draft(type=self.type, quote=note.text).settled(**_sum_in(note))] if is_given else []
        figures = note.of("sum") or [span for span in note.of("borrower") if span.text.isdigit()]
        if not figures or (note.text.lstrip().startswith(figures[0].text) and figures[0].kind == "borrower"):
            figures = []
        spans = [*figures, *note.of("date")]
        others = other_words(note.text, spans, "cash.handed_in", "cash.around_a_hand_in")
        if len(others) > 2 or any(word.isdigit() or not colleague(word, ctx) for word in others):
            return []
        return [Draft(type=self.type, quote=note.text).settled(**_sum_in(note))]

    def correct(self, note: Note, drafts: tuple[Draft, ...]) -> tuple[Draft, ...] | None:
        return None if note.of("borrower") else reading.correct(note, drafts)

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        return _card("cash.card", ctx.sender, draft, ctx)

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        assert ctx.approver is not None
        _take(uow, ctx.sender, ctx.approver, draft.money)


def _officer(draft: Draft, ctx: TurnContext) -> Person:
    return people.get(ctx.db, draft.details["officer"])


def is_anothers_cash(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    officer = _officer(draft, ctx)
    if officer.id == ctx.sender.id or not ctx.sender.may_see(officer):
        yield Refused(say("cash.not_your_own"))
    elif draft.money.currency != officer.country.currency:
        yield Refused(say("cash.other_currency", officer=officer, currency=officer.country.currency))
    else:
        yield from _against_the_book(officer, draft.money, ctx)
        for waiting in _waiting_hand_ins(officer, ctx):
            yield Caution(f"in place of {waiting.token}", say("cash.in_place_of", amount=waiting.drafts[0].money))


class ReceiveCash(CommandAction):
    """The supervisor gives the sum that they counted, in place of the one that the officer gave."""

    type = "receive_cash"
    roles = SUPERVISORS
    moves_money = True
    checks = SUM_CHECKS
    rules = (is_anothers_cash, always_a_card)

    def hear(self, note: Note, ctx: TurnContext) -> Sequence[Draft]:
        for slots in heard_all("cash.received", note.text) if ctx.sender.supervises else ():
            # "Amina paid 500" is a repayment where a borrower bears that name.
            is_a_borrower = any(span.value for span in reading.preparse(slots["who"], note.scene).of("borrower"))
            if is_a_borrower and not mentions("cash.handed_in", note.text) and not mentions("cash.counted", note.text):
                continue
            words = reading.preparse(slots["sum"], note.scene)
            if any(not span.text.isdigit() for span in words.of("borrower")):
                continue  # "amina paid 500 for Grace"
            if officer := colleague(slots["who"], ctx):
                said = _sum_in(words)
                return [Draft(type=self.type, details={"officer": officer.id}, quote=note.text).settled(**said)]
        return []

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        return _card("cash.received_card", _officer(draft, ctx), draft, ctx)

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        officer = _officer(draft, ctx)
        people.lock(uow.conn, [officer.id])
        for waiting in _waiting_hand_ins(officer, ctx):
            uow.decide(waiting, "replaced")
        _take(uow, officer, ctx.sender, draft.money)


def hand_in_stands(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """The card is for one hand-in, and takes back no other."""
    officer = _officer(draft, ctx)
    last = cash.last_hand_in(ctx.db, officer)
    if officer.id == ctx.sender.id or not ctx.sender.may_see(officer):
        yield Refused(say("cash.not_your_own"))
    elif last is None or draft.details.get("line", str(last.line)) != str(last.line):
        yield Refused(say("cash.nothing_to_undo", officer=officer))
    else:
        details = {**draft.details, "line": str(last.line), "day": last.on.isoformat()}
        yield Filled({"amount": last.amount.major, "currency": last.amount.currency, "details": details})


class UndoHandIn(CommandAction):
    type = "undo_hand_in"
    roles = SUPERVISORS
    moves_money = True
    checks = (hand_in_stands,)
    rules = (always_a_card,)

    def hear(self, note: Note, ctx: TurnContext) -> Sequence[Draft]:
        names = [slots["who"] for slots in heard_all("cash.undo", note.text)] if ctx.sender.is_staff else []
        officers = filter(None, (colleague(name, ctx) for name in names))
        return [Draft(type=self.type, details={"officer": officer.id}) for officer in officers][:1]

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        return [say("cash.undo_card", officer=_officer(draft, ctx), amount=draft.money, day=draft.details["day"])]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        officer = _officer(draft, ctx)
        people.lock(uow.conn, [officer.id])
        if any(isinstance(finding, Refused) for finding in hand_in_stands(draft, ctx)):
            raise Conflict("the hand-in was taken back meanwhile")
        _take(uow, officer, ctx.sender, -draft.money)


ACTIONS = (ShowCash, UndoHandIn, ReceiveCash, HandIn)
