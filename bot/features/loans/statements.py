"""A borrower's statement, as a text file that opens on any phone and in any script."""

import re
from collections.abc import Iterator, Sequence
from datetime import date

from bot.features.repayments.booking import standing
from bot.messages import Attachment
from config.replies import Phrase, render, say, verbatim
from ledger.loan import Loan
from ledger.people import Person

_GAP = verbatim("")


def statement(lender: str, borrower: Person, loans: Sequence[Loan], today: date, language: str) -> Attachment:
    lines = [verbatim(lender)] if lender else []
    lines.append(say("status.statement_title", borrower=borrower, day=today))
    for loan in loans:
        lines += [_GAP, *_of_loan(loan, today)]
    name = re.sub(r"[^A-Za-z0-9-]", "_", f"statement-{borrower.id}-{today}")
    # With the mark, a phone's viewer does not have to guess the encoding.
    content = f"{render(lines, language)}\n".encode("utf-8-sig")
    return Attachment(name=f"{name}.txt", mime_type="text/plain", content=content)


def _of_loan(loan: Loan, today: date) -> Iterator[Phrase]:
    position, terms = loan.latest(today), loan.terms
    interest = position.money(sum(row.interest for row in loan.instalments))
    yield say("status.lent", principal=terms.principal, day=terms.disbursed_on, interest=interest)
    if position.penalties_charged:
        yield say("status.fees_charged", fees=position.money(position.penalties_charged))
    for change in loan.adjustments:
        if change.stands and change.kind.endswith("waiver"):
            yield say(f"status.{change.kind}", amount=position.money(change.amount), day=change.on)
    yield say("status.paid_in_all", paid=position.paid)
    yield from standing(position)

    yield from (_GAP, say("status.repayments" if loan.repayments else "status.no_repayments"))
    for paid in sorted(loan.repayments, key=lambda paid: (paid.on, paid.id)):
        values = {"day": paid.on, "amount": paid.amount, "number": paid.id, "by": paid.booked_by}
        code = f", {paid.reference}" if paid.reference else ""
        yield say("status.repayment" if paid.stands else "status.reversed", **values, code=code)

    yield from (_GAP, say("status.schedule"))
    for row, owing in zip(loan.instalments, position.owing, strict=True):
        due = {"day": row.due_on, "amount": position.money(row.principal + row.interest)}
        if owing.total:
            yield say("status.instalment_owing", **due, left=position.money(owing.total))
        else:
            yield say("status.instalment" if position.is_written_off else "status.instalment_settled", **due)
