"""Released names. See `graphs.catalogue.action`."""

from graphs.catalogue.action import ActionRules
