"""The steps of one turn, as they happen. They go into the audit log with the turn's commit."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ledger.store.auditing.audit import Event

Watcher = Callable[[Event], None]


@dataclass
class AuditTrail:
    watcher: Watcher | None = None
    events: list[Event] = field(default_factory=list)
    is_for_admins: bool = False  # the turn holds words about a supervisor, so no branch may read it

    def record(self, name: str, /, *, borrower: str | None = None, text: str | None = None, **detail: object) -> None:
        event = Event(name, detail, borrower, text)
        self.events.append(event)
        if self.watcher:
            self.watcher(event)

    def count(self, name: str) -> int:
        return sum(event.name == name for event in self.events)
