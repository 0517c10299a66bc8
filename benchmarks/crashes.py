"""Nothing lost and nothing doubled.

python -m benchmarks.crashes simulate [MESSAGES] [SEED]   the seeded simulation (on TEST_POSTGRES_URL, if it is set)
python -m benchmarks.crashes kill [KILLS] [SEED]          the real `hesabu serve`, under load, and SIGKILL
"""

import logging
import os
import random
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

from sqlalchemy import select

from benchmarks.made_up_lender import made_up_lender, on_telegram
from bot.cli import tune_collector
from bot.core.context import real_clock
from bot.core.logs import set_up_logs
from config.settings import Settings
from ledger.store.gateways import payments
from ledger.store.maintenance.opening import open_book
from ledger.store.messaging.queues import INBOX, OUTBOX
from ledger.store.schema.conversation import inbox, outbox
from tests.crashes import book
from tests.crashes.intentions import Intentions
from tests.crashes.world import World
from tests.lender import hesabu
from tests.postgres import new_database
from tests.servers.loopback import eventually
from tests.serving import Serve

NOTES_A_LIFE = 15
LONGEST_LIFE_S = 2
RARE_SHARE = 0.05  # of intentions, since each writes to the one supervisor, and Telegram limits the rate of a chat


def simulate(messages=100_000, seed=1):
    set_up_logs(Settings(), logging.ERROR)
    tune_collector()
    sizes = {"loans_count": max(200, messages // 10), "most_intentions": messages // 2}
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        database = {"url": stack.enter_context(new_database())} if "TEST_POSTGRES_URL" in os.environ else {}
        return World(seed, Path(folder), **sizes, database=database).run(messages)


def kill(kills=200, seed=1):
    chance = random.Random(seed)
    with (
        made_up_lender(repayments_each=0) as settings,
        on_telegram(settings) as (api, phones),
        closing(open_book(settings)) as db,
    ):
        intentions = Intentions(chance, db, real_clock(), 1000, len(phones), kills * NOTES_A_LIFE, RARE_SHARE)
        serve = Serve(settings.home, **api.variables)
        phones[book.SUPERVISOR] = supervisor = api.user()
        supervisor.has_started = True
        book.link(db, real_clock(), "telegram", {book.SUPERVISOR: supervisor.id})
        api.on_message = _tapping(intentions)
        for _ in range(kills):
            serve.start()
            for _ in range(NOTES_A_LIFE):
                intention = intentions.make(("note", "note", "question", "card", "payment"))
                phones[intention.sender].say(intention.text)
            time.sleep(chance.uniform(0, LONGEST_LIFE_S))
            serve.kill()
        with serve:
            eventually(lambda: _is_at_rest(api, db), timeout_s=1200)

        sent = [(one.payee, int(one.amount.major)) for one in payments.where(db) if one.state != "failed"]
        turns = set(db.execute(select(inbox.c.id, inbox.c.lane)))
        answered = set(db.execute(select(outbox.c.turn, outbox.c.lane).where(outbox.c.state == "done")))
        return intentions.reckon(db, sent) | {
            "unanswered": len(turns - answered),
            "unsound": hesabu(settings.home, "audit", "verify").returncode,
            "messages": len(turns),
            "kills": kills,
        }


def _tapping(intentions):
    """Whoever is shown a card or a question taps the button that they want, twice."""

    def tap(phone, shown):
        for intention in reversed(intentions.all) if shown.buttons else ():
            if intention.is_shown_in(shown.text) and (data := intention.choice(shown.buttons)):
                phone.tap(data)
                phone.tap(data)
                return

    return tap


def _is_at_rest(api, db):
    def is_idle():
        time.sleep(1)
        return not api.updates and not any(queue.backlog(db)[0] for queue in (INBOX, OUTBOX))

    return is_idle() and is_idle()


if __name__ == "__main__":
    report = {"simulate": simulate, "kill": kill}[sys.argv[1]](*map(int, sys.argv[2:]))
    print(report)
    sys.exit(any(report[fault] for fault in ("lost", "doubled", "unanswered", "unsound")))
