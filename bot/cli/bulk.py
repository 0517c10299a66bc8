"""For commands that go through the whole book."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from bot.core.progress import Progress

OBJECTS_BETWEEN_GC_PASSES = 200_000


@contextmanager
def fewer_gc_passes() -> Iterator[None]:
    """Python's collector would otherwise walk every row held in memory again and again, and find nothing."""
    usual = gc.get_threshold()
    gc.set_threshold(OBJECTS_BETWEEN_GC_PASSES)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    from rich import progress
    from rich.console import Console

    with progress.Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        yield lambda stage, steps: partial(bar.advance, bar.add_task(stage, total=steps))
