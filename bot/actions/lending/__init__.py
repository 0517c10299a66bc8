"""Making a loan, and forgiving part or all of one."""

from bot.actions.lending import waivers

ACTIONS = (*waivers.ACTIONS,)
