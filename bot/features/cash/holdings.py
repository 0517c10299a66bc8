"""An officer's cash, in words."""

from datetime import date

from config.replies import Phrase, say
from ledger.money import Money
from ledger.people import Person
from ledger.store.accounting.cash import Holding

MOST_CODES_NAMED = 10


def described(officer: Person, holding: Holding, today: date) -> list[Phrase]:
    held = holding.amount
    if held.minor < 0:
        return [say("cash.over", officer=officer, amount=-held)]
    if holding.since is None:
        return [say("cash.holds", officer=officer, amount=held)]
    days = (today - holding.since).days
    lines = [
        say(
            "cash.holds_since" if days else "cash.holds_today",
            officer=officer,
            amount=held,
            day=holding.since,
            days=days,
        )
    ]
    return lines + under_codes(holding)


def under_codes(holding: Holding) -> list[Phrase]:
    """The part that may not be in notes at all."""
    codes = list(dict.fromkeys(str(taking.reference) for taking in holding.unconfirmed))
    total = Money(sum(taking.amount for taking in holding.unconfirmed), holding.amount.currency)
    named = ", ".join(codes[:MOST_CODES_NAMED]) + (", ..." if len(codes) > MOST_CODES_NAMED else "")
    return [say("cash.unconfirmed", amount=min(total, holding.amount), codes=named)] if codes else []
