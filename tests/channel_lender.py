"""A `Lender` whose people write through a real channel, to the real worker, on a clock that the test holds."""

import asyncio
import re
from contextlib import ExitStack

from sqlalchemy import func, select

from bot.channels import open_channel
from bot.messages import Answer, Incoming, OutgoingMessage
from ledger.store.identity import accounts, identities, people
from ledger.store.identity.accounts import ChatAccount
from ledger.store.identity.identities import Identity
from ledger.store.messaging.queues import OUTBOX
from ledger.store.schema.conversation import inbox, outbox
from tests.lender import Lender
from tests.servers.loopback import eventually
from tests.serving import served_here


class ChannelLender(Lender):
    """Everybody has a phone on the first wire. `move` gives somebody one on another."""

    def __init__(self, home, *wires, enrolled=True, **sections):
        self.wires, self.using, self._phones, self._seen = wires, {}, [], {}
        self._serving = ExitStack()
        for wire in wires:
            wire.service.reset(clock=lambda: self.clock().timestamp())
            sections[wire.name] = wire.settings | sections.get(wire.name, {})
        super().__init__(home, **sections)
        self._serve()
        with self.app.db.transaction() as conn:
            for person in people.where(conn) if enrolled else []:
                self._link(conn, person, wires[0])

    def stop_serving(self):
        self._serving.close()

    def restart(self, **sections):
        self.stop_serving()
        super().restart(**sections)
        self._serve()

    def close(self):
        self.stop_serving()
        super().close()

    def move(self, who, wire):
        with self.app.db.transaction() as conn:
            self._link(conn, people.get(conn, who), wire)

    def phone(self, who):
        return self.using[who][1]

    def invite(self, who):
        with self.app.db.transaction() as conn:
            return accounts.invite(conn, who, self.clock())

    def say(self, who, text=None, button=None):
        wire, phone = self.using[who]
        return self.hear(lambda: phone.say(text) if button is None else wire.tap(phone, button))

    def tap(self, who, label, nth=-1):
        labels = [button["label"] for reply in self.replies if reply["to"] == who for button in reply["buttons"]]
        if labels[-1:] == ["Show"]:  # a template stood in for the card
            super().tap(who, "Show")
        return super().tap(who, label, nth)

    def hear(self, act):
        """Do something on a phone that makes a turn. The replies are those that then reach the phones."""
        before = self.turns()
        act()
        eventually(lambda: self.turns() > before)
        replies = self.settle()
        result = self.app.db.execute(select(inbox.c.result).order_by(inbox.c.id.desc()).limit(1)).scalar()
        return Answer.model_validate(result | {"replies": replies})

    def write(self, who, text, **fields):
        with self.app.unit_of_work("test") as uow:
            uow.post(OutgoingMessage(to=who, text=text, **fields))
        self.settle()

    def run_scheduled_jobs(self):
        letters = super().run_scheduled_jobs()
        del self.replies[len(self.replies) - len(letters) :]
        return self.settle()

    def settle(self):
        """Wait until nothing is in hand or due, and give what the phones have newly got."""
        self.app.announce_work(OUTBOX)
        eventually(self._is_idle)
        replies = []
        for who, wire, phone in self._phones:
            seen, self._seen[phone] = self._seen.get(phone, 0), len(phone.shown)
            replies += [wire.as_reply(shown) | {"to": who} for shown in phone.shown[seen:]]
        self.replies += replies
        return replies

    def turns(self):
        return self.app.db.execute(select(func.count()).select_from(inbox)).scalar()

    def last_incoming(self):
        return Incoming.model_validate(self.app.db.execute(select(inbox.c.payload).order_by(-inbox.c.id)).scalar())

    def letters(self, state):
        return self.app.db.execute(select(outbox).where(outbox.c.state == state)).all()

    def _is_idle(self):
        with self.app.db.snapshot() as conn:
            if conn.execute(select(inbox.c.id).where(inbox.c.state == "pending")).first():
                return False
            rows = conn.execute(select(outbox).where(outbox.c.state == "pending").order_by(outbox.c.id.desc()))
            firsts = {row.lane: row for row in rows}
        return all(row.lease is None and row.due_at > self.clock() for row in firsts.values())

    def _serve(self):
        self.origin = self._serving.enter_context(served_here(self.app))
        for wire in self.wires:
            wire.connect(self.origin)

    def _link(self, conn, person, wire):
        phone, address = wire.new_phone(conn, person, self.clock())
        accounts.link(conn, ChatAccount(wire.name, address), person.id, self.clock())
        self._phones.append((person.id, wire, phone))
        self.using[person.id] = wire, phone


def ask_channel(app, name, method, *arguments):
    """One call to a channel that is not being served."""

    async def ask():
        channel = open_channel(app, name)
        try:
            return await getattr(channel, method)(*arguments)
        finally:
            await channel.stop()

    return asyncio.run(ask())


class Wire:
    """How `Wired` works one stand-in service."""

    def __init__(self, service):
        self.service = service

    @property
    def settings(self):
        return {name.partition("__")[2].lower(): value for name, value in self.service.variables.items()}

    def connect(self, origin):
        self.service.bot_url = origin

    def tap(self, phone, data):
        phone.tap(data)

    def as_reply(self, shown):
        return {"text": shown.text, "buttons": [{"label": k, "data": v} for k, v in shown.first_buttons.items()]}


class TelegramWire(Wire):
    name = "telegram"

    def connect(self, origin):
        pass

    def new_phone(self, conn, person, now):
        user = self.service.user()
        user.has_started = True
        return user, str(user.id)


class WhatsAppWire(Wire):
    name = "whatsapp"

    def new_phone(self, conn, person, now):
        """They have just written, so their window is open."""
        user = self.service.user(person.phone)
        user.last_wrote = self.service.now()
        identities.save(conn, Identity(self.name, user.user_id, user.user_id, person.phone, last_wrote_at=now))
        return user, user.user_id


class SmsWire(Wire):
    """The codes in a message stand for its buttons."""

    name = "sms"

    def new_phone(self, conn, person, now):
        number = person.phone or f"+2547000009{len(self.service.phones):02}"
        return self.service.phone(number), number

    def tap(self, phone, data):
        phone.say(data)

    def as_reply(self, shown):
        card = re.search(r"Reply (YES \d+) to confirm or (NO \d+) to cancel", shown.text)
        choices = [(label, answer) for answer, label in re.findall(r"Reply (YES \d+) for (.*)", shown.text)]
        buttons = zip(("Confirm", "Cancel"), card.groups(), strict=True) if card else choices
        return {"text": shown.text, "buttons": [{"label": label, "data": data} for label, data in buttons]}
