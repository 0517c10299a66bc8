"""Calling a runnable that may never return."""

import asyncio
import contextvars
import threading
from concurrent.futures import Future, wait
from typing import Any

from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda


class OutOfTime(Exception):
    """The run's time is spent. Kept apart from TimeoutError, which the runnable may raise for reasons of its own."""


def call(runnable: Runnable[Any, Any], given: Any, config: RunnableConfig, timeout_s: float | None) -> Any:
    if timeout_s is None:
        return runnable.invoke(given, config)
    future = _in_background(runnable, given, config)
    if not wait([future], timeout_s).done:
        raise OutOfTime
    return future.result()


async def acall(runnable: Runnable[Any, Any], given: Any, config: RunnableConfig, timeout_s: float | None) -> Any:
    if timeout_s is None:
        return await runnable.ainvoke(given, config)
    if isinstance(runnable, RunnableLambda) and not hasattr(runnable, "afunc"):
        # LangChain would use the loop's own pool, and a loop cannot close while a call hangs there.
        task = asyncio.wrap_future(_in_background(runnable, given, config))
    else:
        task = asyncio.ensure_future(runnable.ainvoke(given, config))
    try:
        done, _ = await asyncio.wait([task], timeout=timeout_s)
    finally:
        task.cancel()
    if not done:
        raise OutOfTime
    return task.result()


def _in_background(runnable: Runnable[Any, Any], given: Any, config: RunnableConfig) -> Future[Any]:
    """A thread cannot be stopped, so it is a daemon: one that is abandoned does not keep the process alive."""
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(runnable.invoke(given, config))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(run,), name="reflection", daemon=True).start()
    return future
