"""The notes are synthetic: Piper's public-domain LJ Speech voice, as Ogg/Opus."""

from pathlib import Path

import pytest

from bot.media.decoder import Decoder
from bot.media.refusal import Unreadable
from config.countries import COUNTRIES
from config.settings.core import ModelSettings
from config.settings.media import MediaSettings
from tests.bot.media.samples import recording

pytest.importorskip("faster_whisper", reason="needs the voice extra")
np = pytest.importorskip("numpy")

NOTES = Path(__file__).with_name("notes")
DECODER = Decoder(MediaSettings(speech_model="openai/whisper-base", speech_languages=("en",)), ModelSettings())


def hear(data, decoder=DECODER):
    return decoder.decode(data, "voice", "", COUNTRIES["KE"])


def test_a_correction_after_a_long_pause_is_heard():
    from bot.media.files import open_file
    from bot.media.whisper import speech_in

    first, last = (
        speech_in(open_file((NOTES / name).read_bytes(), claims_media=True)) for name in ("paid.ogg", "corrected.ogg")
    )
    heard = hear(recording(np.concatenate([first, np.zeros(31 * 16_000), last]), 16_000))
    assert heard.origin == "voice"
    assert "7712" in heard.text
    assert heard.text.index("4500") < heard.text.index("sorry") < heard.text.index("3500")


@pytest.mark.parametrize("loudness", [0, 0.2])
@pytest.mark.parametrize(("container", "codec"), [("ogg", "libopus"), ("mp4", "aac"), ("mp3", "mp3")])
def test_silence_and_noise_are_not_words(loudness, container, codec):
    noise = np.random.default_rng(1).normal(0, loudness, 32_000)
    with pytest.raises(Unreadable, match="inaudible"):
        hear(recording(noise, 16_000, container, codec))


def test_a_note_with_a_stretch_lost_is_damaged():
    note = bytearray((NOTES / "corrected.ogg").read_bytes())
    note[5000:5040] = bytes(40)
    with pytest.raises(Unreadable, match="damaged"):
        hear(bytes(note))


def test_a_format_that_states_no_length_is_still_held_to_the_limit(monkeypatch):
    monkeypatch.setattr("bot.media.whisper.MAX_SECONDS", 1)
    with pytest.raises(Unreadable, match="too_long"):
        hear(recording(np.zeros(48_000), 16_000, "webm"))


def test_a_model_that_will_not_load_is_advice_for_an_admin(tmp_path):
    decoder = Decoder(MediaSettings(speech_model=str(tmp_path)), ModelSettings())
    with pytest.raises(Unreadable, match=r"Check media\.speech_model") as refusal:
        hear((NOTES / "paid.ogg").read_bytes(), decoder)
    assert refusal.value.reason == "no_voice"
