"""The `hesabu` command. Each command imports what it needs when it runs, so that the rest start quickly."""

import atexit
import gc
import io
import os
import sys

import typer

from bot.cli import (
    access,
    audit,
    book,
    chat,
    doctor,
    evaluate,
    fineract,
    importing,
    invite,
    learning,
    money,
    operations,
    policy,
    reports,
    running,
    staff,
)
from bot.cli.screen import warn
from config.errors import UserError

cli = typer.Typer(
    help="Hesabu keeps the books of a small lender, by chat.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (
    running,
    chat,
    importing,
    book,
    reports,
    money,
    fineract,
    staff,
    invite,
    access,
    policy,
    audit,
    evaluate,
    learning,
    operations,
    doctor,
):
    cli.add_typer(module.commands)


def tune_collector() -> None:
    """Imports make half a million objects that stay, and sweeping them after every 700 is a third of a start."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # nor is there any point in a last sweep


def main() -> None:
    tune_collector()
    os.umask(0o077)  # whatever the bot writes is private to its user
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a name that the terminal cannot show is no reason to fail
    try:
        cli()
    except Exception as error:
        cause = _cause(error)
        if cause is None:
            raise
        warn(cause)
        sys.exit(1)


def _cause(error: BaseException) -> str | None:
    """What to tell the user, for a failure that is theirs to mend."""
    from sqlalchemy.exc import DatabaseError

    if isinstance(error, BaseExceptionGroup):
        return _cause(error.exceptions[0])
    if isinstance(error, DatabaseError):
        return f"The database cannot be used: {error.orig}"
    return str(error) if isinstance(error, UserError | OSError) else None
