"""An officer's cash, and handing it in. It leaves their account only on a supervisor's word."""

from collections.abc import Iterator, Sequence

from bot.actions.command import Command, always_a_card, other_words
from bot.clerk import Clerk
from bot.duties.holdings import described
from config.commands import heard, heard_all
from config.commands.words import mentions
from config.replies import Phrase, say
from graphs import checks, reading
from graphs.desk import Desk
from graphs.findings import Caution, Finding, NeedsApproval, Refused
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.journal import BRANCH, Entry, cash_of
from ledger.money import Money
from ledger.people import STAFF, SUPERVISORS, Person
from ledger.proposals import Proposal
from ledger.store import cash, journal, people, proposals

SUM_CHECKS = (checks.amount_is_money, checks.needs("amount"), checks.currency_is_the_branchs)


def _colleague(name: str, desk: Desk) -> Person | None:
    person = desk.person(name)
    return person if person and person.is_staff and desk.sender.may_see(person) else None


def _sum_in(note: Note) -> dict[str, object]:
    """With its currency and any doubt about it, as the reader takes the answer to "How much?"."""
    asked = (Draft(type=HandIn.type),)
    sums = note.of("sum") or [span for span in note.of("borrower") if span.text.isdigit()]
    words = note.text[sums[0].start : sums[0].end] if len(sums) == 1 else ""
    (answered,) = reading.answer(reading.preparse(words, note.scene), asked, 0, "amount") or asked
    return {"amount": answered.amount, "currency": answered.currency, "doubts": answered.doubts}


class ShowCash(Command):
    type = "show_cash"
    roles = STAFF
    menu = "cash"
    before_answers = False  # "cash" also says how a new loan is paid out

    def hear(self, note: Note, desk: Desk) -> Sequence[Draft]:
        if not desk.sender.is_staff:
            return []
        if heard("cash.mine", note.text) is not None:
            return [Draft(type=self.type)]
        names = (slots["who"] for slots in heard_all("cash.of", note.text) if desk.sender.supervises)
        officer = next(filter(None, (_colleague(name, desk) for name in names)), None)
        return [Draft(type=self.type, details={"officer": officer.id})] if officer else []

    def perform(self, draft: Draft, desk: Desk, clerk: Clerk) -> None:
        sender = desk.sender
        officer = people.get(desk.db, draft.details.get("officer", sender.id))
        clerk.tell(sender, *described(officer, cash.holding(desk.db, officer), sender.day_of(desk.now)))
        for waiting in _waiting_hand_ins(officer, desk):
            clerk.tell(sender, say("cash.waiting", amount=waiting.drafts[0].money))


def _waiting_hand_ins(officer: Person, desk: Desk) -> list[Proposal]:
    closing = desk.answering and desk.answering.token
    approvals = [item for item in proposals.open_of(desk.db, officer.id, desk.now) if item.kind == "approval"]
    return [item for item in approvals if item.drafts[0].type == HandIn.type and item.token != closing]


def _more_than_is_held(officer: Person, amount: Money, desk: Desk) -> Iterator[Finding]:
    if amount > (held := cash.held_by(desk.db, officer)):
        yield Caution("more than is held", say("cash.more_than_held", officer=officer, held=held))


def counted_by_a_supervisor(draft: Draft, desk: Desk) -> Iterator[Finding]:
    yield from _more_than_is_held(desk.sender, draft.money, desk)
    for waiting in _waiting_hand_ins(desk.sender, desk):
        if waiting.drafts[0].amount == draft.amount:
            yield Caution("handed in twice", say("cash.twice", amount=draft.money))
    yield NeedsApproval(say("cash.needs_counting"))


