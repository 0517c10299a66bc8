"""How a turn can end. Money moves only on `done`."""

from typing import Literal

Outcome = Literal["done", "confirm", "approval", "ask", "refused", "handover", "none"]
