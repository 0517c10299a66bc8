"""Threads for blocking work. Each pool has its own, so that one which is stuck takes none from another."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor


class Threads:
    def __init__(self, name: str, most_a_pool: int) -> None:
        self._name, self._most_a_pool = name, most_a_pool
        self._pools: dict[str, ThreadPoolExecutor] = {}

    async def run(self, pool: str, work: Callable[..., object], *arguments: object) -> None:
        if pool not in self._pools:
            self._pools[pool] = ThreadPoolExecutor(self._most_a_pool, f"{self._name} {pool}")
        await asyncio.get_running_loop().run_in_executor(self._pools[pool], work, *arguments)

    def shutdown(self) -> None:
        for threads in self._pools.values():
            threads.shutdown()
