import pytest

from bot.channels.telegram.rich_text import plain_text
from tests.channel_lender import TelegramWire


def paragraph(*text):
    return {"type": "paragraph", "text": list(text)}


def listed(*items):
    return {"type": "list", "items": [{"label": f"{n}.", **item} for n, item in enumerate(items, 1)]}


@pytest.mark.parametrize(
    ("block", "text"),
    [
        (paragraph("8832 paid ", {"type": "bold", "text": ["7", {"type": "italic", "text": "00"}]}), "8832 paid 700"),
        (paragraph("paid ", {"type": "strikethrough", "text": "500"}, " 700"), "paid 500 (crossed out) 700"),
        (listed({"blocks": [paragraph("a")]}, {"blocks": [paragraph("b")], "has_checkbox": True}), "a\nb (not ticked)"),
        (
            {"type": "table", "cells": [[{"text": "Mary"}, {}, {"text": "500"}]], "caption": "Today"},
            "Today\nMary |  | 500",
        ),
        ({"type": "details", "summary": "More", "blocks": [{"type": "new", "text": "words"}]}, "More\nwords"),
        ({"type": "photo", "photo": [], "caption": {"text": "paid"}}, "(photo not read)\npaid"),
        ({"type": "photo", "photo": []}, ""),
    ],
)
def test_a_rich_message_as_plain_text(block, text):
    assert plain_text({"blocks": [block]}) == text


def test_a_rich_note_is_booked_and_whatever_cannot_be_read_gets_a_reply(wired, telegram):
    lender = wired(TelegramWire(telegram))
    amina = lender.phone("amina")
    lender.hear(lambda: amina.say_rich(listed({"blocks": [paragraph("8832 paid 700")]})))
    assert lender.booked("8832") == 700

    amina.say(pinned_message={"message_id": 1})
    for content in (
        {"checklist": {"title": "Collections"}},
        {"not_invented_yet": {}, "caption": "8832 paid 800"},
        {"rich_message": {"blocks": 5}},
        {"voice": {"file_id": "with no duration"}},
    ):
        (reply,) = lender.hear(lambda content=content: amina.say(**content)).replies
        assert "can't read that kind" in reply["text"]
    assert (lender.turns(), lender.booked("8832")) == (5, 700)


def test_a_mention_in_a_group_is_told_where_to_write_and_books_nothing(wired, telegram):
    lender, group = wired(TelegramWire(telegram)), telegram.group()
    lender.phone("ravi").say("@hesabu_test_bot2 is another bot", chat=group.chat)
    for _ in range(2):
        lender.phone("amina").say("@Hesabu_Test_Bot 8832 paid 700", chat=group.chat)
    group.wait_for("https://t.me/hesabu_test_bot")
    lender.stop_serving()
    assert (len(group.shown), lender.turns()) == (1, 0)
