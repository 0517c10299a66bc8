"""The base class of everything that the bot can be asked to do."""

from abc import ABC, abstractmethod
from typing import ClassVar

from bot.actions.context import FeatureContext
from bot.core.unit_of_work import UnitOfWork
from graphs.catalogue.action import ActionRules
from graphs.context import TurnContext
from ledger.drafts import Draft


class Action(ActionRules, ABC):
    runs_first: ClassVar[bool] = False

    def __init__(self, app: FeatureContext) -> None:
        self.app = app

    @abstractmethod
    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> Draft | None:
        """Runs in the turn's transaction, once the checks pass again. It may return the draft that undoes it."""
