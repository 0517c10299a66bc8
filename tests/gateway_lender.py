"""A lender wired to a stand-in gateway over HTTP. The test decides when the queues run and when callbacks arrive."""

from contextlib import ExitStack, contextmanager
from functools import partial

import httpx
from fastapi import FastAPI

from bot import registry
from bot.core.unit_of_work import MESSAGE_KIND
from bot.features.payments.outgoing import payouts
from bot.gateways.routes import gateway_routes
from bot.turns.direct import converse, no_files
from bot.turns.turn import take_turn
from ledger import journal as accounts
from ledger.confirmations import SUSPENSE
from ledger.store.accounting import journal
from ledger.store.gateways import dispatches
from ledger.store.messaging.queues import INBOX, OUTBOX
from tests.servers.loopback import on_loopback


class GatewayLender:
    def __init__(self, lender, gateway, origin, site, client):
        self.lender, self.gateway, self.origin, self.client = lender, gateway, origin, client
        self._site = site

    def restart(self, **sections):
        self.lender.restart(**sections)
        self._site.router.routes.clear()
        self._site.include_router(gateway_routes(self.lender.app, partial(converse, self.lender.app)))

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
        while INBOX.ready_pools(app.db, app.clock()) or OUTBOX.ready_pools(app.db, app.clock()):
            with app.db.transaction() as conn:
                turns, outbox_tasks = INBOX.claim(conn, 100, app.clock()), OUTBOX.claim(conn, 100, app.clock())
                for outgoing in (job for job in outbox_tasks if job.kind == MESSAGE_KIND):
                    OUTBOX.finish(conn, outgoing, app.clock())
                    self.lender.replies.append({"buttons": []} | outgoing.payload)
            for job in turns:
                take_turn(app, job, no_files)
            for job in (job for job in outbox_tasks if job.kind != MESSAGE_KIND):
                registry.OUTBOX_TASKS[job.kind](app, job)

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
def connect_gateway(lender, stand_in):
    gateway, site = stand_in(lender.clock), FastAPI()
    with ExitStack() as stack:
        origin, public_url = stack.enter_context(on_loopback(gateway.site)), stack.enter_context(on_loopback(site))
        client = stack.enter_context(httpx.Client(base_url=public_url, verify=False))
        connected = GatewayLender(lender, gateway, origin, site, client)
        own = {gateway.name: gateway.settings(origin), "payments": {"gateway": gateway.name}}
        connected.restart(**own, web={"public_url": public_url})
        yield connected
