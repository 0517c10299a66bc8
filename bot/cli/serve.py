"""The live bot: channels, the worker and the web server in one process."""

import asyncio
import gc
import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import structlog
import uvicorn

from bot.app import App
from bot.channels import configured_channels
from bot.core.process_lock import alone_on_sqlite
from bot.gateways.daraja import weakness_of_secret
from bot.web.server import build_site
from bot.worker.worker import Worker
from config.commands import heard
from config.errors import UserError
from graphs import reading
from graphs.reading import router
from ledger.store.messaging.queues import INBOX, OUTBOX

SHUTDOWN_WAIT_S = 5

log = structlog.get_logger()

Ready = Callable[[str], None]  # it is given the origin that is served


def serve(app: App, host: str, port: int, when_ready: Ready | None = None) -> None:
    with alone_on_sqlite(app.settings), _listening(host, port) as listener:
        if app.db.is_sqlite:
            with app.db.transaction() as conn:
                for queue in (INBOX, OUTBOX):
                    queue.release_all(conn, app.clock())
        asyncio.run(_serve(app, listener, when_ready))


async def _serve(app: App, listener: socket.socket, when_ready: Ready | None) -> None:
    channels = configured_channels(app)
    gateways = list(app.gateways)
    if weakness := weakness_of_secret(app.settings.daraja):
        log.warning(weakness)
    # No access log: callback addresses hold secrets.
    config = uvicorn.Config(
        build_site(app, channels), log_config=None, access_log=False, timeout_graceful_shutdown=SHUTDOWN_WAIT_S
    )
    server = uvicorn.Server(config)
    # Uvicorn raises the signal again once it has stopped, which would cut the turns in hand short.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, server.handle_exit)
    async with Worker(app, channels).running():
        warm_up()
        log.info("serving", port=listener.getsockname()[1], channels=list(channels), gateways=gateways)
        if when_ready:
            when_ready("http://{}:{}".format(*listener.getsockname()))
        await server.serve([listener])


def warm_up() -> None:
    """Word lists and the router load on first use, which would keep the first sender waiting."""
    reading.verdict("yes")
    heard("command.please", "")
    router.shipped()
    gc.freeze()  # what is loaded by now stays, and sweeping it again and again would stall the turns


@contextmanager
def _listening(host: str, port: int) -> Iterator[socket.socket]:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise UserError(f"Cannot listen on {host}:{port}: {error}. Choose another with --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with listener:
        yield listener
