import pytest

from tests.gateway_lender import till_with
from tests.servers.daraja import Daraja
from tests.servers.own_system import OwnSystem
from tests.servers.razorpay import Razorpay


@pytest.fixture
def mpesa(lender):
    with till_with(lender, Daraja) as till:
        yield till


@pytest.fixture
def upi(lender):
    with till_with(lender, Razorpay) as till:
        yield till


@pytest.fixture
def own(lender):
    with till_with(lender, OwnSystem) as till:
        yield till
