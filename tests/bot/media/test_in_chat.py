"""Files through the whole bot. What was heard comes from a stand-in endpoint; test_voice.py runs Whisper itself."""

import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

from bot.media import codes
from bot.messages import Incoming, Media
from bot.turns.direct import converse
from tests.bot.media.samples import poster, saved, screen
from tests.servers.media_models import media_models

NOTE = Path(__file__).with_name("notes") / "paid.ogg"
LINK = "upi://pay?pa=mango.cart@examplebank&am=75"


@pytest.fixture
def file(tmp_path):
    def write(data):
        (tmp_path / "sent").write_bytes(data)
        return tmp_path / "sent"

    return write


@pytest.fixture
def speak(lender):
    def say(words):
        service.answer = {"text": words}
        return lender.say("amina", file=NOTE)

    with media_models() as service:
        lender.restart(media={"speech_url": service.url})
        yield say


def test_a_voice_note_books_only_after_a_tap_on_what_was_heard(lender, speak):
    card = speak("8,832 paid 500.")
    assert card.outcome == "confirm"
    assert card.replies[0]["text"].count('I heard: "8832 paid 500."') == 1
    speak("Yes.")
    assert lender.booked("8832") == 0
    lender.tap("amina", "Confirm")
    assert lender.booked("8832") == 500


def test_what_was_heard_is_shown_when_it_leads_nowhere(speak):
    answer = speak("Good morning.")
    assert answer.outcome == "none"
    assert answer.replies[0]["text"].startswith('I heard: "Good morning."')


def test_silence_leaves_an_open_card_as_it_was(lender, speak):
    lender.say("amina", "8832 brought 12k")
    assert speak("").replies[0]["text"].startswith("I couldn't hear that")
    lender.say("amina", "yes")
    assert lender.booked("8832") == 12_000


@pytest.mark.parametrize("caption", ["pay 60", "60"])
def test_a_caption_gives_a_codes_amount(lender, file, caption):
    assert lender.say("ravi", caption, file=file(codes.draw(LINK))).missing == ("amount",)
    card = lender.say("ravi", caption, file=file(codes.draw("upi://pay?pa=fig@examplebank")))
    assert card.outcome == "confirm"
    assert "not sure" not in card.replies[0]["text"]
    lender.tap("ravi", "Confirm")
    assert [payment.target for payment in lender.payments()] == ["upi://pay?pa=fig@examplebank&am=60.00&cu=INR"]


def test_two_codes_get_a_question_and_then_a_card(lender, file):
    other = "upi://pay?pa=fig@examplebank&am=90"
    question = lender.say("ravi", file=file(saved(poster(LINK, other))))
    assert (question.outcome, question.missing) == ("ask", ("target",))
    assert lender.tap("ravi", "fig@").outcome == "confirm"
    assert lender.tap("ravi", "mango").outcome == "refused"
    lender.tap("ravi", "Confirm")
    assert [payment.target for payment in lender.payments()] == [other]


def test_a_mandate_in_a_photo_is_never_offered(lender, file):
    mandate = LINK.replace("pay", "mandate")
    answer = lender.say("ravi", file=file(codes.draw(mandate)))
    assert answer.replies == lender.say("ravi", mandate).replies
    assert not answer.replies[0]["buttons"]


def test_a_photographed_list_is_one_card_with_every_line(lender, file):
    pytest.importorskip("rapidocr", reason="needs the ocr extra")
    picture = screen(["8832 paid 500", "8015 paid 750"]).crop((0, 60, 760, 240))
    [card] = lender.say("amina", file=file(saved(picture))).replies
    assert "8832 paid 500\n8015 paid 750" in card["text"]
    lender.tap("amina", "Confirm")
    assert (lender.booked("8832"), lender.booked("8015")) == (500, 750)


def test_an_admin_is_told_once_an_hour_what_to_install(lender, monkeypatch):
    monkeypatch.setitem(sys.modules, "bot.media.whisper", None)
    sender, admin = lender.say("amina", file=NOTE).replies
    assert "type it" in sender["text"]
    assert ".[voice]" in admin["text"]
    assert len(lender.say("amina", file=NOTE).replies) == 1
    lender.wait(hours=2)
    assert len(lender.say("amina", file=NOTE).replies) == 2


@pytest.mark.parametrize(("name", "words"), [("a.ogg", "damaged"), ("a.jpg", "damaged"), ("a.xls", "kind of")])
def test_a_files_name_tells_damage_from_another_kind(lender, tmp_path, name, words):
    (tmp_path / name).write_bytes(b"nothing that can be read")
    assert words in lender.say("amina", file=tmp_path / name).replies[0]["text"]


def arrival(**claims):
    media = Media(**{"kind": "photo", "ref": "1"} | claims)
    return Incoming(channel="test", key="1", person="ravi", sent_at=datetime(2026, 3, 11, 7, tzinfo=UTC), media=media)


@pytest.mark.parametrize(
    ("claims", "words"),
    [({"size": 21 * 2**20}, "20 MB"), ({"duration_s": 301}, "5 minutes"), ({"kind": "other"}, "kind")],
)
def test_a_file_said_to_be_over_a_limit_is_not_fetched(lender, claims, words):
    fetched = []
    assert words in converse(lender.app, arrival(**claims), lambda *asked: fetched.append(asked)).replies[0]["text"]
    assert not fetched
