"""Group meetings: everybody's dues in one message, split payments, savings and holidays."""

ACTIONS = ()
