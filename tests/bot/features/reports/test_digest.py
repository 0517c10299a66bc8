def test_many_small_undos_hide_no_large_one(lender, monkeypatch):
    monkeypatch.setattr("bot.features.reports.digest.MOST_NAMED", 2)
    for amount in (11, 12, 13, 7000, 8000, 9000):
        lender.say("amina", f"2774 paid KES {amount}")
        lender.tap("amina", "Undo")
        lender.tap("amina", "Confirm")
    digest = lender.say("wekesa", "digest").replies[0]["text"]
    assert digest.index("KES 9,000") < digest.index("KES 8,000") < digest.index("KES 7,000")
    assert "And 3 more, KES 36 in all, none over KES 13." in digest
