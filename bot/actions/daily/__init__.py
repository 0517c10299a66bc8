"""An officer's lists, and a borrower's say over reminders."""

from bot.actions.daily import lists, reminders

ACTIONS = (*lists.ACTIONS, *reminders.ACTIONS)