def _take(clerk: Clerk, officer: Person, supervisor: Person, amount: Money) -> None:
    lines = {BRANCH: amount.minor, cash_of(officer.id): -amount.minor}
    entry = Entry("hand_in", supervisor.id, officer.day_of(clerk.now), officer.branch, amount.currency, lines)
    journal.post(clerk.conn, [entry], clerk.now)
    clerk.record_posting(entry, amount=amount.major, currency=amount.currency, officer=officer.id)
    left = cash.held_by(clerk.conn, officer)
    rest = "cash.carried_forward" if left.minor > 0 else "cash.over" if left else "cash.square"
    taken = say("cash.taken", amount=amount, officer=officer, supervisor=supervisor)
    for person in (officer, supervisor):
        clerk.tell(person, taken, say(rest, officer=officer, amount=max(left, -left)))


class HandIn(Command):
    type = "hand_in_cash"
    roles = STAFF
    moves_money = True
    checks = SUM_CHECKS
    rules = (counted_by_a_supervisor,)

    def hear(self, note: Note, desk: Desk) -> Sequence[Draft]:
        """With a borrower in it, as in "Mary handed in 500", it is a repayment."""
        if not desk.sender.is_staff or "?" in note.text or not mentions("cash.handed_in", note.text):
            return []
        figures = note.of("sum") or [span for span in note.of("borrower") if span.text.isdigit()]
        if not figures or (note.text.lstrip().startswith(figures[0].text) and figures[0].kind == "borrower"):
            figures = []
        spans = [*figures, *note.of("date")]
        others = other_words(note.text, spans, "cash.handed_in", "cash.around_a_hand_in")
        if len(others) > 2 or any(word.isdigit() or not _colleague(word, desk) for word in others):
            return []
        return [Draft(type=self.type, quote=note.text).settled(**_sum_in(note))]

    def correct(self, note: Note, drafts: tuple[Draft, ...]) -> tuple[Draft, ...] | None:
        return None if note.of("borrower") else reading.correct(note, drafts)

    def describe(self, draft: Draft, desk: Desk) -> Sequence[Phrase]:
        return [say("cash.card", officer=desk.sender, amount=draft.money, held=cash.held_by(desk.db, desk.sender))]

    def perform(self, draft: Draft, desk: Desk, clerk: Clerk) -> None:
        assert desk.approver is not None
        _take(clerk, desk.sender, desk.approver, draft.money)


def _officer(draft: Draft, desk: Desk) -> Person:
    return people.get(desk.db, draft.details["officer"])


def is_anothers_cash(draft: Draft, desk: Desk) -> Iterator[Finding]:
    officer = _officer(draft, desk)
    if officer.id == desk.sender.id or not desk.sender.may_see(officer):
        yield Refused(say("cash.needs_counting"))
    elif draft.money.currency != officer.country.currency:
        yield Refused(say("cash.other_currency", officer=officer, currency=officer.country.currency))
    else:
        yield from _more_than_is_held(officer, draft.money, desk)


class ReceiveCash(Command):
    """The supervisor gives the sum that they counted, in place of the one that the officer gave."""

    type = "receive_cash"
    roles = SUPERVISORS
    moves_money = True
    checks = SUM_CHECKS
    rules = (is_anothers_cash, always_a_card)

    def hear(self, note: Note, desk: Desk) -> Sequence[Draft]:
        for slots in heard_all("cash.received", note.text) if desk.sender.supervises else ():
            if officer := _colleague(slots["who"], desk):
                said = _sum_in(reading.preparse(slots["sum"], note.scene))
                return [Draft(type=self.type, details={"officer": officer.id}, quote=note.text).settled(**said)]
        return []

    def describe(self, draft: Draft, desk: Desk) -> Sequence[Phrase]:
        officer = _officer(draft, desk)
        lines = [say("cash.received_card", officer=officer, amount=draft.money, held=cash.held_by(desk.db, officer))]
        return lines + [say("cash.in_place_of", amount=one.drafts[0].money) for one in _waiting_hand_ins(officer, desk)]

    def perform(self, draft: Draft, desk: Desk, clerk: Clerk) -> None:
        officer = _officer(draft, desk)
        people.lock(clerk.conn, [officer.id])
        for waiting in _waiting_hand_ins(officer, desk):
            clerk.decide(waiting, "replaced")
        _take(clerk, officer, desk.sender, draft.money)


ACTIONS = (ShowCash, ReceiveCash, HandIn)
