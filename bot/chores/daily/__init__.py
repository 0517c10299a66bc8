"""The lender's routine: reminders, promises, old claims and the digest."""

from bot.chores.daily import digest, lapses, reminders

CHORES = (reminders.CHORE, *lapses.CHORES, digest.CHORE)
