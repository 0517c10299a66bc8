"""Making a loan, and forgiving part or all of one."""

from bot.actions.lending import new_loans, waivers

ACTIONS = (*waivers.ACTIONS, *new_loans.ACTIONS)
