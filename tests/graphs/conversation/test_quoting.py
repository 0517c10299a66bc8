def shown(answer):
    return answer.replies[0]["text"]


def test_a_reply_to_a_receipt_is_about_that_one(lender):
    receipt = shown(lender.say("amina", "8832 paid 700"))
    lender.say("amina", "8015 paid 900")
    for words in ("undo", "cancel"):
        (action,) = lender.say("amina", words, quoted=receipt).actions
        assert (action["type"], action["borrower"], action["amount"]) == ("reverse_repayment", "8832", "700.00")
        lender.tap("amina", "Cancel")
    lender.say("amina", "make it 750", quoted=receipt)
    lender.tap("amina", "Confirm")
    assert (lender.booked("8832"), lender.booked("8015")) == (750, 900)


def test_a_reply_to_a_card_is_about_that_one(lender):
    card = shown(lender.say("amina", "8832 paid 12,000"))
    lender.say("amina", "8015 paid 13,000")
    newer = shown(lender.say("amina", "make it 14,000", quoted=card))
    lender.say("amina", "yes", quoted=newer)
    assert (lender.booked("8832"), lender.booked("8015")) == (14000, 0)


def test_a_note_that_quotes_its_borrowers_receipt_is_not_booked_on_top_unseen(lender):
    receipt = shown(lender.say("amina", "Peter paid 500"))
    assert "receipt 36 still stands" in shown(lender.say("amina", "Peter 600", quoted=receipt))
    assert lender.booked("8015") == 500
