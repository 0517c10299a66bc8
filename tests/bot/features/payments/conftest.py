import pytest

from tests.gateway_lender import connect_gateway
from tests.servers.daraja import Daraja
from tests.servers.own_system import OwnSystem
from tests.servers.razorpay import Razorpay


@pytest.fixture
def mpesa(lender):
    with connect_gateway(lender, Daraja) as connected:
        yield connected


@pytest.fixture
def upi(lender):
    with connect_gateway(lender, Razorpay) as connected:
        yield connected


@pytest.fixture
def own(lender):
    with connect_gateway(lender, OwnSystem) as connected:
        yield connected
