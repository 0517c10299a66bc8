from datetime import timedelta

from tests.channel_lender import TelegramWire, WhatsAppWire


def test_telegram_gives_the_bots_quoted_text_and_a_forwards_first_time(wired, telegram):
    lender = wired(TelegramWire(telegram))
    amina = lender.phone("amina")
    own = amina.say("8832 paid 700")["message"]
    receipt = amina.wait_for("Booked")
    lender.hear(lambda: amina.reply(receipt, "thanks"))
    assert lender.last_incoming().quoted == receipt.text

    lender.hear(lambda: amina.say("thanks", reply_to_message=own))
    assert lender.last_incoming().quoted is None

    lender.hear(lambda: amina.forward("8832 paid 650 today", age_s=3 * 86_400))
    forward = lender.last_incoming()
    assert forward.sent_at - forward.first_sent_at == timedelta(days=3)

    lender.hear(lambda: amina.forward("Tumaini all paid 100 each", age_s=86_400))
    assert "paid on 10 Mar 2026" in amina.wait_for("Mary Wanjiku").text


def test_whatsapp_quotes_only_a_message_that_went_to_the_same_person(wired, whatsapp):
    lender = wired(WhatsAppWire(whatsapp))
    amina, wekesa = lender.phone("amina"), lender.phone("wekesa")
    lender.say("amina", "8832 paid 700")
    receipt = amina.shown[-1]
    lender.hear(lambda: amina.reply(receipt, "thanks"))
    assert lender.last_incoming().quoted == receipt.text

    lender.hear(lambda: wekesa.reply(receipt, "thanks"))
    assert lender.last_incoming().quoted is None
