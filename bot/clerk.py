"""Released names. See `bot.core.unit_of_work`."""

from bot.core.unit_of_work import UnitOfWork as Clerk
