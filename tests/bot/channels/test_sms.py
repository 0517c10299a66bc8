import re

import pytest

from bot.channels.sms import gsm
from bot.features.maintenance import channel_cleanup
from config.errors import UserError
from config.replies import catalogue
from tests.channel_lender import SmsWire, TelegramWire, ask_channel
from tests.servers.mishaps import HANG_UP
from tests.servers.sms import Shown
from tests.transcript import Stage

JOSEPH = "+254700000010"


@pytest.fixture
def lender(wired, sms):
    return wired(SmsWire(sms))


def test_a_callback_needs_the_secret_and_counts_once(lender, sms):
    form = {"id": "once", "from": JOSEPH, "text": "balance", "date": "not a date"}
    assert sms.call_back("inbound", form, secret="guess") == 403
    assert sms.call_back("inbound", form | {"from": "Safaricom"}) == sms.call_back("delivery", {}) == 400
    assert sms.call_back("inbound", form) == sms.call_back("inbound", form) == 200
    assert ["Kamau" in reply["text"] for reply in lender.settle()] == [True]
    lender.restart(sms={"callback_networks": ["192.0.2.0/24"]})
    assert sms.call_back("inbound", form) == 403


def test_an_officers_booking_always_needs_its_own_code_from_their_own_number(lender):
    Stage(lender).play("amina: 8832 paid 700\n= confirm\namina: yes\n= booked 8832 0\namina: 8015 paid 800")
    first, second = lender.button("amina", "Confirm", 0), lender.button("amina", "Confirm")
    assert re.fullmatch(r"YES \d{4}", first)
    assert first != second
    assert lender.say("wekesa", first).outcome == "refused"
    receipt = lender.say("amina", f" {first.replace('YES', 'ndiyo')}. ").replies
    assert (lender.booked("8832"), lender.booked("8015")) == (700, 0)
    assert "Undo" not in str(receipt)


def test_a_question_has_a_code_for_each_choice(lender):
    script = """
amina: Mary paid 500
amina taps Atieno
bot: Book KES 500 from Mary Atieno
= booked 2774 0
amina taps Confirm
= booked 2774 500
"""
    Stage(lender).play(script)


def test_sms_authorises_no_payment_reversal_or_approval(wired, sms, telegram):
    by_sms, on_telegram = SmsWire(sms), TelegramWire(telegram)
    lender = wired(by_sms, on_telegram)
    stage = Stage(lender)
    stage.play("amina: send 500 to 0700 000 512\nbot: cannot be done by SMS")
    stage.play("amina: 8832 paid 700\namina taps Confirm\namina: undo\nbot: cannot be done by SMS")
    lender.move("amina", on_telegram)
    stage.play("amina: send 50,000 to 0700 000 512\namina taps Confirm\nbot to wekesa: approval ... on Telegram")
    stage.play("bot to wekesa never: YES\nwekesa: yes\namina: send 20,000 to 0700 000 513")
    lender.move("amina", by_sms)
    stage.play("amina: /pending\nbot: KES 20,000\nbot never: YES\namina: yes\n= sent nothing\n= booked 8832 700")
    stage.play("amina: no\nbot: cannot be done by SMS\namina: /pending\nbot: KES 20,000")


@pytest.mark.both_databases
def test_guessing_locks_the_number_for_a_day(lender):
    lender.say("amina", "8832 paid 700")
    right, amina = lender.button("amina", "Confirm"), lender.phone("amina")
    for guess in range(4):
        amina.say(f"YES 000{guess}", id="a duplicate")
        amina.say(f"YES 000{guess}")
    assert lender.say("amina", right).outcome == "refused"
    lender.wait(hours=24)
    assert lender.say("amina", right).outcome == "done"
    lender.wait(days=41)
    channel_cleanup.tidy(lender.app)
    assert "dealt with" not in lender.say("amina", right).replies[0]["text"]


def test_codes_grow_as_more_are_open(lender):
    for amount in range(101, 112):
        lender.phone("amina").say(f"8832 paid {amount}")
    codes = [reply["buttons"][0]["data"].removeprefix("YES ") for reply in lender.settle()]
    assert [len(code) for code in codes] == [4] * 10 + [5]


