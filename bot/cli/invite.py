"""Invites."""

import typer

from bot.cli.screen import show
from bot.cli.staff import CLI

commands = typer.Typer()


@commands.command()
def invite(who: str) -> None:
    """Make a single-use code, which its owner sends to the bot as /start CODE."""
    from bot import staffing
    from bot.office import open_office

    with open_office() as office:
        person = office.person(who)
        with office.clerk(CLI) as clerk:
            code = staffing.invite(clerk, person)
    show(f"For {person}, to send to the bot within a week as /start CODE:")
    show(code)
