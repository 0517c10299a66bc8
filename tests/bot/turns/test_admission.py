import pytest


@pytest.mark.parametrize(
    ("text", "is_refused"),
    [("\ufdfa" * 4096, True), ("\ufdfa" * 20, False), ("é " * 2048, False)],
    ids=["many", "few", "accents"],
)
def test_a_message_is_too_long_by_what_its_ligatures_stand_for(lender, text, is_refused):
    assert ("over 4,096 characters" in lender.say("amina", text).replies[0]["text"]) == is_refused
