"""A borrower's documents, as text files that open on any phone and in any script."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from bot.features.loans import key_facts
from bot.features.repayments.standing import standing
from bot.messages import Attachment
from config.replies import Phrase, has_phrase, render, say, verbatim
from ledger.loan import Loan
from ledger.money import Money
from ledger.people import Person
from ledger.position import Position
from ledger.schedule import Instalment, Terms, schedule

_GAP = verbatim("")


@dataclass(frozen=True, slots=True)
class Documents:
    lender: str
    borrower: Person
    today: date
    language: str  # the reader's

    def statement(self, loans: Sequence[Loan]) -> Attachment:
        return self._file("statement", (line for loan in loans for line in (_GAP, *self._history(loan))))

    def key_facts(self, terms: Terms, settles: Money | None = None) -> Attachment:
        facts = (*key_facts.costs(terms, settles), *key_facts.rights(terms))
        return self._file("key_facts", (_GAP, *facts, _GAP, *_schedule(schedule(terms), terms.principal)))

    def loan_card(self, loans: Sequence[Loan]) -> Attachment:
        """The key facts as they were agreed, and all that has happened since."""
        lines = []
        for loan in loans:
            lines += [_GAP, say("status.loan_number", number=loan.loan_id or loan.id)]
            lines += [*key_facts.of_loan(loan, with_rights=True), _GAP, *self._history(loan)]
        return self._file("loan_card", lines)

    def schedule(self, loan: Loan) -> Attachment:
        return self._file("schedule", (_GAP, *_schedule(loan.instalments, loan.terms.principal)))

    def no_dues(self, loans: Sequence[Loan]) -> Attachment:
        lines = [_GAP, say("status.no_dues", borrower=self.borrower, day=self.today)]
        for loan in loans:
            lent = {
                "number": loan.loan_id or loan.id,
                "principal": loan.terms.principal,
                "day": loan.terms.disbursed_on,
            }
            lines.append(say("status.repaid_in_full", **lent, paid=loan.latest().paid))
        return self._file("no_dues", lines)

    def _file(self, kind: str, body: Iterable[Phrase]) -> Attachment:
        heading = [verbatim(self.lender)] if self.lender else []
        heading.append(say(f"status.{kind}_title", borrower=self.borrower, day=self.today))
        name = re.sub(r"[^A-Za-z0-9-]", "_", f"{kind.replace('_', '-')}-{self.borrower.id}-{self.today}")
        # With the byte order mark, a phone's viewer does not have to guess the encoding.
        content = f"{render([*heading, *body], self.language)}\n".encode("utf-8-sig")
        return Attachment(name=f"{name}.txt", mime_type="text/plain", content=content)

    def _history(self, loan: Loan) -> Iterator[Phrase]:
        position, terms = loan.latest(self.today), loan.terms
        interest = position.money(sum(row.interest for row in loan.instalments))
        yield say("status.lent", principal=terms.principal, day=terms.disbursed_on, interest=interest)
        if position.penalties_charged:
            yield say("status.fees_charged", fees=position.money(position.penalties_charged))
        for change in loan.adjustments:
            if change.stands and has_phrase(f"status.{change.kind}"):
                yield say(f"status.{change.kind}", amount=position.money(change.amount), day=change.on)
        yield say("status.paid_in_all", paid=position.paid)
        yield from standing(position)
        yield from (_GAP, *_repayments(loan), _GAP, *_instalments(loan, position))


def _repayments(loan: Loan) -> Iterator[Phrase]:
    yield say("status.repayments" if loan.repayments else "status.no_repayments")
    for paid in sorted(loan.repayments, key=lambda paid: (paid.on, paid.id)):
        values = {"day": paid.on, "amount": paid.amount, "number": paid.id, "by": paid.booked_by}
        code = f", {paid.reference}" if paid.reference else ""
        yield say("status.repayment" if paid.stands else "status.reversed", **values, code=code)


def _instalments(loan: Loan, position: Position) -> Iterator[Phrase]:
    yield say("status.schedule")
    was_never_repaid = position.is_written_off or position.is_cancelled
    for row, owing in zip(loan.instalments, position.owing, strict=True):
        due = {"day": row.due_on, "amount": position.money(row.total)}
        if owing.total:
            yield say("status.instalment_owing", **due, left=position.money(owing.total))
        elif row.total:
            yield say("status.instalment" if was_never_repaid else "status.instalment_settled", **due)


def _schedule(rows: Sequence[Instalment], balance: Money) -> Iterator[Phrase]:
    yield say("status.schedule")
    for row in rows:
        principal, interest = Money(row.principal, balance.currency), Money(row.interest, balance.currency)
        balance -= principal
        parts = {"amount": principal + interest, "principal": principal, "interest": interest, "balance": balance}
        yield say("facts.row", day=row.due_on, **parts)
