"""The real worker, one step at a time, in a world where everything fails. The seed settles every choice."""

import asyncio
import json
import random
from contextlib import closing, contextmanager
from datetime import timedelta

from sqlalchemy import event, select

from bot.app import App
from bot.channels.base import Channel, TryLater
from bot.cli.terminal.dry_run import SetClock
from bot.core.reception import receive
from bot.features.payments.outgoing import payouts
from bot.gateways.base import GatewayError, Status, UnknownPayment, Unreachable
from bot.gateways.sandbox import Sandbox
from bot.messages import Incoming
from bot.worker.consumer import CLAIMED_TOGETHER
from bot.worker.worker import Worker
from config.settings import Settings
from graphs.model.client import Attempt
from ledger.store import proposals
from ledger.store.auditing.verify import faults
from ledger.store.gateways import payments
from ledger.store.maintenance.opening import create_book
from ledger.store.messaging import inbox
from ledger.store.messaging.queues import INBOX, OUTBOX
from ledger.store.schema import conversation
from tests.crashes import book
from tests.crashes.intentions import SETTINGS, Intentions
from tests.lender import NOW

OFFICERS = 20
RARE_SHARE = 0.15  # of intentions
CRASH_CHANCE = 0.002  # at each statement and commit
FAULT_CHANCE = 0.1  # at each call to the model, the gateway or the channel
ACCOUNT_FAULT_CHANCE = 0.1  # at each payout
WRONG_CLOCK_CHANCE = 0.05  # at each arrival, and each run of the job that follows payouts up
MOST_ROUNDS_TO_SETTLE = 200


class Crash(BaseException):
    """The process dies: nothing in the bot catches it."""


class World:
    def __init__(self, seed, home, loans_count=200, most_intentions=150, **sections):
        self.chance, self.clock = random.Random(seed), SetClock(NOW)
        settings = Settings(home=home, **SETTINGS, model={"when": "always"}, **sections)
        self.app = App(settings, create_book(settings), self.clock)
        book.fill(self.app.db, NOW, loans_count=loans_count, officers=OFFICERS)
        book.link(
            self.app.db, NOW, "phone", {who: who for who in (*map(book.officer, range(OFFICERS)), book.SUPERVISOR)}
        )
        self.intentions = Intentions(self.chance, self.app.db, NOW, loans_count, OFFICERS, most_intentions, RARE_SHARE)
        self.phones, self.gateway = Phones(self), FlakyGateway(self)
        self.app.gateways["sandbox"], self.app.extractor = self.gateway, self._flaky_model
        self.worker = Worker(self.app, {"phone": self.phones})
        self.unsent, self.sent, self.awaited, self.old_buttons = [], [], {}, []
        self.messages = self.crashes = 0
        self.is_fragile = False
        for engine in self.app.db.engines:
            event.listen(engine, "before_cursor_execute", self.maybe_crash)
            event.listen(engine, "commit", self.maybe_crash)

    def run(self, messages):
        with closing(self.app.db), asyncio.Runner() as runner:
            while self.messages < messages:
                self._people_write()
                self._round(runner, seconds=2)
            for _ in range(MOST_ROUNDS_TO_SETTLE):
                self._round(runner, seconds=20)
                if self._is_at_rest():
                    break
            return self._report()

    def maybe_crash(self, *_, chance=CRASH_CHANCE):
        if self.is_fragile and self.chance.random() < chance:
            self.is_fragile = False
            raise Crash

    def fails(self):
        return self.chance.random() < FAULT_CHANCE

    def _people_write(self):
        for _ in range(self.chance.randint(1, 4)):
            intention = self.intentions.make()
            if intention.kind == "callback":
                self._post(channel="daraja", event=_paybill(intention, self.messages))
            else:
                self._post(intention, address=intention.sender, text=intention.text)
        if self.sent and self.chance.random() < 0.3:
            self.unsent.append(self.chance.choice(self.sent[-200:]))  # delivered again
        if self.old_buttons and self.chance.random() < 0.3:
            owner, data = self.chance.choice(self.old_buttons[-200:])
            self._post(address=self.chance.choice([owner, book.officer(0)]), button=data)

    def _post(self, intention=None, channel="phone", **fields):
        self.messages += 1
        incoming = Incoming(channel=channel, key=str(self.messages), sent_at=self.clock(), **fields)
        self.unsent.append(incoming)
        if intention:
            self.awaited[incoming.key] = intention

    def _round(self, runner, seconds):
        self.is_fragile = True
        try:
            while self.unsent:
                with self._clock_perhaps_wrong():
                    receive(self.app, self.unsent[:1])
                self.sent.append(self.unsent.pop(0))  # only now is it acknowledged
            for queue, handle in ((INBOX, self.worker.take_turn), (OUTBOX, self.worker.run_outbox_task)):
                while jobs := self._claim(queue):
                    for job in self.chance.sample(jobs, len(jobs)):
                        runner.run(handle(job))
            with self._clock_perhaps_wrong():
                payouts.follow_up(self.app)
            self.is_fragile = False
        except Crash:
            self.crashes += 1
            self.app.db.close()
            with self.app.db.transaction() as conn:
                for queue in (INBOX, OUTBOX):
                    queue.release_all(conn, self.clock())
        self._people_answer()
        self.clock.now += timedelta(seconds=seconds)

    @contextmanager
    def _clock_perhaps_wrong(self):
        ahead = timedelta(days=365 * (self.chance.random() < WRONG_CLOCK_CHANCE))
        self.clock.now += ahead
        try:
            yield
        finally:
            self.clock.now -= ahead

    def _claim(self, queue):
        with self.app.db.transaction() as conn:
            room = dict.fromkeys(sorted(queue.ready_pools(conn, self.clock())), CLAIMED_TOGETHER)
            return queue.claim_from_pools(conn, room, self.clock())

    def _people_answer(self):
        for key, intention in list(self.awaited.items()):
            row = inbox.find(self.app.db, "phone", key)
            if row is None or row.state == "pending":
                continue
            del self.awaited[key]
            for reader in dict.fromkeys((intention.sender, book.SUPERVISOR)):
                self._tap(intention, reader, [reply for reply in row.result["replies"] if reply["to"] == reader])

    def _tap(self, intention, reader, replies):
        buttons = {button["label"]: button["data"] for reply in replies for button in reply["buttons"]}
        if data := intention.choice(buttons):
            self._post(intention, address=reader, button=data)
            if self.chance.random() < 0.3:
                self._post(address=reader, button=data)  # a double tap
            # A stray tap on Decline by whoever asked would rightly withdraw the request.
            self.old_buttons += [(reader, other) for label, other in buttons.items() if label != "Decline"]

    def _flaky_model(self, prompt, tools):
        shown = next(message.content for message in reversed(prompt) if "Spans: " in message.content)
        spans = json.loads(shown.split("Spans: ")[1])
        if self.fails():
            return Attempt(None, "APITimeoutError")
        amount = str(self.chance.randrange(90)) if self.chance.random() < 0.3 else spans["sum"][0]
        if "payee" in spans:
            return Attempt([{"intent": "send_payment", "amount": amount, "target": spans["payee"][0]}])
        return Attempt([{"intent": "record_repayment", "amount": amount, "borrower": spans["borrower"][0]}])

    def _is_at_rest(self):
        in_doubt = [one for one in payments.where(self.app.db) if one.state in ("sending", "unknown")]
        is_busy = self.unsent or self.awaited or any(queue.backlog(self.app.db)[0] for queue in (INBOX, OUTBOX))
        return not is_busy and len(in_doubt) == len(self._with_a_supervisor())

    def _with_a_supervisor(self):
        escalated = proposals.open_where(self.app.db, conversation.proposals.c.topic == "unknown_payment")
        return [_party_and_sum(payments.get(self.app.db, int(request.subject))) for request in escalated]

    def _report(self):
        db, turns, letters = self.app.db, conversation.inbox.c, conversation.outbox.c
        answered = set(db.execute(select(letters.turn, letters.lane).where(letters.state == "done")))
        asked = set(db.execute(select(turns.id, turns.lane).where(turns.channel == "phone")))
        in_doubt = self._with_a_supervisor()
        unbooked = sum(
            one.state != "paid" and _party_and_sum(one) in self.gateway.paid.values() for one in payments.where(db)
        )
        return self.intentions.reckon(db, self.gateway.payouts, in_doubt) | {
            "unanswered": len(asked - answered),
            "unsound": len(faults(db)) + unbooked,
            "messages": self.messages,
            "crashes": self.crashes,
            "payments_with_a_supervisor": len(in_doubt),
        }


