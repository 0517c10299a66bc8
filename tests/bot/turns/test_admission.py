import pytest


@pytest.mark.parametrize(
    ("text", "is_refused"),
    [("\ufdfa" * 4096, True), ("\ufdfa" * 20, False), ("é " * 2048, False)],
    ids=["many", "few", "accents"],
)
def test_a_message_is_too_long_by_what_its_ligatures_stand_for(lender, text, is_refused):
    assert ("over 4,096 characters" in lender.say("amina", text).replies[0]["text"]) == is_refused


@pytest.mark.parametrize(
    ("who", "text"), [("amina", "8832 paid 500"), ("8832", "I paid 500"), ("wekesa", "write off 8832 because he left")]
)
def test_a_clock_that_is_before_the_loans_start_is_named(lender, who, text):
    lender.wait(days=-800)
    answer = lender.say(who, text)
    assert (answer.outcome, "by my clock today is 1 Jan 2024" in answer.replies[0]["text"]) == ("refused", True)
