"""Group meetings: everybody's dues in one message, split payments, savings and holidays."""

from bot.actions.groups import holidays, meetings, savings, splits

ACTIONS = (*meetings.ACTIONS, *splits.ACTIONS, *savings.ACTIONS, *holidays.ACTIONS)
