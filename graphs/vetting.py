"""Released names. See `graphs.conversation.validation`."""

from graphs.catalogue.action import ActionRules
