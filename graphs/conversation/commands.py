"""Released names. See `graphs.conversation.effects`."""

from graphs.conversation.effects import Decide, Perform, Propose, Tell
