"""Where a loan stands, in a few lines."""

from config.replies import Phrase, say
from ledger.position import Position
from ledger.settlement import rebate, to_settle


def standing(position: Position) -> list[Phrase]:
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
