"""A lender wired to a stand-in gateway over HTTP. The test decides when the queues run and when callbacks arrive."""

from contextlib import ExitStack, contextmanager

import httpx
from fastapi import FastAPI

from bot import registry
from bot.clerk import LETTER
from bot.gateways.routes import gateway_routes
from bot.money import payouts
from bot.turns.direct import no_files
from bot.turns.turn import take_turn
from ledger import journal as accounts
from ledger.confirmations import SUSPENSE
from ledger.store import dispatches, journal
from ledger.store.queues import INBOX, OUTBOX
from tests.servers.loopback import on_loopback


class Till:
    def __init__(self, lender, gateway, origin, site, client):
        self.lender, self.gateway, self.origin, self.client = lender, gateway, origin, client
        self._site = site

    def restart(self, **sections):
        self.lender.restart(**sections)
        self._site.router.routes.clear()
        self._site.include_router(gateway_routes(self.lender.app))

    def say(self, who, text):
        answer = self.lender.say(who, text)
        self.work()
        return answer

    def tap(self, who, label, nth=-1):
        answer = self.lender.tap(who, label, nth)
        self.work()
        return answer

    def work(self):
        """What the worker would do, one row at a time, until nothing is ready."""
        app = self.lender.app
        while INBOX.has_work(app.db, app.clock()) or OUTBOX.has_work(app.db, app.clock()):
            with app.db.transaction() as conn:
                turns, errands = INBOX.claim(conn, 100, app.clock()), OUTBOX.claim(conn, 100, app.clock())
                for letter in (job for job in errands if job.kind == LETTER):
                    OUTBOX.finish(conn, letter, app.clock())
                    self.lender.replies.append({"buttons": []} | letter.payload)
            for job in turns:
                take_turn(app, job, no_files)
            for job in (job for job in errands if job.kind != LETTER):
                registry.ERRANDS[job.kind](app, job)

    def hear(self, *callbacks):
        """Deliver these callbacks, or else all that wait."""
        for callback in callbacks or self.withhold():
            assert callback.send(self.client).status_code == 200
            self.work()

    def withhold(self):
        waiting, self.gateway.callbacks = self.gateway.callbacks, []
        return waiting

    def wait(self, **time):
        self.lender.wait(**time)
        while dispatches.due(self.lender.app.db, self.lender.clock(), most=1):
            payouts.follow_up(self.lender.app)
        self.work()

    def told(self, who):
        return "\n".join(reply["text"] for reply in self.lender.replies if reply["to"] == who)

    def states(self):
        return [payment.state for payment in self.lender.payments()]

    def balance(self, account, currency="KES"):
        return journal.balance(self.lender.app.db, account, currency).major

    def with_gateway(self, currency="KES"):
        return self.balance(accounts.gateway(self.gateway.name), currency)

    def in_suspense(self, currency="KES"):
        return -self.balance(SUSPENSE, currency)


@contextmanager
def till_with(lender, stand_in):
    gateway, site = stand_in(lender.clock), FastAPI()
    with ExitStack() as stack:
        origin, public_url = stack.enter_context(on_loopback(gateway.site)), stack.enter_context(on_loopback(site))
        client = stack.enter_context(httpx.Client(base_url=public_url, verify=False))
        till = Till(lender, gateway, origin, site, client)
        own = {gateway.name: gateway.settings(origin), "payments": {"gateway": gateway.name}}
        till.restart(**own, web={"public_url": public_url})
        yield till
