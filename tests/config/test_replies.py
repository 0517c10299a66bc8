import re
from pathlib import Path
from string import Formatter

import pytest

import bot
import graphs
from config.languages import LANGUAGES
from config.replies import catalogue, say


def slots(language):
    return {
        key: {(name, spec) for _, name, spec, _ in Formatter().parse(text) if name}
        for key, text in catalogue(language).items()
    }


@pytest.mark.parametrize("language", sorted(set(LANGUAGES) - {"en"}))
def test_every_language_has_every_phrase_with_the_same_slots(language):
    assert slots(language) == slots("en")


def test_every_phrase_that_the_code_names_exists():
    sources = [path for package in (bot, graphs) for path in Path(package.__file__).parent.rglob("*.py")]
    named = {key for path in sources for key in re.findall(r'\bsay\(\s*"([a-z_]+\.[a-z_]+)"', path.read_text("utf-8"))}
    assert len(named) > 50
    assert named <= catalogue("en").keys()


def test_a_users_braces_stay_text():
    assert say("ask.borrower_ambiguous", said="{said.__class__}").render("en") == "Which {said.__class__}?"


def test_replies_come_in_the_chosen_language(lender):
    lender.say("amina", "language")
    lender.tap("amina", "Kiswahili")
    lender.say("ravi", "hindi")
    assert lender.say("amina", "8832 paid 12,000").replies[0]["buttons"][0]["label"] == "Thibitisha"
    assert "मार्च" in lender.say("ravi", "7490 paid 12,000").replies[0]["text"]


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_language_is_a_locale_that_can_write_a_date(language):
    assert "2026" in say("common.day", day="2026-03-11").render(language)
