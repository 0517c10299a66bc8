from contextlib import closing

import pytest

from bot.channels import configured_channels
from bot.media.refusal import Unreadable
from bot.messages import Attachment, Button, Media
from config.errors import UserError
from tests.channel_lender import SmsWire, WhatsAppWire, ask_channel
from tests.lender import Lender
from tests.servers.loopback import eventually, free_port
from tests.servers.mishaps import HANG_UP
from tests.servers.whatsapp import Refusal
from tests.serving import Serve
from tests.transcript import Stage

JOSEPH = "+254700000010"


@pytest.fixture
def lender(wired, whatsapp):
    return wired(WhatsAppWire(whatsapp))


@pytest.fixture
def nobody_enrolled(wired, whatsapp):
    return wired(WhatsAppWire(whatsapp), enrolled=False)


def last_answer(lender, user, text, **fields):
    user.say(text, **fields)
    lender.settle()
    return user.shown[-1].text


def test_only_what_meta_signed_for_our_number_is_taken(lender, whatsapp):
    assert whatsapp.handshake(whatsapp.verify_token).text == "1158201444"
    assert whatsapp.handshake("gúess").status_code == 403
    note = lender.phone("amina").text("8832 paid 700 — शुक्रिया")
    for secret in (None, whatsapp.verify_token, whatsapp.token):
        assert whatsapp.post(note, secret=secret) == 403
    assert whatsapp.post(note, number_id="9999") == whatsapp.post_raw(b'{"entry": [5, {"changes": 1}]}') == 200
    assert whatsapp.post_raw(b"\xff{") == 400
    assert lender.turns() == 0
    assert whatsapp.post(note) == 200
    assert lender.turns() == 1


def test_no_app_secret_no_start(home):
    settings = {"token": "t", "verify_token": "v", "phone_number_id": "1"}
    with closing(Lender(home, whatsapp=settings)) as lender, pytest.raises(UserError, match="WHATSAPP__APP_SECRET"):
        configured_channels(lender.app)


@pytest.mark.both_databases
def test_every_message_of_a_batch_runs_once_in_the_order_of_sending(lender, whatsapp):
    amina, ravi = lender.phone("amina"), lender.phone("ravi")
    first, second, other = amina.text("8832 paid 701", age_s=5), amina.text("8832 paid 702"), ravi.text("7490 paid 703")
    shared = {"contacts": other["contacts"] + second["contacts"], "messages": [*second["messages"], {"id": "odd"}]}
    shared["messages"] += other["messages"]
    assert whatsapp.post(shared, amina.status("wamid.UNKNOWN", "read"), first) == 200
    lender.settle()
    lender.wait(days=5)
    whatsapp.post(first, amina.message("reaction", {"emoji": "👍"}))
    lender.settle()
    assert [shown.text.split()[2] for shown in amina.shown] == ["701", "702"]
    assert (lender.booked("8832"), lender.booked("7490")) == (1403, 703)


def test_what_cannot_be_read_is_answered_and_a_forward_or_an_edit_books_nothing(lender, whatsapp):
    amina = lender.phone("amina")
    for kind in ("unsupported", "interactive", "hologram"):
        assert (
            "can't read" in lender.hear(lambda kind=kind: whatsapp.post(amina.message(kind, None))).replies[0]["text"]
        )
    assert lender.hear(lambda: amina.say("8832 paid 700", context={"forwarded": True})).outcome == "confirm"
    edit = amina.message("edit", {"original_message_id": "wamid.IN1", "message": {"text": {"body": "8832 paid 9"}}})
    assert lender.hear(lambda: whatsapp.post(edit)).outcome == "refused"
    assert lender.booked("8832") == 0


def test_a_yes_from_before_the_card_does_not_confirm_it(lender):
    lender.say("amina", "8832 paid 12,000")
    lender.hear(lambda: lender.phone("amina").say("yes", age_s=3 * 86_400))
    assert lender.booked("8832") == 0


def test_a_borrower_is_known_by_number_and_a_hidden_one_by_invite(nobody_enrolled, whatsapp):
    lender, hidden = nobody_enrolled, whatsapp.user()
    assert "Joseph Kamau" in last_answer(lender, whatsapp.user(JOSEPH), "balance")
    assert "private" in last_answer(lender, hidden, "balance")
    whatsapp.post(hidden.message("contacts", [{"origin": "other", "phones": [{"wa_id": "254700000013"}]}]))
    assert "private" in last_answer(lender, hidden, "balance")
    assert "Welcome, Peter" in last_answer(lender, hidden, f"/start {lender.invite('8015')}")
    assert hidden.shown[-1].body["recipient"] == hidden.user_id


def test_a_spent_invite_does_not_turn_staff_into_the_borrower_who_has_their_number(nobody_enrolled, whatsapp):
    lender, amina = nobody_enrolled, whatsapp.user(JOSEPH)
    start = f"/start {lender.invite('amina')}"
    assert "Welcome, amina" in last_answer(lender, amina, start)
    assert "still signed in" in last_answer(lender, amina, start)


