"""The application context that features get: it adds the outside services that they call."""

from functools import cached_property
from typing import TYPE_CHECKING

from bot.core.context import AppContext
from bot.gateways import GATEWAYS
from bot.gateways.base import Gateway

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel


class FeatureContext(AppContext):
    model: "BaseChatModel | None" = None
    dry_run = False

    @cached_property
    def gateways(self) -> dict[str, Gateway]:
        """Those that some branch pays through."""
        chosen = {self.settings.payments.gateway, *self.settings.payments.branch_gateways.values()}
        return {name: GATEWAYS[name](self) for name in chosen if name}
