"""An officer's lists: today's round, arrears, and what they have booked. A supervisor's cover the branch."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from typing import ClassVar

from bot.actions.command import CommandAction, blanked, colleague, other_words
from bot.core.unit_of_work import UnitOfWork
from bot.features.groups.names import group_in
from config.commands import heard, heard_all
from config.commands.words import words
from config.replies import Phrase, say
from graphs.context import TurnContext
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.loan import Loan
from ledger.money import Money
from ledger.people import STAFF, Person
from ledger.store.lending import follow_ups, rounds
from ledger.store.lending.rounds import Round

MOST_LISTED = 40  # loans, and promises, in one list
MOST_BOOKINGS_LISTED = 100
MOST_WORDS_IN_A_NAME = 6


class RoundList(CommandAction):
    """A list of the sender's borrowers, or of the one group or officer that they name."""

    words: ClassVar[str]
    roles = STAFF

    def hear(self, note: Note, ctx: TurnContext) -> Sequence[Draft]:
        asking = words(self.words).search(note.text.replace("’", "'")) if ctx.sender.is_staff else None
        if asking is None or note.sums:
            return []
        rest = blanked(note.text, [asking.span()])
        left = other_words(rest, (), "lists.asking")
        if not left:
            return [Draft(type=self.type)]
        if len(left) > MOST_WORDS_IN_A_NAME or any(span.text in note.scene.roster for span in note.of("borrower")):
            return []
        named = group_in(rest, ctx)
        if named and not other_words(blanked(rest, [(named.start, named.end)]), (), "lists.asking"):
            return [Draft(type=self.type, details={"branch": named.branch, "group": named.group})]
        officer = None if note.of("borrower") else colleague(" ".join(left), ctx)
        return [Draft(type=self.type, details={"branch": officer.branch, "officer": officer.id})] if officer else []

    def round_of(self, draft: Draft, sender: Person) -> Round:
        if "branch" in draft.details:
            return Round(draft.details["branch"], draft.details.get("officer"), draft.details.get("group"))
        return Round(sender.branch, officer=None if sender.supervises else sender.id)


class Today(RoundList):
    type = "list_today"
    menu = "today"
    words = "lists.today"
    before_answers = False  # "today" also answers "On which day?"

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        round_, today = self.round_of(draft, ctx.sender), ctx.sender.day_of(ctx.now)
        numbers = rounds.unpaid_since(ctx.db, round_, today, MOST_LISTED + 1, latest_first=True)
        owing = rounds.with_borrowers(ctx.db, numbers[:MOST_LISTED])
        promised = follow_ups.due_on(ctx.db, today, *round_.conditions, limit=MOST_LISTED + 1)
        promisers = rounds.by_id(ctx.db, {promise.borrower for promise in promised})

        lines = [(borrower, _owing(borrower, loan, today)) for borrower, loan in owing]
        for promise in promised[:MOST_LISTED]:
            borrower = promisers[promise.borrower]
            key = (
                "lists.memo"
                if promise.state == "memo"
                else "lists.promised_sum"
                if promise.amount
                else "lists.promised"
            )
            lines.append(
                (borrower, say(key, borrower=borrower, amount=Money(promise.amount or 0, borrower.country.currency)))
            )
        if not lines:
            uow.tell(ctx.sender, say("lists.nobody_today", day=today))
            return
        uow.tell(ctx.sender, say("lists.today", day=today), *_by_group(lines))
        if owing:
            uow.tell(
                ctx.sender, say("lists.due_in_all", total=_total([loan.latest(today).due_now for _, loan in owing]))
            )
        if max(len(numbers), len(promised)) > MOST_LISTED:
            uow.tell(ctx.sender, say("lists.more", most=MOST_LISTED))


class Arrears(RoundList):
    type = "list_arrears"
    menu = "arrears"
    words = "lists.arrears"

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        round_, today = self.round_of(draft, ctx.sender), ctx.sender.day_of(ctx.now)
        numbers = rounds.unpaid_since(ctx.db, round_, today - timedelta(days=1), MOST_LISTED + 1)
        late = [(one, loan.latest(today)) for one, loan in rounds.with_borrowers(ctx.db, numbers[:MOST_LISTED])]
        if not late:
            uow.tell(ctx.sender, say("lists.no_arrears"))
            return
        lines = [say("lists.late", borrower=one, amount=owed.arrears, days=owed.days_late) for one, owed in late]
        total = say("lists.arrears_in_all", total=_total([owed.arrears for _, owed in late]))
        uow.tell(ctx.sender, say("lists.arrears", day=today), *lines, total)
        if len(numbers) > MOST_LISTED:
            uow.tell(ctx.sender, say("lists.more", most=MOST_LISTED))


class BookedToday(CommandAction):
    type = "list_booked"
    roles = STAFF
    menu = "booked"

    def hear(self, note: Note, ctx: TurnContext) -> Sequence[Draft]:
        if ctx.sender.is_staff and heard("lists.booked", note.text) is not None:
            return [Draft(type=self.type)]
        names = [slots["who"] for slots in heard_all("lists.booked_by", note.text)] if ctx.sender.supervises else []
        officers = filter(None, (colleague(name, ctx) for name in names))
        return [Draft(type=self.type, details={"officer": officer.id}) for officer in officers][:1]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        sender, officer = ctx.sender, draft.details.get("officer")
        midnight = datetime.combine(sender.day_of(ctx.now), time.min, sender.country.zone)
        booked = rounds.booked_by(ctx.db, officer or sender.id, midnight)
        if not booked:
            uow.tell(sender, say("lists.nothing_booked_by" if officer else "lists.nothing_booked", officer=officer))
            return
        shown = booked[-MOST_BOOKINGS_LISTED:]
        borrowers = rounds.by_id(ctx.db, {booking.borrower for booking in shown})
        uow.tell(sender, say("lists.booked_by" if officer else "lists.booked", officer=officer))
        for borrower, paid in shown:
            key = "lists.booking" if paid.stands else "lists.booking_reversed"
            uow.tell(sender, say(key, borrower=borrowers[borrower], amount=paid.amount, number=paid.id))
        standing = [booking.repayment.amount for booking in booked if booking.repayment.stands]
        for currency in sorted({booking.repayment.amount.currency for booking in booked}):
            sums = [amount for amount in standing if amount.currency == currency]
            uow.tell(sender, say("lists.booked_in_all", count=len(sums), total=Money.total(sums, currency)))


def _owing(borrower: Person, loan: Loan, today: date) -> Phrase:
    position = loan.latest(today)
    key = "lists.late" if position.days_late else "lists.due"
    return say(key, borrower=borrower, amount=position.due_now, days=position.days_late)


def _by_group(lines: list[tuple[Person, Phrase]]) -> Iterator[Phrase]:
    groups: defaultdict[str, list[Phrase]] = defaultdict(list)
    for borrower, line in sorted(lines, key=lambda line: line[0].name):
        groups[borrower.group_name or ""].append(line)
    for group in sorted(groups, key=lambda group: (not group, group)):
        if group or len(groups) > 1:
            yield say("lists.group" if group else "lists.no_group", group=group)
        yield from groups[group]


def _total(sums: list[Money]) -> Money:
    return Money.total(sums, sums[0].currency)


ACTIONS = (Today, Arrears, BookedToday)