def test_an_account_stays_the_same_when_one_of_its_two_names_is_missing(nobody_enrolled, whatsapp):
    lender, amina = nobody_enrolled, whatsapp.user("+254700000901")
    user_id, amina.user_id = amina.user_id, None
    last_answer(lender, amina, f"/start {lender.invite('amina')}")
    amina.user_id = user_id
    assert "Kamau" in last_answer(lender, amina, "balance 8832")
    assert "Otieno" in last_answer(lender, amina, "balance 8015", **{"from": None})


@pytest.mark.parametrize("change", ["key", "user id", "customer_identity_changed", "user_changed_number"])
def test_a_changed_identity_must_enrol_again(change, lender, whatsapp):
    joseph = lender.phone("8832")
    joseph.key_hash = "old"
    assert "Kamau" in last_answer(lender, joseph, "balance")
    written_before = joseph.text("I paid 500")
    notice = joseph.message("system", {"type": change}, age_s=-60) | {"contacts": None}
    lender.wait(minutes=1)
    if change == "key":
        joseph.key_hash = "new"
    elif change == "user id":
        joseph.user_id = "KE.9"
    else:
        whatsapp.post(notice)
    for _ in range(2):
        assert "private" in last_answer(lender, joseph, "balance")
    assert "signed out" in lender.phone("wekesa").shown[0].text

    assert "Welcome" in last_answer(lender, joseph, f"/start {lender.invite('8832')}")
    turns = lender.turns()
    whatsapp.post(notice, *([] if change == "user id" else [written_before]))
    assert lender.turns() == turns
    assert "Kamau" in last_answer(lender, joseph, "balance")


def test_a_receipt_is_not_sent_to_a_phone_whose_key_has_changed(lender):
    joseph = lender.phone("8832")
    joseph.key_hash = "old"
    lender.say("8832", "balance")
    joseph.key_hash = "new"
    Stage(lender).play("amina: 8832 paid 700\nbot to 8832 never: KES 700\n8832: balance\nbot: private")


def test_outside_the_window_everything_goes_by_template(lender, whatsapp):
    lender.say("8832", "speak Swahili")
    lender.wait(hours=25)
    lender.say("amina", "8832 paid 700")
    template = lender.phone("8832").shown[-1].body["template"]
    assert (template["name"], template["language"]) == ("hesabu_receipt", {"code": "sw"})
    lender.write("4539", "A long line of news.\n" * 60, purpose="notice")
    assert "".join(shown.text for shown in lender.phone("4539").shown).count("A long line of news.") == 60
    assert whatsapp.refusals == whatsapp.late_statuses == []


@pytest.mark.both_databases
def test_a_failed_status_after_a_200_sends_the_letter_again_once(lender, whatsapp):
    joseph = lender.phone("8832")
    joseph.last_wrote = 0
    lender.write("8832", "word " * 900, purpose="receipt")
    assert (joseph.shown, len(whatsapp.late_statuses)) == ([], 2)
    statuses = whatsapp.report_late_statuses()
    lender.settle()
    whatsapp.post(*statuses)
    lender.settle()
    assert {shown.kind for shown in joseph.shown} == {"template"}
    assert sum(shown.text.count("word") for shown in joseph.shown) == 900


def test_a_late_word_that_the_window_was_closed_does_not_close_one_opened_since(lender, whatsapp):
    joseph = lender.phone("8832")
    joseph.last_wrote = 0
    lender.write("8832", "Your receipt", purpose="receipt")
    lender.wait(minutes=1)
    lender.say("8832", "balance")
    whatsapp.report_late_statuses()
    lender.settle()
    assert (joseph.shown[-1].kind, joseph.shown[-1].text) == ("text", "Your receipt")


def test_the_admins_hear_once_a_day_of_a_fault_that_only_they_can_mend(lender, whatsapp):
    joseph = lender.phone("8832")
    lender.wait(hours=25)
    lender.say("admin", "help")
    del whatsapp.templates["hesabu_receipt", "en"]
    for _ in range(2):
        lender.write("8832", "Your receipt", purpose="receipt")
        lender.write("8832", "Some news", purpose="notice")
        whatsapp.post(joseph.status(joseph.shown[-1].id, "failed", 131042))
        lender.settle()
    _, template, billing = (shown.text for shown in lender.phone("admin").shown)
    assert "not approved" in template
    assert "billing problem" in billing


def test_a_status_may_overtake_the_answer_and_never_moves_backwards(lender, whatsapp):
    joseph = lender.phone("8832")
    whatsapp.post(joseph.status(f"wamid.OUT{next(whatsapp.serials) + 1}", "failed", 131026))
    lender.write("8832", "First")
    assert ["131026" in outgoing.result["why"] for outgoing in lender.letters("parked")] == [True]
    lender.write("8832", "Second")
    whatsapp.post(joseph.status(joseph.shown[-1].id, "read"), joseph.status(joseph.shown[-1].id, "failed", 131026))
    lender.settle()
    assert len(lender.letters("parked")) == 1


