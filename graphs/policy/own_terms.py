"""What a borrower's own loan says on the subject of a question. It comes from the book, never from a document."""

from collections.abc import Iterator
from decimal import Decimal
from functools import reduce

from config.replies import Phrase, say
from graphs.policy.words import lexicon
from ledger.loan import Loan
from ledger.money import Money
from ledger.people import Person
from ledger.schedule import LateFee, Terms


def own_terms(subject: str, borrower: Person, loans: list[Loan]) -> list[Phrase]:
    """A line for each loan, if the subject is one that loans differ on."""
    meanings = {name for term in lexicon().terms(subject) if not term.in_phrase for name in term.meanings}
    lines = []
    for loan in (loan for loan in loans if not loan.core):  # a core system's rules are not in the book
        if facts := list(_facts(meanings, loan.terms)):
            terms = reduce(lambda first, second: say("policy.both", first=first, second=second), facts)
            lines.append(say("policy.own_terms", borrower=borrower, principal=loan.terms.principal, terms=terms))
    return lines


def _facts(meanings: set[str], terms: Terms) -> Iterator[Phrase]:
    if "grace" in meanings or ("penalty" in meanings and "early settlement" not in meanings):
        key = {0: "no_grace", 1: "grace_one_day"}.get(terms.grace_days, "grace")
        yield say(f"policy.{key}", days=terms.grace_days)
        if terms.late_fee:
            yield from _late_fee(terms.late_fee, terms.principal.currency)
    if meanings & {"interest", "reducing balance"}:
        yield say(f"policy.interest_{terms.interest_method}", percent=_plain(terms.annual_rate_percent))
    if meanings & {"term", "frequency"}:
        yield say(f"policy.term_{terms.frequency}", count=terms.instalments)


def _late_fee(fee: LateFee, currency: str) -> Iterator[Phrase]:
    fixed, share = Money(fee.fixed, currency), say("policy.late_fee_share", percent=_plain(fee.percent))
    if fixed and fee.percent:
        yield say("policy.late_fee", fee=say("policy.late_fee_both", fixed=fixed, share=share))
    else:
        yield say("policy.late_fee", fee=share if fee.percent else fixed)
    if fee.cap is not None:
        yield say("policy.late_fee_cap", cap=Money(fee.cap, currency))


def _plain(percent: Decimal) -> str:
    return f"{percent.normalize():f}"
