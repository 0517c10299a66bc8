"""An officer's cash, and handing it in. It leaves their account only on a supervisor's word."""

from collections.abc import Iterator, Sequence

from bot.actions.command import Command, always_a_card, blanked, colleague, other_words
from bot.clerk import Clerk
from bot.duties.holdings import described, under_codes
from config.commands import heard, heard_all
from config.commands.words import after, mentions
from config.replies import Phrase, say, verbatim
from graphs import checks, reading
from graphs.desk import Desk
from graphs.findings import Caution, Choice, Filled, Finding, Missing, NeedsApproval, Refused
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.journal import BRANCH, Entry, cash_of
from ledger.money import Money
from ledger.people import STAFF, SUPERVISORS, Person
from ledger.proposals import Proposal
from ledger.store import cash, journal, people, proposals
from ledger.store.database import Conflict

SUM_CHECKS = (checks.amount_is_money, checks.needs("amount"), checks.currency_is_the_branchs)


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
        if heard("cash.all", note.text) is not None:
            return [Draft(type=self.type, details={"branch": desk.sender.branch} if desk.sender.supervises else {})]
        names = (slots["who"] for slots in heard_all("cash.of", note.text) if desk.sender.supervises)
        officer = next(filter(None, (colleague(name, desk) for name in names)), None)
        return [Draft(type=self.type, details={"officer": officer.id})] if officer else []

    def perform(self, draft: Draft, desk: Desk, clerk: Clerk) -> None:
        sender = desk.sender
        officers = [people.get(desk.db, draft.details.get("officer", sender.id))]
        if "branch" in draft.details:
            staff = [one for one in people.staff(desk.db) if one.branch == draft.details["branch"]]
            officers = [one for one in staff if cash.held_by(desk.db, one)]
        if not officers:
            clerk.tell(sender, say("cash.nobody_holds"))
        for officer in officers:
            clerk.tell(sender, *described(officer, cash.holding(desk.db, officer), sender.day_of(desk.now)))
            for waiting in _waiting_hand_ins(officer, desk):
                clerk.tell(sender, say("cash.waiting", amount=waiting.drafts[0].money))


def _waiting_hand_ins(officer: Person, desk: Desk) -> list[Proposal]:
    closing = desk.answering and desk.answering.token
    approvals = [item for item in proposals.open_of(desk.db, officer.id, desk.now) if item.kind == "approval"]
    return [item for item in approvals if item.drafts[0].type == HandIn.type and item.token != closing]


def _against_the_book(officer: Person, amount: Money, desk: Desk) -> Iterator[Finding]:
    """Both the officer and the supervisor may report one hand-in."""
    last = cash.last_hand_in(desk.db, officer)
    if last and (last.amount, last.on) == (amount, officer.day_of(desk.now)):
        yield Caution(f"counted {last.line}", say("cash.counted_already", officer=officer, amount=amount))
    if amount > (held := cash.held_by(desk.db, officer)):
        yield Caution("more than is held", say("cash.more_than_held", officer=officer, held=held))


def counted_by_a_supervisor(draft: Draft, desk: Desk) -> Iterator[Finding]:
    yield from _against_the_book(desk.sender, draft.money, desk)
    for waiting in _waiting_hand_ins(desk.sender, desk):
        if waiting.drafts[0].amount == draft.amount:
            yield Caution("handed in twice", say("cash.twice", amount=draft.money))
    yield NeedsApproval(say("cash.needs_counting"))


def _card(key: str, officer: Person, draft: Draft, desk: Desk) -> list[Phrase]:
    holding = cash.holding(desk.db, officer)
    return [say(key, officer=officer, amount=draft.money, held=holding.amount), *under_codes(holding)]


def _take(clerk: Clerk, officer: Person, supervisor: Person, amount: Money) -> None:
    """A sum below zero goes back on the officer's account."""
    lines = {BRANCH: amount.minor, cash_of(officer.id): -amount.minor}
    entry = Entry("hand_in", supervisor.id, officer.day_of(clerk.now), officer.branch, amount.currency, lines)
    journal.post(clerk.conn, [entry], clerk.now)
    clerk.record_posting(entry, amount=amount.major, currency=amount.currency, officer=officer.id)
    left = cash.held_by(clerk.conn, officer)
    rest = "cash.carried_forward" if left.minor > 0 else "cash.over" if left else "cash.square"
    taken = say(
        "cash.taken" if amount.minor > 0 else "cash.undone",
        amount=max(amount, -amount),
        officer=officer,
        supervisor=supervisor,
    )
    for person in (officer, supervisor):
        clerk.tell(person, taken, say(rest, officer=officer, amount=max(left, -left)))


def _is_given_to_the_office(note: Note, desk: Desk) -> bool:
    """As in "I gave wekesa 5000"."""
    figures = [span for span in note.spans if span.kind in ("sum", "date") or span.text.isdigit()]
    rest = blanked(note.text, [(span.start, span.end) for span in figures])
    for slots in heard_all("cash.gave", after("cash.i", rest) or rest) if figures else ():
        taker = colleague(slots["who"], desk)
        if (taker and taker.supervises) or heard("cash.office", slots["who"]) is not None:
            return True
    return False


def sum_is_given(draft: Draft, desk: Desk) -> Iterator[Finding]:
    held = cash.held_by(desk.db, desk.sender)
    if checks.is_unsaid(draft, "amount") and held.minor > 0:
        yield Missing("amount", say("ask.amount"), (Choice(verbatim(held), {"amount": held.major}),))


