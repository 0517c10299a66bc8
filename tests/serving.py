"""The live bot, for tests: as the real command, or in this process where the test must hold the clock."""

import os
import subprocess
from contextlib import asynccontextmanager, contextmanager

import httpx

from bot.channels import configured_channels
from bot.web.server import build_site
from bot.worker.worker import Worker
from tests.lender import HESABU
from tests.servers.loopback import eventually, free_port, on_loopback


class Serve:
    """`hesabu serve` in a process of its own. It can be killed and started again."""

    def __init__(self, home, port=None, **variables):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._env = os.environ | {"HESABU_HOME": str(home)} | variables
        self._log = home.parent / f"serve-{self.port}.log"

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    @property
    def log(self):
        return self._log.read_text()

    def start(self):
        with self._log.open("a") as log:
            self.process = subprocess.Popen(
                [HESABU, "serve", "--port", str(self.port)], env=self._env, stdout=log, stderr=log
            )
        eventually(self._is_healthy, timeout_s=90)
        return self

    def stop(self):
        self.process.terminate()
        return self.process.wait(60)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def _is_healthy(self):
        assert self.process.poll() is None, self.log
        try:
            return httpx.get(f"{self.url}/health", verify=False).status_code == 200
        except httpx.TransportError:
            return False


@contextmanager
def served_here(app):
    """The same site, channels and worker on `app`, from a thread. Gives the origin."""
    channels = configured_channels(app)
    site = build_site(app, channels)

    @asynccontextmanager
    async def with_worker(_):
        async with Worker(app, channels).running():
            yield

    site.router.lifespan_context = with_worker
    with on_loopback(site) as origin:
        yield origin
