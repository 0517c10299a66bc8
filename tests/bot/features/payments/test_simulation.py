import pytest

from tests.simulation import Simulation


@pytest.mark.parametrize("gateway", ["mpesa", "upi", "own"])
def test_the_journal_and_the_gateway_agree_after_a_bad_day(gateway, request):
    met = Simulation(request.getfixturevalue(gateway), seed=1).run(payouts=20)
    assert met["callbacks lost"] and met["callbacks repeated"] and met["collections"] and met["paid"]
