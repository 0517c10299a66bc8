"""What is made of the router's chances, with a router whose chances the test sets."""

from graphs.reading.router import Guess


class SetRouter:
    def __init__(self, **chances):
        self.guesses = [Guess(label, chance) for label, chance in chances.items()]

    def rank(self, *_):
        return self.guesses


def believing(lender, **chances):
    lender.app.router = lambda: SetRouter(**chances)


def labels(answer):
    return [button["label"] for reply in answer.replies for button in reply["buttons"]]


def test_unread_words_in_which_the_router_sees_no_payment_get_a_question_and_not_a_card(lender):
    believing(lender, none=0.6, record_repayment=0.4)
    assert lender.say("amina", "Grace zorbled 700").outcome == "confirm"
    believing(lender, none=0.99, record_repayment=0.01)
    answer = lender.say("amina", "Peter zorbled 3500")
    assert (answer.outcome, answer.missing) == ("ask", ("intent",))
    assert lender.tap("amina", "Book a repayment").actions[0]["amount"] == "3500.00"


def test_the_router_has_no_say_in_a_note_that_fits_a_shape(lender):
    believing(lender, none=1)
    assert lender.say("amina", "Peter paid 3500").outcome == "done"


def test_a_doubtful_lookup_is_answered_with_a_button_for_the_runner_up(lender):
    believing(lender, list_today=0.6, list_arrears=0.35, show_cash=0.05)
    answer = lender.say("amina", "zumba kwela")
    assert (answer.actions[0]["type"], labels(answer)) == ("list_today", ["Who is late"])
    believing(lender, list_today=0.85, list_arrears=0.15)
    assert labels(lender.say("amina", "kwela zumba")) == []


def test_a_count_is_never_the_sum_of_a_repayment_that_the_router_chose(lender):
    believing(lender, record_repayment=1)
    assert lender.say("amina", "rang Peter 3 times").actions == ()
