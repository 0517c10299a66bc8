import os
import shutil

import pytest
from hypothesis import settings

from bot.demo import book
from config.settings import Settings
from ledger.store.checkpoints import set_up_checkpoints
from ledger.store.opening import create_book
from tests.lender import NOW, Lender

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def no_outside_settings():
    """No test may meet the developer's own book or services."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("HESABU_", "OPENAI_", "LANGSMITH_", "LANGCHAIN_")):
                patch.delenv(name)
        patch.setenv("HESABU_POLICY__EMBEDDINGS", "false")
        yield


@pytest.fixture(scope="session")
def demo_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("demo")
    db = create_book(Settings(home=home))
    set_up_checkpoints(db)
    with db.transaction() as conn:
        book.fill(conn, NOW)
    db.close()
    return home


@pytest.fixture
def home(demo_home, tmp_path):
    """A data folder of its own, with the demo's book as it stands on Wednesday 11 March 2026."""
    return shutil.copytree(demo_home, tmp_path / "home")


@pytest.fixture
def lender(home):
    lender = Lender(home)
    yield lender
    lender.close()