def test_a_borrower_is_known_by_number_and_a_stranger_costs_three_replies(wired, sms):
    lender = wired(SmsWire(sms), enrolled=False)
    joseph, stranger = sms.phone(JOSEPH), sms.phone("+254700000999")
    joseph.say("balance")
    for _ in range(5):
        stranger.say("balance 8832")
    lender.settle()
    assert ["Kamau" in shown.text for shown in joseph.shown] == [True]
    assert ["private" in shown.text for shown in stranger.shown] == [True] * 3
    sms.call_back("opt-out", {"senderId": "22384", "phoneNumber": JOSEPH})
    lender.settle()
    assert "reminders" in joseph.shown[-1].text


def test_a_receipt_falls_back_only_where_no_chat_app_reaches(wired, telegram, sms):
    lender = wired(TelegramWire(telegram), SmsWire(sms))
    sms.phone(JOSEPH).say("balance")
    lender.settle()
    lender.phone("8015").block(quietly=True)
    lender.say("amina", "8832 paid 700")
    lender.say("amina", "8015 paid 800")
    lender.write("8015", "Not a receipt", purpose="notice")
    assert len(sms.phone(JOSEPH).shown) == 1
    (receipt,) = sms.phone("+254700000013").shown
    assert "KES 800" in receipt.text
    assert receipt.is_gsm
    assert receipt.segments <= 2


def test_failures_inside_a_201_and_late_reports(lender, sms):
    joseph = lender.phone("8832")
    sms.mishaps.plan("send", 405, HANG_UP, None, 406)
    lender.write("8832", "First")
    for _ in range(2):
        lender.wait(seconds=5)
        lender.settle()
    lender.write("8832", "Second")
    assert [shown.text for shown in joseph.shown] == ["First", "First"]
    lender.wait(hours=3)
    for status in ("Buffered", "Failed", "Failed"):
        joseph.report(joseph.shown[-1], status, failureReason="AbsentSubscriber")
    lender.settle()
    reasons = {outgoing.payload["text"]: outgoing.result["why"].split()[-1] for outgoing in lender.letters("parked")}
    assert reasons == {"First": "AbsentSubscriber", "Second": "UserInBlacklist"}
    Stage(lender).play("8832: thanks\nbot: First\nbot: Second")


def test_a_long_letter_is_cut_short_but_a_long_card_is_not(lender):
    lender.write("8832", "[A line] of a statement\n" * 200)
    shown = lender.phone("8832").shown
    assert [one.segments for one in shown] == [4, 4, 1]
    assert "Cut short" in shown[-1].text
    replies = lender.say("amina", "\n".join(f"8832 {amount}" for amount in range(101, 141))).replies
    assert len(replies) > 2
    assert all(f"KES {amount} from" in str(replies) for amount in range(101, 141))
    assert replies[-1]["buttons"]


def test_the_check_gives_the_balance_or_what_to_fix(lender):
    assert "KES 90.00" in ask_channel(lender.app, "sms", "check")
    lender.restart(sms={"api_key": "wrong"})
    with pytest.raises(UserError, match=r"sms\.api_key"):
        ask_channel(lender.app, "sms", "check")


@pytest.mark.parametrize("language", ["en", "sw"])
def test_every_phrase_in_latin_letters_stays_in_gsm(language):
    phrases = {key: text for key, text in catalogue(language).items() if not re.search("[ऀ-ॿ]", text)}
    assert [key for key, text in phrases.items() if not Shown("", gsm.plain(text)).is_gsm] == []


def test_letters_are_never_lost_to_save_money():
    assert gsm.plain("• Wanjikũ paid ₹500… “é”") == '- Wanjiku paid Rs 500... "é"'
    assert gsm.plain("• सुनीता ₹500") == "• सुनीता ₹500"
    assert [Shown("", text).segments for text in gsm.messages("बकाया " * 50)] == [4, 1]


def test_a_letter_outlives_a_wrong_short_code(lender):
    lender.restart(sms={"short_code": "22385"})
    lender.write("8832", "Your receipt", purpose="receipt")
    assert (lender.phone("8832").shown, lender.letters("parked")) == ([], [])
    lender.restart(sms={"short_code": "22384"})
    lender.wait(minutes=1)
    lender.settle()
    assert [shown.text for shown in lender.phone("8832").shown] == ["Your receipt"]
