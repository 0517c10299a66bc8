"""The terminal channel."""

from typing import Annotated

import typer

from bot.cli.running import open_app
from config.errors import UserError

commands = typer.Typer()


@commands.command()
def chat(
    who: Annotated[str | None, typer.Option("--as", help="A staff member's name or a borrower's id.")] = None,
    jsonl: Annotated[bool, typer.Option("--jsonl", help="A line of JSON in, a line of JSON out.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would happen, and keep nothing.")] = False,
) -> None:
    """Talk to the bot from the terminal, as a person or as a program."""
    if jsonl == (who is not None):
        raise UserError("Give either --as WHO or --jsonl.")
    from bot.cli.terminal.dry_run import open_dry_run
    from bot.cli.terminal.jsonl import answer_lines
    from bot.cli.terminal.prompt import Prompt

    with open_dry_run() if dry_run else open_app() as app:
        if who is None:
            answer_lines(app)
        else:
            Prompt(app, app.person(who)).run()
