from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, ClassVar

from bot.clerk import Clerk
from graphs.desk import Desk
from graphs.vetting import ActionRules
from ledger.drafts import Draft

if TYPE_CHECKING:
    from bot.app import App


class Action(ActionRules, ABC):
    runs_first: ClassVar[bool] = False
    menu: ClassVar[str | None] = None  # its command in the chat app's menu, described by the phrase `menu.<command>`

    def __init__(self, app: App) -> None:
        self.app = app

    @abstractmethod
    def perform(self, draft: Draft, desk: Desk, clerk: Clerk) -> Draft | None:
        """Runs in the turn's transaction, once the checks pass again. It may return the draft that undoes it."""
