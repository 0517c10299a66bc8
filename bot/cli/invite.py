"""Invites, one at a time or in bulk."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.screen import show
from bot.cli.staff import CLI
from config.errors import UserError

commands = typer.Typer()


@commands.command()
def invite(
    who: Annotated[str | None, typer.Argument(help="A staff member's name, or a borrower's id.")] = None,
    everyone: Annotated[bool, typer.Option("--all", help="Every borrower who has not joined.")] = False,
    branch: Annotated[str | None, typer.Option(help="Those of this branch.")] = None,
    officer: Annotated[str | None, typer.Option(help="Those of this officer.")] = None,
    group: Annotated[str | None, typer.Option(help="Those of this group.")] = None,
    staff: Annotated[bool, typer.Option("--staff", help="Staff, in place of borrowers.")] = False,
    again: Annotated[bool, typer.Option("--again", help="Also those who have joined.")] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .csv or .xlsx of links, or an .html of QR codes to print.")
    ] = None,
) -> None:
    """Make single-use codes, which their owners send to the bot as /start CODE."""
    from bot.core.context import open_context
    from bot.features.reports.periods import scope_of
    from bot.features.staff.invites import batch
    from bot.features.staff.invites.links import Chats

    if bool(who) == any((everyone, branch, officer, group, staff)):
        raise UserError("Name one person, or else choose many with --all, --branch, --officer, --group or --staff.")
    with open_context() as app:
        if who:
            chosen = [app.person(who)]
        else:
            chosen = batch.choose(app.db, scope_of(app.db, branch, officer), group, staff=staff, again=again)
        chats = Chats.of(app.settings, may_ask_telegram=bool(output or not who))
        if output:
            batch.check_output(output, chats, len(chosen))
        with app.unit_of_work(CLI) as uow:
            made = batch.invite_all(uow, chosen)
    if output:
        batch.save(output, made, chats, app.settings.lender.name)
        show(f"Invites written to {output}: {len(chosen):,}. Keep the file private: each opens an account.")
    elif who:
        show(f"For {chosen[0]}, to send to the bot within a week as /start CODE:")
        code = made.invites[0].code
        show("\n".join([*chats.links(code).values(), code]))
    else:
        show(batch.in_words(made, chats))
