"""The running bot: the application context, the conversation graph and all that is registered."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

from langchain_core.messages import BaseMessage

from bot import registry
from bot.actions.base import Action
from bot.actions.context import FeatureContext
from bot.core import http
from bot.core.context import Clock, real_clock
from bot.core.tracing import set_up_tracing
from config.settings import Settings
from graphs import reading
from graphs.conversation.graph import build_conversation
from graphs.model.client import Attempt, Extractor, chat_model, extractor
from graphs.model.tools import Tool
from graphs.reading.entities.names import Roster
from graphs.reading.note import Note, ParseContext, Reading
from graphs.reading.router import Router, router_in
from ledger.people import Person
from ledger.store.checkpoints import set_up_checkpoints
from ledger.store.database import Database
from ledger.store.identity import people
from ledger.store.lending import rounds

if TYPE_CHECKING:
    from bot.media.decoder import Decoder


class App(FeatureContext):
    def __init__(self, settings: Settings, db: Database, clock: Clock = real_clock, *, dry_run: bool = False) -> None:
        super().__init__(settings, db, clock)
        set_up_checkpoints(db)
        set_up_tracing(settings)
        self.dry_run = dry_run
        self.model = chat_model(settings.model, http.client(settings.model.timeout_s)) if settings.model.name else None
        self.extractor: Extractor | None = self._watched(extractor(self.model)) if self.model else None
        self.rules: Callable[[Note], Reading] = reading.read_by_grammar
        self.conversation = build_conversation()
        self.actions: Mapping[str, Action] = {action.type: action(self) for action in registry.ACTIONS}
        self.before_commit += registry.LISTENERS
        self._rosters: dict[str | None, tuple[int, Roster]] = {}

    @cached_property
    def decoder(self) -> "Decoder":
        from bot.media.decoder import Decoder  # picture libraries, which most runs never need

        return Decoder(self.settings.media, self.settings.model)

    def router(self) -> Router:
        """The lender's own, once `hesabu train` has made one."""
        return router_in(self.settings.home)

    def scene(self, sender: Person, today: date) -> ParseContext:
        own_id = None if sender.is_staff else sender.id
        roster = self._roster(None if sender.role == "admin" else sender.branch)
        return ParseContext(today, sender.country, roster, own_id, self.settings.lender.names_on_receipts)

    def _watched(self, extract: Extractor) -> Extractor:
        def watched(prompt: list[BaseMessage], tools: Sequence[Tool]) -> Attempt:
            attempt = extract(prompt, tools)
            self.failures.note("model", attempt.error)
            return attempt

        return watched

    def _roster(self, branch: str | None) -> Roster:
        version = people.roster_version(self.db)
        if branch not in self._rosters or self._rosters[branch][0] != version:
            roster = Roster(people.borrowers_names(self.db, branch), rounds.groups_of(self.db, branch))
            self._rosters[branch] = version, roster
        return self._rosters[branch][1]
