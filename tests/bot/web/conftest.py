import re
import threading
import uuid
from functools import cached_property

import pytest
from fastapi.testclient import TestClient

from bot.features.staff import access
from bot.web.server import build_site
from tests.servers.loopback import on_loopback
from tests.servers.model import ScriptedModel


class Console(TestClient):
    """A signed-in browser without JavaScript."""

    @cached_property
    def token(self):
        return re.search(r'name="token" value="(\w+)"', self.get("/console/note").text)[1]

    def submit(self, path, headers=None, files=None, **fields):
        hidden = {"token": self.token, "once": uuid.uuid4().hex}
        return self.post(f"/console/{path}", data=hidden | fields, files=files, headers=headers)

    def finished(self, page):
        """A job's page, once its thread has ended."""
        assert "/jobs/" in page.url.path, page.text
        for thread in threading.enumerate():
            if thread.name.startswith("console "):
                thread.join()
        return self.get(page.url)


class Web:
    def __init__(self, lender):
        self.app = lender.app
        self.site = build_site(lender.app, {})

    def key(self, who):
        with self.app.unit_of_work("cli") as uow:
            return access.add_key(uow, self.app.person(who))

    def link(self, who, origin=""):
        with self.app.unit_of_work("cli") as uow:
            return access.sign_in_link(uow, self.app.person(who), origin)

    def stranger(self):
        return Console(self.site)

    def api(self, who):
        return TestClient(self.site, headers={"Authorization": f"Bearer {self.key(who).secret}"})

    def console(self, who):
        browser = self.stranger()
        browser.post(self.link(who)).raise_for_status()
        return browser


@pytest.fixture
def web(lender):
    return Web(lender)


@pytest.fixture
def origin(web):
    with on_loopback(web.site) as origin:
        yield origin


@pytest.fixture
def model(lender):
    """Ask for it before `web`, since it restarts the bot."""
    model = ScriptedModel()
    with on_loopback(model.site) as origin:
        lender.restart(model={"name": "scripted", "base_url": f"{origin}/v1", "when": "always"})
        yield model
        model.released.set()
