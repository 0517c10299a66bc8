import gc
import os
import shutil
from contextlib import closing

import pytest
from hypothesis import settings
from sqlalchemy import make_url

from bot.cli.demo import book
from bot.core.logs import set_up_logs
from config.settings import Settings
from ledger.store.checkpoints import set_up_checkpoints
from ledger.store.maintenance.opening import create_book
from tests.admin import admin, either_admin  # noqa: F401
from tests.lender import NOW, Lender
from tests.postgres import new_database
from tests.shortcuts import shortcuts

gc.set_threshold(100_000)  # as the command does
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("both_databases") and "database" in metafunc.fixturenames:
        metafunc.parametrize("database", ["sqlite", "postgres"], indirect=True)


def pytest_sessionfinish(session):
    """CI has everything that a test can need, so a skip there is a test that was lost."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("TEST_SKIPS") == "fail" and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(autouse=True, scope="session")
def no_outside_settings():
    """No test may meet the developer's own book or services."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("HESABU_", "OPENAI_", "LANGSMITH_", "LANGCHAIN_")):
                patch.delenv(name)
        patch.setenv("HESABU_POLICY__EMBEDDINGS", "false")
        patch.setenv("HESABU_OPERATIONS__BACKUP_EVERY_HOURS", "0")
        set_up_logs(Settings())
        yield


@pytest.fixture(autouse=True, scope="session")
def with_shortcuts():
    with shortcuts():
        yield


def fill_demo_book(**sections):
    with closing(create_book(Settings(**sections))) as db:
        set_up_checkpoints(db)
        with db.transaction() as conn:
            book.fill(conn, NOW)


@pytest.fixture(scope="session")
def demo_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("demo")
    fill_demo_book(home=home)
    return home


@pytest.fixture(scope="session")
def demo_postgres(tmp_path_factory):
    with new_database() as url:
        fill_demo_book(home=tmp_path_factory.mktemp("demo"), database={"url": url})
        yield make_url(url).database


@pytest.fixture
def home(demo_home, tmp_path):
    """A data folder of its own, with the demo's book as it stands on Wednesday 11 March 2026."""
    return shutil.copytree(demo_home, tmp_path / "home")


@pytest.fixture
def database(request):
    """The settings' `database` section: SQLite, and PostgreSQL as well for a test marked `both_databases`."""
    if getattr(request, "param", os.environ.get("TEST_DATABASE", "sqlite")) == "sqlite":
        yield {}
    else:
        with new_database(request.getfixturevalue("demo_postgres")) as url:
            yield {"url": url}


@pytest.fixture
def lender(home, database):
    with closing(Lender(home, database=database)) as lender:
        yield lender