class Phones(Channel):
    name = "phone"

    def __init__(self, world):
        super().__init__(world.app)
        self._world, self._sent = world, 0

    async def parts(self, address, letter):
        return [letter]

    async def send(self, address, part):
        if self._world.fails():
            raise TryLater("down", after_s=1)
        self._sent += 1
        return str(self._sent)

    async def check(self):
        return "simulated"


class FlakyGateway(Sandbox):
    """It pays a key as often as it is sent, so a second call shows."""

    def __init__(self, world):
        super().__init__(world.app)
        self._world, self.payouts, self.paid = world, [], {}

    def pay(self, payment):
        if self._world.fails():
            raise Unreachable("refused")
        if self._world.chance.random() < ACCOUNT_FAULT_CHANCE:
            return Status("failed", reason="the account is locked", is_account_fault=True)
        self._world.maybe_crash(chance=0.01)
        self.payouts.append(_party_and_sum(payment))
        self.paid[payment.key] = _party_and_sum(payment)
        return self.ask(payment, None)

    def ask(self, payment, trace):
        self._world.maybe_crash(chance=0.01)
        if self._world.fails():
            raise GatewayError("timed out")
        if payment.key not in self.paid:
            raise UnknownPayment
        return Status("paid", receipt=f"SIM{payment.id}")


def _party_and_sum(payment):
    return payment.payee, int(payment.amount.major)


def _paybill(intention, number):
    body = {
        "TransID": f"S{number:09}",
        "TransTime": "20260311100000",
        "TransAmount": f"{intention.amount}.00",
        "BillRefNumber": intention.party,
    }
    return {"gateway": "daraja", "body": body, "kind": "confirmation", "key": ""}
