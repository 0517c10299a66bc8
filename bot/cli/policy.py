"""The lender's policy documents."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.screen import show, show_table, warn
from bot.cli.staff import CLI
from config.errors import UserError

commands = typer.Typer()
policy_commands = typer.Typer(help="Add, list and remove policy documents.", no_args_is_help=True)
commands.add_typer(policy_commands, name="policy")


@policy_commands.command()
def add(
    files: Annotated[list[Path], typer.Argument(help="Markdown, text, PDF or docx files.")],
    branch: Annotated[str | None, typer.Option(help="They apply to this branch only.")] = None,
    staff_only: Annotated[bool, typer.Option("--staff-only", "--staff", help="Never show them to borrowers.")] = False,
) -> None:
    """Copy documents into the policies folder. One of the same name and branch is replaced."""
    from bot.core.context import open_context
    from bot.features.policy import documents

    faults = []
    with open_context() as app:
        audience = documents.audience_of(app.db, branch, staff_only)
        for source in files:
            try:
                show(documents.add(app, CLI, source, audience))
            except UserError as error:
                faults.append(str(error))
    if faults:
        raise UserError("\n".join(faults))


@policy_commands.command("list")
def list_documents(
    sections: Annotated[bool, typer.Option("--sections", help="Show each passage's heading.")] = False,
) -> None:
    """Every document, who it is for, and why any cannot be read."""
    from bot.core.context import open_context
    from bot.features.policy.documents import readers_of
    from graphs.policy.index import FOLDER, PolicyIndex
    from ledger.store.identity import people

    with open_context() as app:
        entries = PolicyIndex(app.settings.home / FOLDER).entries()
        branches = {name.casefold() for name in people.countries_of_branches(app.db)}
    passages = [passage for entry in entries for passage in entry.passages]
    if not entries:
        show("There are no policy documents yet. Add one: hesabu policy add FILE")
    elif sections:
        rows = [(each.file, " > ".join(each.headings), readers_of([each])) for each in passages]
        show_table(["file", "section", "for"], rows)
    else:
        readable = [entry for entry in entries if entry.passages]
        show_table(
            ["file", "passages", "for"], [(one.file, len(one.passages), readers_of(one.passages)) for one in readable]
        )
    for entry in entries:
        if entry.fault:
            show(f"{entry.file} cannot be read: {entry.fault}.")
    for branch in sorted({each.audience.branch or "" for each in passages} - {""}):
        if branch.casefold() not in branches:
            warn(f"There is no branch called {branch}, so only admins see its documents.")


@policy_commands.command()
def remove(name: Annotated[str, typer.Argument(help="As `hesabu policy list` shows it, or the file's name.")]) -> None:
    """Delete a document from the policies folder."""
    from bot.core.context import open_context
    from bot.features.policy import documents

    with open_context() as app:
        file = documents.find(app, name)
        documents.remove(app, CLI, file)
    show(f"Removed {file}.")
