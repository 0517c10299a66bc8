import pytest

from ledger.store.accounting import milestones


@pytest.mark.parametrize("days_out", [365, -20_000])
def test_digests_go_on_once_a_day_after_the_clock_was_wrong(lender, days_out):
    def digests_after(**time):
        lender.wait(**time)
        sent = lender.run_scheduled_jobs()
        return [one["text"].splitlines()[0] for one in sent if one["to"] == "wekesa" and "Digest" in one["text"]]

    with lender.app.db.transaction() as conn:
        milestones.mark(conn, "went_live", lender.clock().date())
    assert digests_after(hours=10) == ["Digest for nairobi, 11 Mar 2026"]
    digests_after(days=days_out)
    assert digests_after(days=-days_out) == []
    assert digests_after(days=1) == ["Digest for nairobi, 12 Mar 2026"]
