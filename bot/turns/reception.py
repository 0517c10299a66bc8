"""Released names. See `bot.core.reception`."""

from bot.core.reception import receive