def test_each_refusal_gets_its_own_remedy(lender, whatsapp):
    joseph = lender.phone("8832")
    whatsapp.mishaps.plan("messages", Refusal(130429), Refusal(131056), HANG_UP)
    lender.write("8832", "First")
    for seconds, shown in ((1, 0), (3, 0), (1, 1), (4, 2)):
        lender.wait(seconds=seconds)
        lender.settle()
        assert len(joseph.shown) == shown
    whatsapp.mishaps.plan("messages", Refusal(131047))
    lender.write("8832", "Second")
    assert joseph.shown[-1].kind == "template"
    whatsapp.templates.clear()
    lender.write("8832", "Third")
    assert "not approved" in lender.letters("parked")[0].result["why"]
    Stage(lender).play("8832: thanks\nbot: Third")


def test_overdue_reminders_and_what_whatsapp_could_not_deliver_go_by_sms(wired, whatsapp, sms):
    lender = wired(WhatsAppWire(whatsapp), SmsWire(sms))
    joseph = lender.phone("8832")
    lender.write("8832", "You are late", purpose="overdue")
    lender.write("8832", "Your receipt", purpose="receipt")
    whatsapp.post(joseph.status(joseph.shown[0].id, "failed", 131026))
    lender.settle()
    assert [shown.text for shown in sms.phone(JOSEPH).shown] == ["You are late", "Your receipt"]
    lender.restart(whatsapp={"overdue_reminders": True})
    lender.write("8832", "You are still late", purpose="overdue")
    assert [shown.text for shown in joseph.shown] == ["Your receipt", "You are still late"]


def test_a_reminder_that_waits_for_sms_gives_way_to_a_reply(wired, whatsapp, sms):
    lender = wired(WhatsAppWire(whatsapp), SmsWire(sms), sms={"api_url": f"http://127.0.0.1:{free_port()}"})
    lender.write("8015", "You are late", purpose="overdue")
    lender.say("8015", "balance")
    for _ in range(3):
        lender.wait(seconds=10)
        lender.settle()
    assert ["Balance" in shown.text for shown in lender.phone("8015").shown] == [True]


def test_choices_and_files_keep_within_the_limits(lender, whatsapp):
    buttons = [Button(label=f"Mary {'Wanjiku ' * 10}({number})", data=f"token:{number}") for number in range(13)]
    file = Attachment(name="statement.csv", mime_type="text/csv", content=b"day,sum")
    lender.write("amina", "Mary paid 500\n" * 100 + "50,000 in all", buttons=buttons, file=file)
    shown = lender.phone("amina").shown
    assert [one.kind for one in shown] == ["document", "text", "list", "list"]
    assert shown[2].text.endswith("Mary paid 500\n50,000 in all")
    assert [data for one in shown for data in one.first_buttons.values()] == [button.data for button in buttons]
    assert whatsapp.refusals == []


def test_a_file_is_fetched_in_two_steps_and_the_token_goes_to_no_other_host(lender, whatsapp):
    def fetched(id, most_bytes=100):
        try:
            return ask_channel(lender.app, "whatsapp", "download", Media(kind="voice", ref=id), most_bytes)
        except Unreadable as refusal:
            return refusal.reason

    note = whatsapp.keep(b"a voice note")
    whatsapp.mishaps.plan("download", Refusal(100, status=404))
    assert fetched(note) == b"a voice note"
    assert fetched(note, most_bytes=5) == "too_big"
    whatsapp.media_url = whatsapp.url.replace("127.0.0.1", "localhost")  # the same stand-in, under another name
    assert (fetched(note), whatsapp.downloads) == ("not_fetched", 1)
    whatsapp.media_url = None
    lender.wait(days=8)
    assert fetched(note) == "not_fetched"


def test_the_check_asks_for_our_number(lender):
    assert "+254700000100" in ask_channel(lender.app, "whatsapp", "check")
    lender.restart(whatsapp={"token": "expired"})
    with pytest.raises(UserError, match="HESABU_WHATSAPP__TOKEN"):
        ask_channel(lender.app, "whatsapp", "check")


def test_the_real_command_loses_nothing_to_a_kill(home, whatsapp):
    whatsapp.reset()
    whatsapp.mishaps.lasting["messages"] = Refusal(131000, status=500)
    joseph = whatsapp.user(JOSEPH)
    with Serve(home, **whatsapp.variables) as bot:
        whatsapp.bot_url = bot.url
        assert whatsapp.post(acknowledged := joseph.text("balance")) == 200
        bot.kill()
        assert whatsapp.post(acknowledged, joseph.text("thanks")) is None
        whatsapp.mishaps.lasting.clear()
        bot.start()
        whatsapp.retry()
        eventually(lambda: any("welcome" in shown.text for shown in joseph.shown))
    assert sum("Balance" in shown.text for shown in joseph.shown) == 1
    assert whatsapp.token not in bot.log
