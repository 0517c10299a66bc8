"""Released names. See `graphs.context`."""

from graphs.context import Message
from graphs.context import TurnContext as Desk
