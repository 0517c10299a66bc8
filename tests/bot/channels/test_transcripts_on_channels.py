"""The same conversations as in the terminal, over each channel's real wire.

To keep the suite quick, Telegram and WhatsApp share the scenes out. With TEST_EVERY_SCENE=1 each plays them all.
"""

import os

import pytest

from bot.worker import consumer
from tests.channel_lender import SmsWire, TelegramWire, WhatsAppWire
from tests.transcript import Stage, scenes

CORE = [scene for name in ("everyday", "payments", "second_thoughts") for scene in scenes(f"{name}.chat")]
ON_TELEGRAM, ON_WHATSAPP = (CORE, CORE) if os.environ.get("TEST_EVERY_SCENE") else (CORE[::2], CORE[1::2])

# Those with no payment, reversal or approval, and no booking that goes without a card.
BY_SMS = (
    "A large sum waits",
    "A hedged figure",
    "A promise books nothing",
    "A borrower sees their own loan",
    "Another branch's borrower",
    "More than the loan owes",
    "A correction gives a new card",
    "Cancel, then Confirm",
    "A double tap",
    "A card expires",
    "A duplicate that arises",
)


@pytest.mark.parametrize("script", ON_TELEGRAM)
def test_on_telegram(script, wired, telegram):
    Stage(wired(TelegramWire(telegram))).play(script)
    assert telegram.refusals == []


@pytest.mark.parametrize("script", ON_WHATSAPP)
def test_on_whatsapp(script, wired, whatsapp):
    Stage(wired(WhatsAppWire(whatsapp))).play(script)
    assert whatsapp.refusals == whatsapp.late_statuses == []


@pytest.mark.parametrize("script", [next(scene for scene in CORE if title in scene.id) for title in BY_SMS])
def test_by_sms(script, wired, sms):
    Stage(wired(SmsWire(sms))).play(script)
    assert all(shown.is_gsm for phone in sms.phones.values() for shown in phone.shown)


def test_each_channel_wakes_the_worker_for_its_messages(wired, telegram, whatsapp, sms, monkeypatch):
    monkeypatch.setattr(consumer, "POLL_S", 3600)
    wires = TelegramWire(telegram), WhatsAppWire(whatsapp), SmsWire(sms)
    lender = wired(*wires)
    for wire in wires:
        lender.move("amina", wire)
        Stage(lender).play("amina: balance 8832\nbot: Joseph Kamau")


@pytest.mark.both_databases
def test_a_conversation_follows_its_person_from_channel_to_channel(wired, telegram, whatsapp, sms):
    wires = TelegramWire(telegram), WhatsAppWire(whatsapp), SmsWire(sms)
    lender = wired(*wires)
    stage, on_telegram = Stage(lender), lender.phone("amina")
    stage.play("amina: Mary paid 12,000\nbot: Which Mary?")
    lender.move("amina", wires[1])
    stage.play("amina: Atieno\nbot: Book KES 12,000 from Mary Atieno ... [Confirm]")
    lender.move("amina", wires[2])
    stage.play("amina: make it 11,000\nbot: Book KES 11,000 ... Reply YES\namina taps Confirm\n= booked 2774 11000")
    assert [shown.buttons for shown in on_telegram.shown] == [{}]
