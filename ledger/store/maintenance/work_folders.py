"""Folders for a copy that is not whole yet. One is locked while in use, so one that a kill left can be told apart."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

PREFIX = ".unfinished-"
_PATTERNS = (f"{PREFIX}????????", ".restoring-????????")  # the second is what earlier releases left


@contextmanager
def work_folder(parent: Path) -> Iterator[Path]:
    remove_abandoned(parent)
    with ExitStack() as stack:
        with _locked(parent):  # so that nobody takes it for abandoned before it is locked
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=parent, prefix=PREFIX)))
            stack.enter_context(_locked(folder))
        yield folder


def remove_abandoned(parent: Path) -> None:
    with suppress(FileNotFoundError), _locked(parent):
        for folder in (found for pattern in _PATTERNS for found in parent.glob(pattern)):
            with suppress(OSError), _locked(folder, fcntl.LOCK_NB):
                shutil.rmtree(folder)


@contextmanager
def _locked(folder: Path, flags: int = 0) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | flags)
        yield
    finally:
        os.close(descriptor)
