from ledger.store.identity import people


def regroup(lender, borrower, group):
    with lender.app.db.transaction() as conn:
        people.change(conn, people.get(conn, borrower), group_name=group)


def payers(lender, words):
    return [action["borrower"] for action in lender.say("amina", words).actions if "borrower" in action]


def test_a_group_is_known_by_its_short_name_unless_two_share_it(lender):
    regroup(lender, "9305", "Umoja Women Group")
    assert payers(lender, "Umoja all paid") == ["9305"]
    regroup(lender, "8015", "Umoja Youth Group")
    assert payers(lender, "Umoja all paid") == []
    assert payers(lender, "umoja youth group all paid") == ["8015"]


def test_a_group_that_bears_a_borrowers_name_does_not_take_her_payment(lender):
    regroup(lender, "9305", "Grace Women Group")
    assert payers(lender, "Grace paid 500") == ["8630"]
