from pathlib import Path

import pytest

from tests.channel_lender import TelegramWire, WhatsAppWire
from tests.servers.media_models import media_models

NOTE = (Path(__file__).parents[1] / "media" / "notes" / "paid.ogg").read_bytes()


@pytest.mark.parametrize("channel", ["telegram", "whatsapp"])
def test_a_voice_note_ends_in_a_card_that_shows_what_was_heard(wired, telegram, whatsapp, channel):
    def send():
        if channel == "telegram":
            amina.send_voice(NOTE)
        else:
            whatsapp.post(amina.message("audio", {"id": whatsapp.keep(NOTE), "mime_type": "audio/ogg", "voice": True}))

    with media_models() as speech:
        speech.answer = {"text": "8832 paid 500."}
        wire = TelegramWire(telegram) if channel == "telegram" else WhatsAppWire(whatsapp)
        lender = wired(wire, media={"speech_url": speech.url})
        amina = lender.phone("amina")
        assert 'I heard: "8832 paid 500."' in lender.hear(send).replies[0]["text"]
    assert NOTE in speech.calls[0][2]
    lender.tap("amina", "Confirm")
    assert lender.booked("8832") == 500
