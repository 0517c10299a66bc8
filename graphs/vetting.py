"""Released names. See `graphs.conversation.validation`."""

from graphs.conversation.validation import ActionRules
