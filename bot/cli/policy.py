"""The lender's policy documents."""

from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.screen import show, show_table, warn
from bot.cli.staff import CLI
from config.errors import UserError

if TYPE_CHECKING:
    from bot.core.context import AppContext
    from graphs.policy.passages import Audience, Passage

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
    from graphs.policy.passages import Audience

    faults = []
    with open_context() as app:
        audience = Audience(staff_only, branch and _known_branch(app, branch))
        for source in files:
            try:
                _add(app, source, audience)
            except UserError as error:
                faults.append(f"{source} was not added: {error}.")
    if faults:
        raise UserError("\n".join(faults))


@policy_commands.command("list")
def list_documents(
    sections: Annotated[bool, typer.Option("--sections", help="Show each passage's heading.")] = False,
) -> None:
    """Every document, who it is for, and why any cannot be read."""
    from bot.core.context import open_context
    from graphs.policy.index import FOLDER, PolicyIndex
    from ledger.store.identity import people

    with open_context() as app:
        entries = PolicyIndex(app.settings.home / FOLDER).entries()
        branches = {name.casefold() for name in people.countries_of_branches(app.db)}
    passages = [passage for entry in entries for passage in entry.passages]
    if not entries:
        show("There are no policy documents yet. Add one: hesabu policy add FILE")
    elif sections:
        rows = [(each.file, " > ".join(each.headings), _readers([each])) for each in passages]
        show_table(["file", "section", "for"], rows)
    else:
        readable = [entry for entry in entries if entry.passages]
        show_table(
            ["file", "passages", "for"], [(one.file, len(one.passages), _readers(one.passages)) for one in readable]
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
    from graphs.policy.index import FOLDER, files_in

    with open_context() as app:
        folder = app.settings.home / FOLDER
        files = files_in(folder)
        named = [file for file in files if str(file) == name] or [
            file for file in files if name in (file.name, file.stem)
        ]
        if not named:
            raise UserError(f"There is no policy document called {name}. See: hesabu policy list")
        if len(named) > 1:
            raise UserError(f"{name} could be {' or '.join(map(str, named))}. Give one of those.")
        with app.unit_of_work(CLI) as uow:
            uow.trail.record("policy_removed", file=str(named[0]))
            (folder / named[0]).unlink()
    show(f"Removed {named[0]}.")


def _add(app: "AppContext", source: Path, audience: "Audience") -> None:
    from graphs.policy.documents import read_document
    from graphs.policy.index import FOLDER, is_litter
    from graphs.policy.passages import Audience, passages_of

    folder, file = app.settings.home / FOLDER, audience.folder / source.name
    passages = passages_of(file, read_document(source))
    if is_litter(PurePosixPath(source.name)):
        raise UserError("its name is that of a hidden or temporary file; rename it")
    # Left behind, a copy for everyone would still show borrowers what is now for staff.
    twin = folder / Audience(not audience.staff_only, audience.branch).folder / source.name
    if twin.exists() and not audience.staff_only:
        raise UserError(f"it is there for staff only; pass --staff-only, or first remove {twin.relative_to(folder)}")
    verb = "Replaced" if twin.exists() or (folder / file).exists() else "Added"
    unfinished = (folder / file).with_name(".adding")  # hidden, so that the bot never reads half a file
    unfinished.parent.mkdir(parents=True, exist_ok=True)
    unfinished.write_bytes(source.read_bytes())
    with app.unit_of_work(CLI) as uow:
        uow.trail.record("policy_added", file=str(file), passages=len(passages))
        unfinished.replace(folder / file)
        twin.unlink(missing_ok=True)
    show(f"{verb} {file}, for {_readers(passages)}. Passages: {len(passages)}.")


def _known_branch(app: "AppContext", name: str) -> str:
    from ledger.store.identity import people

    branches = {branch.casefold(): branch for branch in people.countries_of_branches(app.db)}
    if name.casefold() not in branches:
        raise UserError(
            f"There is no branch called {name}. The branches are: {', '.join(branches.values()) or 'none'}."
        )
    return branches[name.casefold()]


def _readers(passages: "list[Passage]") -> str:
    for_staff = sum(passage.audience.staff_only for passage in passages)
    who = "staff only" if for_staff == len(passages) else "everyone"
    where = f" in {branch}" if (branch := passages[0].audience.branch) else ""
    return who + where + (f" ({for_staff} for staff only)" if 0 < for_staff < len(passages) else "")
