"""Where a loan stands, in a few lines."""

from collections.abc import Iterable

from config.countries import COUNTRIES
from config.replies import Phrase, say
from ledger.core_system import CorePosition
from ledger.position import Position
from ledger.settlement import rebate, to_settle


def standing(position: Position) -> list[Phrase]:
    return [*_balance(position), *freshness([position]), *_uncounted(position)]


def freshness(positions: Iterable[Position]) -> list[Phrase]:
    """How old the oldest of these is, where a core system gave them."""
    copies = [position for position in positions if isinstance(position, CorePosition)]
    if not copies:
        return []
    currency = copies[0].terms.principal.currency
    zone = next(country.zone for country in COUNTRIES.values() if country.currency == currency)
    as_of = min(position.as_of for position in copies).astimezone(zone)
    return [say("fineract.as_of", day=as_of.date(), time=f"{as_of:%H:%M}")]


def _uncounted(position: Position) -> list[Phrase]:
    if not (isinstance(position, CorePosition) and position.uncounted):
        return []
    key = "fineract.uncounted" if position.uncounted > 0 else "fineract.uncounted_reversal"
    return [say(key, amount=position.money(abs(position.uncounted)))]


def _balance(position: Position) -> list[Phrase]:
    if position.status != "open":
        key = "cancelled" if position.is_cancelled and not position.split.overpaid else position.status
        return [say(f"status.{key}", overpaid=position.money(position.split.overpaid))]
    lines = [say("status.balance", balance=position.outstanding)]
    if position.arrears:
        lines.append(say("status.arrears", arrears=position.arrears, days=position.days_late))
    if position.penalties:
        lines.append(say("status.penalties", penalties=position.penalties))
    if upcoming := position.next_instalment:
        lines.append(say("status.next", amount=position.money(upcoming.total), day=upcoming.due_on))
    # So that somebody who meant to close the loan, and paid a little too much or too little, finds out.
    if (quote := to_settle(position)) < rebate(position) and position.paid:
        lines.append(say("status.to_clear", amount=quote) if quote else say("status.covered"))
    return lines
