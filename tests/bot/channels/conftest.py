import pytest

from tests.servers.telegram import BotApi
from tests.wired import Wired


@pytest.fixture(scope="session")
def telegram():
    with BotApi().running() as service:
        yield service


@pytest.fixture
def wired(home, database):
    """Call it with wires and settings."""
    opened = []

    def open_lender(*wires, **options):
        opened.append(Wired(home, *wires, database=database, **options))
        return opened[-1]

    yield open_lender
    for lender in opened:
        lender.close()
