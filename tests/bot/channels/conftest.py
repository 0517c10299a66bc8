import re
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from tests.channel_lender import ChannelLender
from tests.servers.sms import AfricasTalking
from tests.servers.telegram import BotApi
from tests.servers.whatsapp import CloudApi

WHATSAPP_PAGE = Path(__file__).parents[3] / "docs" / "whatsapp.md"


@pytest.fixture(scope="session")
def telegram():
    with BotApi().running() as service:
        yield service


@pytest.fixture(scope="session")
def whatsapp():
    """It has approved the templates that the docs say to submit, and no others."""
    rows = re.findall(r"^\| `(hesabu_\w+)` \| (\w\w) \| (.+) \|$", WHATSAPP_PAGE.read_text("utf-8"), re.MULTILINE)
    with CloudApi({(name, language): body for name, language, body in rows}).running() as service:
        yield service


@pytest.fixture(scope="session")
def sms():
    with AfricasTalking().running() as service:
        yield service


@pytest.fixture
def wired(home, database):
    """Call it with wires and settings."""
    with ExitStack() as stack:
        yield lambda *wires, **more: stack.enter_context(
            closing(ChannelLender(home, *wires, database=database, **more))
        )
