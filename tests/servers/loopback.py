"""What every stand-in service needs: a port on loopback, and a way to wait without guessing."""

import asyncio
import socket
import threading
import time
from contextlib import contextmanager

import uvicorn


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(look, timeout_s=30):
    """What `look` gives, as soon as that is something."""
    deadline = time.monotonic() + timeout_s
    while not (found := look()):
        assert time.monotonic() < deadline, f"{look.__name__} gave nothing in {timeout_s} s"
        time.sleep(0.01)
    return found


class PromptServer(uvicorn.Server):
    """uvicorn's own sleeps a tenth of a second before it sees that it is to stop, and another even when idle."""

    async def main_loop(self):
        while not await self.on_tick(0):
            await asyncio.sleep(0.02)

    async def shutdown(self, sockets=None):
        if self.server_state.tasks:
            await super().shutdown(sockets)
            return
        for server in self.servers:
            server.close()
        for connection in list(self.server_state.connections):
            connection.shutdown()
        await asyncio.sleep(0)  # the connections close in the loop's next round
        await self.lifespan.shutdown()


@contextmanager
def on_loopback(site):
    """Serve an ASGI app from a thread, and give its origin."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server = PromptServer(uvicorn.Config(site, log_config=None, access_log=False, timeout_graceful_shutdown=1))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        eventually(lambda: server.started)
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
