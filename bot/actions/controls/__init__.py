"""What keeps the cash honest: hand-ins, the digest, freezing, and changes of phone."""

from bot.actions.controls import cash, digest, freeze, phones

ACTIONS = (*cash.ACTIONS, *digest.ACTIONS, *freeze.ACTIONS, *phones.ACTIONS)