class HandIn(Command):
    type = "hand_in_cash"
    roles = STAFF
    moves_money = True
    checks = (sum_is_given, *SUM_CHECKS)
    rules = (counted_by_a_supervisor,)

    def hear(self, note: Note, desk: Desk) -> Sequence[Draft]:
        """With a borrower in it, as in "Mary handed in 500", it is a repayment."""
        if not desk.sender.is_staff or "?" in note.text:
            return []
        if not mentions("cash.handed_in", note.text):
            is_given = _is_given_to_the_office(note, desk)
            return [Draft(type=self.type, quote=note.text).settled(**_sum_in(note))] if is_given else []
        figures = note.of("sum") or [span for span in note.of("borrower") if span.text.isdigit()]
        if not figures or (note.text.lstrip().startswith(figures[0].text) and figures[0].kind == "borrower"):
            figures = []
        spans = [*figures, *note.of("date")]
        others = other_words(note.text, spans, "cash.handed_in", "cash.around_a_hand_in")
        if len(others) > 2 or any(word.isdigit() or not colleague(word, desk) for word in others):
            return []
        return [Draft(type=self.type, quote=note.text).settled(**_sum_in(note))]

    def correct(self, note: Note, drafts: tuple[Draft, ...]) -> tuple[Draft, ...] | None:
        return None if note.of("borrower") else reading.correct(note, drafts)

    def describe(self, draft: Draft, desk: Desk) -> Sequence[Phrase]:
        return _card("cash.card", desk.sender, draft, desk)

    def perform(self, draft: Draft, desk: Desk, clerk: Clerk) -> None:
        assert desk.approver is not None
        _take(clerk, desk.sender, desk.approver, draft.money)


def _officer(draft: Draft, desk: Desk) -> Person:
    return people.get(desk.db, draft.details["officer"])


def is_anothers_cash(draft: Draft, desk: Desk) -> Iterator[Finding]:
    officer = _officer(draft, desk)
    if officer.id == desk.sender.id or not desk.sender.may_see(officer):
        yield Refused(say("cash.not_your_own"))
    elif draft.money.currency != officer.country.currency:
        yield Refused(say("cash.other_currency", officer=officer, currency=officer.country.currency))
    else:
        yield from _against_the_book(officer, draft.money, desk)
        for waiting in _waiting_hand_ins(officer, desk):
            yield Caution(f"in place of {waiting.token}", say("cash.in_place_of", amount=waiting.drafts[0].money))


class ReceiveCash(Command):
    """The supervisor gives the sum that they counted, in place of the one that the officer gave."""

    type = "receive_cash"
    roles = SUPERVISORS
    moves_money = True
    checks = SUM_CHECKS
    rules = (is_anothers_cash, always_a_card)

    def hear(self, note: Note, desk: Desk) -> Sequence[Draft]:
        for slots in heard_all("cash.received", note.text) if desk.sender.supervises else ():
            # "Amina paid 500" is a repayment where a borrower bears that name.
            is_a_borrower = any(span.value for span in reading.preparse(slots["who"], note.scene).of("borrower"))
            if is_a_borrower and not mentions("cash.handed_in", note.text) and not mentions("cash.counted", note.text):
                continue
            words = reading.preparse(slots["sum"], note.scene)
            if any(not span.text.isdigit() for span in words.of("borrower")):
                continue  # "amina paid 500 for Grace"
            if officer := colleague(slots["who"], desk):
                said = _sum_in(words)
                return [Draft(type=self.type, details={"officer": officer.id}, quote=note.text).settled(**said)]
        return []

    def describe(self, draft: Draft, desk: Desk) -> Sequence[Phrase]:
        return _card("cash.received_card", _officer(draft, desk), draft, desk)

    def perform(self, draft: Draft, desk: Desk, clerk: Clerk) -> None:
        officer = _officer(draft, desk)
        people.lock(clerk.conn, [officer.id])
        for waiting in _waiting_hand_ins(officer, desk):
            clerk.decide(waiting, "replaced")
        _take(clerk, officer, desk.sender, draft.money)


def hand_in_stands(draft: Draft, desk: Desk) -> Iterator[Finding]:
    """The card is for one hand-in, and takes back no other."""
    officer = _officer(draft, desk)
    last = cash.last_hand_in(desk.db, officer)
    if officer.id == desk.sender.id or not desk.sender.may_see(officer):
        yield Refused(say("cash.not_your_own"))
    elif last is None or draft.details.get("line", str(last.line)) != str(last.line):
        yield Refused(say("cash.nothing_to_undo", officer=officer))
    else:
        details = {**draft.details, "line": str(last.line), "day": last.on.isoformat()}
        yield Filled({"amount": last.amount.major, "currency": last.amount.currency, "details": details})


class UndoHandIn(Command):
    type = "undo_hand_in"
    roles = SUPERVISORS
    moves_money = True
    checks = (hand_in_stands,)
    rules = (always_a_card,)

    def hear(self, note: Note, desk: Desk) -> Sequence[Draft]:
        names = [slots["who"] for slots in heard_all("cash.undo", note.text)] if desk.sender.is_staff else []
        officers = filter(None, (colleague(name, desk) for name in names))
        return [Draft(type=self.type, details={"officer": officer.id}) for officer in officers][:1]

    def describe(self, draft: Draft, desk: Desk) -> Sequence[Phrase]:
        return [say("cash.undo_card", officer=_officer(draft, desk), amount=draft.money, day=draft.details["day"])]

    def perform(self, draft: Draft, desk: Desk, clerk: Clerk) -> None:
        officer = _officer(draft, desk)
        people.lock(clerk.conn, [officer.id])
        if any(isinstance(finding, Refused) for finding in hand_in_stands(draft, desk)):
            raise Conflict("the hand-in was taken back meanwhile")
        _take(clerk, officer, desk.sender, -draft.money)


ACTIONS = (ShowCash, UndoHandIn, ReceiveCash, HandIn)
