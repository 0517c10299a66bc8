"""A branch's day in brief, with whatever a dishonest entry would leave behind."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from functools import cached_property
from typing import NamedTuple

from bot.features.cash import holdings
from config.countries import Country
from config.replies import Phrase, has_phrase, say
from ledger.loan import Loan
from ledger.money import Money
from ledger.payments import Payment
from ledger.store.accounting import cash, digests
from ledger.store.database import Reader
from ledger.store.identity import people
from ledger.store.lending import loans, rounds
from ledger.store.messaging import requests

MOST_NAMED = 30  # under each heading, beside those that are large
LARGE_SHARE = 100  # a sum of a hundredth of its heading's total is never left out
LOAN_CHANGES = ("penalty_waiver", "interest_waiver", "write_off", "cancellation", "refund", "reschedule")


class Sized(NamedTuple):
    amount: Money
    line: Phrase


@dataclass
class Digest:
    """The sums are those of `day`. What was done is listed from `since`, where the last digest left off."""

    db: Reader
    branch: str
    country: Country
    day: date
    since: datetime
    now: datetime

    def lines(self) -> list[Phrase]:
        return [
            say("digest.title", branch=self.branch, day=self.day),
            self._collected_against_due(),
            *_under("cash", list(self._cash()), most=None),
            *_by_size("payouts", self._payouts()),
            *_by_size("undos", self._undos()),
            *_by_size("loan_changes", self._loan_changes()),
            *_by_size("backdated", self._backdated()),
            *_under("unreached", list(self._unreached())),
            *_under("waiting", list(self._waiting()), most=None),
        ]

    @cached_property
    def _today(self) -> date:
        return self.country.day_of(self.now)

    def _collected_against_due(self) -> Phrase:
        collected = due = 0
        for loan in digests.loans_due_or_paid(self.db, self.branch, self.day):
            todays = [paid for paid in loan.repayments if paid.on >= self.day and digests.was_collected(paid)]
            collected += sum(paid.amount.minor for paid in todays if paid.on == self.day)
            before = tuple(paid for paid in loan.repayments if paid not in todays)
            due += replace(loan, repayments=before).position(self.day).due_now.minor
        currency = self.country.currency
        return say("digest.collected", collected=Money(collected, currency), due=Money(due, currency))

    def _cash(self) -> Iterator[Phrase]:
        """Also of those who have left or been frozen."""
        for officer in people.staff(self.db):
            if officer.branch != self.branch:
                continue
            if (holding := cash.holding(self.db, officer)).amount:
                yield from holdings.described(officer, holding, self._today)
            if handed_in := cash.handed_in(self.db, officer, self.since):
                key = "digest.handed_in" if handed_in.minor > 0 else "digest.hand_in_undone"
                yield say(key, officer=officer, amount=max(handed_in, -handed_in))

    def _payouts(self) -> Iterator[Sized]:
        """One line a payee, so that many small payments show as their total."""
        by_payee: dict[tuple[str, str], list[Payment]] = defaultdict(list)
        for payment in digests.payouts(self.db, self.branch, self.since):
            by_payee[payment.payee, payment.amount.currency].append(payment)
        for (payee, currency), sent in by_payee.items():
            total = Money.total((payment.amount for payment in sent), currency)
            senders = ", ".join(dict.fromkeys(payment.sender for payment in sent))
            key = "digest.loan_payout" if all(payment.disburses for payment in sent) else "digest.payout"
            yield Sized(total, say(key, amount=total, payee=payee, count=len(sent), by=senders))
        for taken in digests.withdrawals(self.db, self.branch, self.since):
            member = people.get(self.db, taken.borrower)
            yield Sized(
                taken.amount, say("digest.withdrawal", amount=taken.amount, borrower=member, by=taken.booked_by)
            )

    def _loan_changes(self) -> Iterator[Sized]:
        """One that has no sum of its own, such as a cancellation, is as large as its loan."""
        for change in digests.loan_changes(self.db, self.branch, self.since, LOAN_CHANGES):
            lent = loans.get(self.db, change.loan).terms.principal
            amount = Money(change.amount, lent.currency) if change.amount else lent
            what = say(f"digest.change_{change.kind}", amount=amount)
            values = {"what": what, "borrower": people.get(self.db, change.borrower), "by": change.made_by}
            key = "digest.loan_change_undone" if change.reversed_at else "digest.loan_change"
            yield Sized(amount, say(key, **values, undone_by=change.reversed_by, reason=change.reason or "-"))

    def _undos(self) -> Iterator[Sized]:
        for borrower, paid in digests.reversals(self.db, self.branch, self.since):
            values = {"number": paid.id, "amount": paid.amount, "by": paid.reversed_by, "booked_by": paid.booked_by}
            yield Sized(paid.amount, say("digest.undo", borrower=people.get(self.db, borrower), **values))
        for deposit in digests.reversed_deposits(self.db, self.branch, self.since):
            values = {"number": deposit.number, "amount": deposit.amount, "by": deposit.reversed_by}
            whose = {"borrower": people.get(self.db, deposit.borrower), "booked_by": deposit.booked_by}
            yield Sized(deposit.amount, say("digest.undo", **whose, **values))

    def _backdated(self) -> Iterator[Sized]:
        late_entries: dict[int, list[rounds.Booking]] = {}
        for booking in digests.bookings(self.db, self.branch, self.since):
            if booking.repayment.on < self.country.day_of(booking.repayment.booked_at):
                late_entries.setdefault(booking.repayment.loan, []).append(booking)
        for number, entries in late_entries.items():
            if spared := self._fees_spared(loans.get(self.db, number), {entry.repayment.id for entry in entries}):
                borrower, paid = entries[0]
                values = {"number": paid.id, "day": paid.on, "by": paid.booked_by, "fee": spared}
                yield Sized(spared, say("digest.backdated_entry", borrower=people.get(self.db, borrower), **values))

    def _fees_spared(self, loan: Loan, receipts: set[int]) -> Money:
        """Against the loan as it would stand had these been paid on the day that they were booked."""
        as_booked = tuple(
            replace(paid, on=self.country.day_of(paid.booked_at)) if paid.id in receipts else paid
            for paid in loan.repayments
        )
        charged = [one.latest(self._today).penalties_charged for one in (replace(loan, repayments=as_booked), loan)]
        return Money(max(0, charged[0] - charged[1]), loan.currency)

    def _unreached(self) -> Iterator[Phrase]:
        for borrower, count in digests.receipts_unreached(self.db, self.branch, self.since):
            yield say("digest.unreached_receipts", borrower=people.get(self.db, borrower), count=count)

    def _waiting(self) -> Iterator[Phrase]:
        waiting = [one for one in requests.of_branch(self.db, self.branch) if not one.has_expired(self.now)]
        # A claim that has waited long is with two people, and is still one claim.
        matters = {(one.topic or one.kind, one.subject or one.token): one for one in reversed(waiting)}
        kinds = {key: key[0] if has_phrase(f"digest.topic_{key[0]}") else "other" for key in matters}
        for kind, count in sorted(Counter(kinds.values()).items()):
            oldest = min(one.shown_at for key, one in matters.items() if kinds[key] == kind)
            yield say(
                "digest.waiting_kind", kind=say(f"digest.topic_{kind}"), count=count, day=self.country.day_of(oldest)
            )


def start_of(day: date, country: Country) -> datetime:
    return datetime.combine(day, time.min, country.zone)


def since_the_last(db: Reader, branch: str, country: Country, day: date) -> datetime:
    """Where the digest of `day` takes up. With none before it, the day before is covered too."""
    return digests.last_through(db, branch, before=day) or start_of(day - timedelta(days=1), country)


def _by_size(heading: str, found: Iterable[Sized]) -> list[Phrase]:
    """The largest first, so that no number of small ones can hide a large one. What is left out is totalled."""
    lines = sorted(found, key=lambda one: -one.amount.minor)
    total = sum(one.amount.minor for one in lines)
    most = max(MOST_NAMED, sum(one.amount.minor * LARGE_SHARE >= total > 0 for one in lines))
    shown = _under(heading, [one.line for one in lines[:most]], most=None)
    for currency in dict.fromkeys(one.amount.currency for one in lines[most:]):
        rest = [one.amount for one in lines[most:] if one.amount.currency == currency]
        shown.append(say("digest.smaller", count=len(rest), total=Money.total(rest, currency), largest=rest[0]))
    return shown


def _under(heading: str, lines: Sequence[Phrase], most: int | None = MOST_NAMED) -> list[Phrase]:
    if not lines:
        return [say("digest.none", heading=say(f"digest.{heading}"))]
    more = [say("digest.more", count=len(lines) - most)] if most and len(lines) > most else []
    listed = [say("card.listed", line=line) for line in lines[:most]]
    return [say("digest.heading", heading=say(f"digest.{heading}")), *listed, *more]
