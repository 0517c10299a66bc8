"""The real bot on the demo's book, with a clock that the test holds."""

import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path

from bot import registry
from bot.app import App
from bot.cli.demo.book import DEMO_SETTINGS
from bot.cli.terminal.dry_run import SetClock
from bot.cli.terminal.lines import Line, send
from bot.messages import Answer
from config.settings import Settings
from graphs.catalogue.arguments import declared
from ledger.drafts import Draft
from ledger.store.auditing import audit
from ledger.store.auditing.verify import faults
from ledger.store.checkpoints import HeldSaver
from ledger.store.database import Database
from ledger.store.gateways import payments
from ledger.store.lending import loans
from ledger.store.maintenance.opening import open_book

NOW = datetime(2026, 3, 11, 7, tzinfo=UTC)  # 10:00 in Nairobi
HESABU = str(Path(sys.executable).with_name("hesabu"))


class Lender:
    def __init__(self, home, **sections):
        self.home = home
        self.clock = SetClock(NOW)
        self.sections = DEMO_SETTINGS | sections
        self.replies = []  # every one so far
        self.app = self._start()
        self._paid_at_first = {loan.id: loan.latest().paid for loan in loans.where(self.app.db)}

    def restart(self, **sections):
        """A new process on the same folder, with these settings changed."""
        self.app.db.close()
        self.sections |= {name: self.sections.get(name, {}) | values for name, values in sections.items()}
        self.app = self._start()

    def reconnect(self):
        """Drop every connection, as a dead process does, but spare the time of a restart."""
        self.app.db.close()
        self.app.db = Database(self.app.db.url)

    def close(self):
        try:
            assert faults(self.app.db) == []
        finally:
            self.app.db.close()

    def wait(self, **time):
        self.clock.now += timedelta(**time)

    def run_scheduled_jobs(self):
        """Run every scheduled job once, and give the messages that they wrote."""
        messages = []
        self.app.before_commit.append(lambda uow: messages.extend(outgoing.public() for outgoing in uow.messages))
        for scheduled in registry.JOBS:
            scheduled.run(self.app)
        self.app.before_commit.pop()
        self.replies += messages
        return messages

    def say(self, who, text=None, **line) -> Answer:
        answer = send(self.app, Line.model_validate({"as": who, "text": text, **line}))
        self.replies += answer.replies
        for action in answer.actions:  # a draft holds no detail that its action has not declared
            assert action.keys() <= {*Draft.model_fields, *declared(self.app.actions[action["type"]].arguments)}, action
        return answer

    def button(self, who, label, nth=-1):
        """The data of the newest button, or the nth, that `who` was shown with this in its label."""
        shown = [button for reply in self.replies if reply["to"] == who for button in reply["buttons"]]
        return [button["data"] for button in shown if label in button["label"]][nth]

    def tap(self, who, label, nth=-1) -> Answer:
        return self.say(who, button=self.button(who, label, nth))

    def booked(self, borrower) -> Decimal:
        """What stands on their loans, over and above the demo's history."""
        return sum(
            (loan.latest().paid.major - (first.major if (first := self._paid_at_first.get(loan.id)) else 0))
            for loan in loans.of_borrower(self.app.db, borrower)
        )

    def payments(self):
        return payments.where(self.app.db)

    def paused_at(self, who):
        graph = self.app.conversation.copy({"checkpointer": HeldSaver(self.app.db, who)})
        return graph.get_state({"configurable": {"thread_id": who}}).next

    def audit(self, event=None):
        return [audit.public(row) for row in audit.after(self.app.db, 0, *audit.matching(event=event))]

    def _start(self):
        settings = Settings(home=self.home, **self.sections)
        return App(settings, open_book(settings), self.clock)


def hesabu(home, *arguments, stdin="", **variables):
    """The installed command, in a process of its own."""
    env = os.environ | {"HESABU_HOME": str(home)} | variables
    return subprocess.run(
        [HESABU, *map(str, arguments)], input=stdin, env=env, capture_output=True, encoding="utf-8", check=False
    )
