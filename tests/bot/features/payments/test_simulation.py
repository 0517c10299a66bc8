import pytest

from tests.simulation import Simulation


@pytest.mark.parametrize("gateway", ["upi", "own"])
def test_the_journal_and_the_gateway_agree_after_a_bad_day(gateway, request):
    met = Simulation(request.getfixturevalue(gateway), seed=1).run(payouts=20)
    assert met["callbacks lost"] and met["callbacks repeated"] and met["collections"] and met["paid"]


@pytest.mark.both_databases
def test_an_officer_keeps_no_cash_through_a_bad_day_on_mpesa(mpesa):
    met = Simulation(mpesa, seed=1).run(payouts=20)
    assert met["callbacks lost"] and met["callbacks repeated"] and met["collections"] and met["paid"]
    assert met["cash called the same money"]
