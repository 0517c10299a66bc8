"""What keeps the cash honest: hand-ins, the digest, freezing, and changes of phone."""

ACTIONS = ()
