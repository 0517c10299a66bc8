from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.channels.splitting import cut, length
from bot.features.staff.invites.links import Chats
from bot.messages import Attachment, Button, OutgoingMessage
from config.errors import UserError
from tests.bot.media.samples import poster, saved
from tests.channel_lender import SmsWire, TelegramWire, ask_channel
from tests.lender import Lender
from tests.servers.loopback import eventually
from tests.servers.telegram import Refusal


@pytest.fixture
def lender(wired, telegram):
    return wired(TelegramWire(telegram))


def test_enrolment_by_own_contact_or_by_an_invite_that_works_once(wired, telegram):
    lender = wired(TelegramWire(telegram), enrolled=False)
    joseph, amina, thief = telegram.user(), telegram.user(), telegram.user()
    thief.forward(contact={"phone_number": "254700000010", "first_name": "Joseph", "user_id": thief.id})
    joseph.say("/start")
    assert joseph.wait_for("private").markup["keyboard"][0][0]["request_contact"]
    joseph.share_contact("254700000010")
    assert joseph.wait_for("Welcome, Joseph").markup == {"remove_keyboard": True}

    code = lender.invite("amina")
    links = Chats.of(lender.app.settings, may_ask_telegram=True).links(code)
    assert links == {"Telegram": f"https://t.me/hesabu_test_bot?start={code}"}
    amina.say(f"/start {code}")
    amina.wait_for("Welcome")
    thief.say(f"/start {code}")
    thief.wait_for("private", times=2)
    eventually(lambda: {amina.id, joseph.id} <= telegram.menus.keys())
    assert "undo" in telegram.menus[amina.id].keys() - telegram.menus[joseph.id].keys()


def test_an_edit_books_nothing_again_and_says_what_stands(lender):
    amina = lender.phone("amina")
    amina.edit(amina.say("8832 paid 700"), "8832 paid 7000")
    assert "Booked KES 700 from" in amina.wait_for("Editing").text
    assert lender.booked("8832") == 700


def test_an_edit_that_changes_nothing_gets_no_reply(lender):
    amina = lender.phone("amina")
    sent = amina.say("8832 paid 700")
    amina.wait_for("Booked")
    lender.settle()
    assert lender.hear(lambda: amina.edit(sent, "8832 paid 700")).replies == ()


def test_groups_forwards_and_other_peoples_buttons_book_nothing(lender):
    amina, wekesa = lender.phone("amina"), lender.phone("wekesa")
    amina.say("8832 paid 600", chat={"id": -100, "type": "group"})
    assert lender.hear(lambda: amina.forward("8832 paid 700")).outcome == "confirm"
    assert lender.turns() == 1
    for data in (lender.button("amina", "Confirm"), "made up\0"):
        assert lender.hear(lambda data=data: wekesa.tap(data)).outcome == "refused"
    assert amina.shown[-1].buttons
    assert lender.booked("8832") == 0


def test_a_tap_that_telegram_dropped_can_be_made_again(lender, telegram):
    lender.say("amina", "8832 paid 12,000")
    lender.stop_serving()
    lender.phone("amina").tap(lender.button("amina", "Confirm"))
    lender.phone("amina").say("8015 paid 700")
    lender.wait(minutes=3)
    lender.hear(lender.restart)
    assert (lender.booked("8832"), lender.booked("8015")) == (0, 700)
    assert lender.tap("amina", "Confirm").outcome == "done"


def test_files_come_in_at_their_largest_and_too_big_is_said(lender, telegram, monkeypatch):
    ravi = lender.phone("ravi")
    photo = saved(poster("upi://pay?pa=john@paytm"))
    telegram.mishaps.plan("download", "an expired address")
    card = lender.hear(lambda: ravi.send_photo(photo, caption="pay 500", media_group_id="1"))
    assert (card.outcome, card.actions[0]["amount"]) == ("confirm", "500.00")
    monkeypatch.setattr("tests.servers.telegram.LARGEST_DOWNLOAD", 10)
    assert "over 20 MB" in lender.hear(lambda: ravi.send_photo(photo)).replies[0]["text"]


def test_long_text_markup_and_files_go_out_whole(lender, telegram):
    text = "<b>*Mary_*</b> 500.00 😀\n" * 300
    picture = Attachment(name="pay.png", mime_type="image/png", content=b"picture")
    lender.write("amina", text, file=picture, buttons=[Button(label="Confirm", data="token:0")])
    lender.write("amina", "Scan this", file=picture)
    shown = lender.phone("amina").shown
    assert "\n".join(one.text for one in shown[1:3]) == text.strip()
    assert [(one.file, bool(one.buttons)) for one in shown] == [(b"picture", 0), (None, 0), (None, 1), (b"picture", 0)]


def test_a_webhook_is_taken_down_only_when_asked(lender, telegram):
    telegram.webhook = {"url": "https://example.invalid/hooks/telegram"}
    lender.restart()
    with pytest.raises(UserError, match=r"telegram\.mode"):
        ask_channel(lender.app, "telegram", "check")
    lender.restart(telegram={"mode": "polling"})
    assert lender.say("amina", "8832 paid 700").outcome == "done"
    assert ask_channel(lender.app, "telegram", "check") == "@hesabu_test_bot, by polling"


def test_a_wrong_token_stops_the_start_and_is_not_shown(home, telegram):
    settings = {"token": "1:not-the-token", "api_url": telegram.url}
    with closing(Lender(home, telegram=settings)) as lender, pytest.raises(UserError, match="TELEGRAM__TOKEN") as stop:
        ask_channel(lender.app, "telegram", "start")
    assert "not-the-token" not in str(stop.value)


def test_a_channel_that_stays_down_does_not_hold_up_the_others(wired, telegram, sms):
    lender = wired(TelegramWire(telegram), SmsWire(sms))
    telegram.mishaps.lasting["sendMessage"] = Refusal(502, "Bad Gateway")
    lender.say("amina", "8832 paid 700")
    lender.wait(minutes=9)
    lender.settle()
    assert sms.phones == {}
    lender.wait(minutes=2)
    lender.settle()
    assert "KES 700" in sms.phone("+254700000010").shown[0].text
    telegram.mishaps.lasting.clear()
    lender.wait(minutes=1)
    assert [reply["to"] for reply in lender.settle()] == ["amina"]


@given(st.text("ab \n😀", max_size=80), st.booleans())
def test_cutting_loses_no_word_and_keeps_the_buttons_last(text, has_buttons):
    buttons = (Button(label="Yes", data="token:0"),) if has_buttons else ()
    parts = cut(OutgoingMessage(to="amina", text=f"{text}.", buttons=buttons), 20, 9)
    assert "".join("".join(part.text for part in parts).split()) == "".join(f"{text}.".split())
    assert all(0 < length(part.text.strip()) <= (9 if part.buttons else 20) for part in parts)
    assert [part.buttons for part in parts] == [()] * (len(parts) - 1) + [buttons]
