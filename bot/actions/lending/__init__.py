"""Making a loan, and forgiving part or all of one."""

from bot.actions.lending import new_loans, returned, waivers

ACTIONS = (*waivers.ACTIONS, *new_loans.ACTIONS, *returned.ACTIONS)
