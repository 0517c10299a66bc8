"""An officer's cash in words, and who may take some off their account."""

from datetime import date

from config.replies import Phrase, say
from graphs.context import TurnContext
from ledger.journal import CASH
from ledger.loan import Account
from ledger.money import Money
from ledger.people import Person
from ledger.store.accounting.cash import Holding
from ledger.store.identity import people

MOST_CODES_NAMED = 10


def holder_of(account: Account, ctx: TurnContext) -> Person | None:
    return ctx.person(account.holder) if account.name == CASH else None


def takes_a_second_person(holder: Person, ctx: TurnContext) -> bool:
    """A supervisor clears another's cash alone, and their own only where the lender has nobody else."""
    sender = ctx.sender
    is_own = holder.id == sender.id and bool(people.supervisors(ctx.db, sender.branch, but=[sender.id]))
    return is_own or not sender.supervises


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
    """The part that was booked under receipt codes which nothing has confirmed yet."""
    codes = list(dict.fromkeys(str(taking.reference) for taking in holding.unconfirmed))
    total = Money(sum(taking.amount for taking in holding.unconfirmed), holding.amount.currency)
    named = ", ".join(codes[:MOST_CODES_NAMED]) + (", ..." if len(codes) > MOST_CODES_NAMED else "")
    return [say("cash.unconfirmed", amount=min(total, holding.amount), codes=named)] if codes else []
