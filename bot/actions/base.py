"""The base class of everything that the bot can be asked to do."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar, Literal, NamedTuple

from bot.actions.context import FeatureContext
from bot.core.unit_of_work import UnitOfWork
from graphs.catalogue import arguments
from graphs.catalogue.action import ActionRules
from graphs.context import TurnContext
from ledger.drafts import Draft


class Lock(NamedTuple):
    """A person's lock covers their loans, savings, cash and limits. A branch's covers its own cash."""

    kind: Literal["person", "branch", "code", "payee"]
    name: str


class Action(ActionRules, ABC):
    runs_first: ClassVar[bool] = False

    def __init__(self, app: FeatureContext) -> None:
        self.app = app

    def locks(self, draft: Draft, ctx: TurnContext) -> Iterator[Lock]:
        """What its checks read and another turn could change, beside the sender. All are held before they run again.

        By default that is whomever and whatever the draft names. Money that names none of them is the branch's.
        """
        named = [("person", draft.borrower), ("code", draft.reference), ("payee", draft.target)]
        for argument in arguments.declared(self.arguments).values():
            if argument.slot and argument.slot.kind in ("officer", "person"):
                named.append(("person", draft.details.get(argument.name)))
        yield from (Lock._make(one) for one in named if one[1])
        if self.moves_money and not any(name for kind, name in named if kind != "code"):
            yield Lock("branch", draft.details.get("branch") or ctx.sender.branch)

    @abstractmethod
    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> Draft | None:
        """Runs in the turn's transaction, once the checks pass again. It may return the draft that undoes it."""
