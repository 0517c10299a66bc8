import pytest

from bot.channels.base import AccountFault, TryElsewhere
from bot.channels.whatsapp import errors
from config.errors import UserError
from tests.channel_lender import TelegramWire, WhatsAppWire, ask_channel
from tests.servers.whatsapp import Refusal


def test_a_fault_of_the_account_is_waited_out_and_one_of_the_message_is_not():
    for code in (0, 3, 10, 190, 200, 299, 368, 131005, 131031, 131042, 131064):
        assert (type(errors.exception_for(code, "", 403)), code in errors.NEED_AN_ADMIN) == (AccountFault, True)
    for code in (None, 100, 300, 131026):
        refusal = errors.exception_for(code, "Meta's words", 400)
        assert (type(refusal), str(refusal).endswith("Meta's words")) == (TryElsewhere, True)


def test_a_locked_account_alerts_an_admin_and_holds_messages_whether_it_is_said_at_once_or_later(
    wired, whatsapp, telegram
):
    lender = wired(WhatsAppWire(whatsapp), TelegramWire(telegram))
    lender.move("admin", TelegramWire(telegram))
    joseph = lender.phone("8832")
    whatsapp.mishaps.lasting["messages"] = Refusal(131031, "Business Account locked")
    lender.write("8832", "Your receipt")
    assert (joseph.shown, len(lender.phone("admin").got("account is locked"))) == ([], 1)

    whatsapp.mishaps.lasting.clear()
    for sends in (1, 2, 3):
        lender.wait(minutes=1)
        lender.settle()
        assert len(joseph.shown) == sends
        whatsapp.post(joseph.status(joseph.shown[-1].id, "failed", 131031))
        lender.settle()
    assert (lender.letters("parked"), len(lender.letters("pending")), len(lender.phone("admin").shown)) == ([], 1, 1)


def test_the_doctor_finds_a_missing_subscription_and_a_blocked_account(wired, whatsapp):
    app = wired(WhatsAppWire(whatsapp), enrolled=False).app
    whatsapp.subscribed_apps = []
    with pytest.raises(UserError, match=r"POST .*/2200/subscribed_apps"):
        ask_channel(app, "whatsapp", "check")
    whatsapp.health = {"can_send_message": "BLOCKED", "errors": [{"error_description": "No payment method."}]}
    with pytest.raises(UserError, match="No payment method"):
        ask_channel(app, "whatsapp", "check")
