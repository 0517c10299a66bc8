"""Backups, erasure, and the move to PostgreSQL."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.screen import show
from config.errors import UserError

commands = typer.Typer()


@commands.command()
def backup(
    file: Annotated[Path | None, typer.Argument(help="The default is a new file in the backup folder.")] = None,
) -> None:
    """Copy the book to one file. Safe while the bot runs."""
    from bot.core.context import open_context
    from bot.features.maintenance.backups import back_up

    if file and file.exists():
        raise UserError(f"{file} exists already. Name a new file.")
    with open_context() as app:
        show(back_up(app, file))


@commands.command()
def restore(file: Path) -> None:
    """Put a backup in the book's place. Its open cards are voided, and its unsent payouts held."""
    from bot.features.maintenance import backups
    from config.settings import load_settings

    restored = backups.restore(load_settings(), file)
    show(f"Restored from {file}." + (f" The book that was there is in {restored.aside}." if restored.aside else ""))
    if restored.kept_until:
        show(f"Whatever was entered after {restored.kept_until:%Y-%m-%d %H:%M} UTC must be entered again.")
    show(f"New receipts are numbered from {restored.next_receipt}, so that no number is used twice.")
    show("API keys and invites must be issued again. Freeze or remove again anybody who lost access after the backup.")


@commands.command("move-to-postgres")
def move_to_postgres(
    url: Annotated[str, typer.Argument(help="An empty database: postgresql://user@host/name")],
) -> None:
    """Move a SQLite book to PostgreSQL, open cards included."""
    from bot.features.maintenance import backups
    from config.settings import load_settings

    aside = backups.move_to_postgres(load_settings(), url)
    show(f"Moved. The SQLite file is now in {aside}. Set HESABU_DATABASE__URL to that address, and start the bot.")


@commands.command()
def erase() -> None:
    """Erase message text that is older than operations.erase_after_days, unless it is disputed."""
    from bot.core.context import open_context
    from bot.features.maintenance.upkeep import erase_old_words

    with open_context() as app:
        if app.settings.operations.erase_after_days is None:
            raise UserError("Say how long words are kept, with HESABU_OPERATIONS__ERASE_AFTER_DAYS.")
        show(f"Erased the words of {erase_old_words(app):,} rows.")
