"""Limits, missing extras and outside services. None of this needs an extra."""

import io
import sys
import wave
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from bot.media import codes, files, speech
from bot.media.decoder import Decoder
from bot.media.refusal import Unreadable
from config.countries import COUNTRIES
from config.settings.core import ModelSettings
from config.settings.media import MediaSettings
from tests.bot.media.samples import saved
from tests.servers.media_models import media_models

NOTE = (Path(__file__).with_name("notes") / "paid.ogg").read_bytes()
BLANK = saved(Image.new("RGB", (64, 64), "white"))
CODE = codes.draw("upi://pay?pa=fig@bank")


def decode(data, kind="file", model=None, **media):
    return Decoder(MediaSettings(**media), model or ModelSettings()).decode(data, kind, "", COUNTRIES["KE"])


def refusal(data, kind="file", **media):
    with pytest.raises(Unreadable) as caught:
        decode(data, kind, **media)
    return caught.value


def silence(seconds):
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 1, 4000, 0, "NONE", ""))
        sound.writeframes(bytes(4000 * seconds))
    return file.getvalue()


@pytest.fixture
def no_extras(monkeypatch):
    monkeypatch.delitem(sys.modules, "bot.media.whisper", raising=False)
    for module in ("av", "faster_whisper", "rapidocr", "onnxruntime"):
        monkeypatch.setitem(sys.modules, module, None)


@pytest.fixture
def service():
    with media_models() as server:
        yield server


@pytest.mark.parametrize(
    ("make", "kind", "reason"),
    [
        (lambda: BLANK + bytes(files.MAX_BYTES), "photo", "too_big"),
        (lambda: saved(Image.new("1", (7000, 6000)))[:200], "photo", "too_many_pixels"),
        (lambda: silence(301), "voice", "too_long"),
        (lambda: NOTE[:-500], "voice", "damaged"),
        (lambda: CODE[:150], "photo", "damaged"),
        (lambda: b"", "file", "damaged"),
        (lambda: b"not a sound", "voice", "damaged"),
        (lambda: b"%PDF-1.7", "file", "unsupported"),
    ],
)
def test_a_bad_file_is_refused_before_any_model_is_needed(no_extras, make, kind, reason):
    assert refusal(make(), kind).reason == reason


@settings(max_examples=100, deadline=None)
@given(
    st.sampled_from([NOTE, CODE, silence(1), saved(Image.new("L", (9, 9)), "JPEG")]), st.integers(0, 80), st.binary()
)
def test_a_mangled_header_opens_or_is_refused(data, position, junk):
    try:
        opened = files.open_file(data[:position] + junk + data[position + len(junk) :], claims_media=True)
        assert isinstance(opened, files.Recording) or files.load_picture(opened).mode == "RGB"
    except Unreadable as refused:
        assert refused.reason in ("damaged", "too_long", "too_many_pixels")


def test_without_an_extra_the_advice_names_it_and_codes_still_read(no_extras):
    voice, photo = refusal(NOTE), refusal(BLANK)
    assert (voice.reason, photo.reason) == ("no_voice", "no_photo")
    assert ".[voice]" in voice.advice
    assert ".[ocr]" in photo.advice
    assert decode(CODE, "voice").text == "upi://pay?pa=fig@bank"


def test_an_endpoint_gets_the_whole_note(no_extras, service):
    service.answer = {"text": " Borrower 7,712 paid 4,500."}
    assert decode(NOTE, speech_url=service.url, speech_key="k1").text == "Borrower 7712 paid 4500."
    [(path, key, body)] = service.calls
    assert (path, key) == ("/v1/audio/transcriptions", "Bearer k1")
    assert NOTE in body


@pytest.mark.parametrize(
    ("status", "answer", "reason", "advice"),
    [
        (200, {"text": "Thank you.", "segments": [{"no_speech_prob": 0.9}]}, "inaudible", ""),
        (200, {"text": " [Music] ..."}, "inaudible", ""),
        (200, ["?"], "no_voice", "media.speech_url"),
        (401, {"error": "bad key k1"}, "no_voice", "media.speech_key"),
        (500, {}, "no_voice", "HTTP 500"),
    ],
)
def test_an_endpoint_that_hears_nothing_or_fails(service, status, answer, reason, advice):
    service.status, service.answer = status, answer
    refused = refusal(NOTE, speech_url=service.url, speech_key="k1")
    assert refused.reason == reason
    assert advice in str(refused)
    assert "k1" not in str(refused)


def test_a_vision_model_copies_a_log_that_ocr_cannot(no_extras, service):
    copied = "| Name | Paid | Balance |\n|---|---|---|\n| Grace | 500 | 900 |\n| Ben | | 700 |"
    service.answer = {"choices": [{"message": {"content": copied}}]}
    model = ModelSettings(base_url=service.url, api_key="text-key")
    assert decode(BLANK, model=model, vision_model="eye").text == "Grace paid 500\nBen paid"
    decode(BLANK, model=model, vision_model="eye", vision_url=service.url)
    assert [key for _, key, _ in service.calls] == ["Bearer text-key", None]
    assert b"data:image/jpeg;base64," in service.calls[0][2]


def test_a_copy_that_was_cut_short_is_not_used(no_extras, service):
    service.answer = {"choices": [{"message": {"content": "Grace 500\nBen 7"}, "finish_reason": "length"}]}
    assert refusal(BLANK, vision_model="eye", vision_url=service.url).reason == "illegible"


@pytest.mark.parametrize(
    ("heard", "tidied"),
    [
        ("8,832 paid 1,20,000.50", "8832 paid 120000.50"),
        ("8-8-3-2, 500", "8832, 500"),
        ("Seven, seven, one, two, five hundred", "7712, five hundred"),
        ("7712,500 and 2 or 3", "7712,500 and 2 or 3"),
    ],
)
def test_a_models_punctuation_of_numbers_is_taken_out(heard, tidied):
    assert speech.tidy(heard) == tidied
