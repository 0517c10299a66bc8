"""Finding what is wrong with an installation."""

import typer

from bot.cli.screen import show
from config.errors import UserError

commands = typer.Typer()


@commands.command()
def doctor() -> None:
    """Check the book and each channel, gateway, model and extra, and say what to fix."""
    from bot.cli.running import open_app
    from bot.doctor import examine

    faults = 0
    with open_app() as app:
        for finding in examine(app):
            show(f"{finding.verdict:<5} {finding.part}: {finding.text}")
            faults += finding.verdict == "FIX"
    if faults:
        raise UserError(f"{faults} to fix: see the lines marked FIX.")
    show("Nothing to fix.")
