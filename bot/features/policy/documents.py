"""Adding, listing and removing the lender's policy documents: the one way in for the command line and the console."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from bot.core.context import AppContext
from bot.spreadsheets.writing import replacing
from config.errors import UserError
from graphs.policy.documents import read_document
from graphs.policy.index import FOLDER, files_in, is_hidden_or_temporary
from graphs.policy.passages import Audience, Passage, passages_of
from ledger.store.database import Reader
from ledger.store.identity import people


def audience_of(db: Reader, branch: str | None, staff_only: bool) -> Audience:
    branches = {name.casefold(): name for name in people.countries_of_branches(db)}
    if branch and branch.casefold() not in branches:
        listed = ", ".join(branches.values()) or "none"
        raise UserError(f"There is no branch called {branch}. The branches are: {listed}.")
    audience = Audience(staff_only, branches[branch.casefold()] if branch else None)
    if branch and (branch == ".." or Audience.of(audience.folder / "any.md").branch != audience.branch):
        raise UserError(f"{branch} cannot be a folder's name, so that branch can have no documents of its own.")
    return audience


def add(app: AppContext, actor: str, source: Path, audience: Audience) -> str:
    """One of the same name and branch is replaced. Gives what was done, in words."""
    try:
        return _add(app, actor, source, audience)
    except UserError as error:
        raise UserError(f"{source} was not added: {error}.") from None


def find(app: AppContext, name: str) -> PurePosixPath:
    """By its place in the folder, or else by the file's name."""
    files = files_in(app.settings.home / FOLDER)
    named = [file for file in files if str(file) == name] or [file for file in files if name in (file.name, file.stem)]
    if not named:
        raise UserError(f"There is no policy document called {name}. See: hesabu policy list")
    if len(named) > 1:
        raise UserError(f"{name} could be {' or '.join(map(str, named))}. Give one of those.")
    return named[0]


def remove(app: AppContext, actor: str, file: PurePosixPath) -> None:
    with app.unit_of_work(actor) as uow:
        uow.trail.record("policy_removed", file=str(file))
        (app.settings.home / FOLDER / file).unlink(missing_ok=True)


def readers_of(passages: Sequence[Passage]) -> str:
    for_staff = sum(passage.audience.staff_only for passage in passages)
    who = "staff only" if for_staff == len(passages) else "everyone"
    where = f" in {branch}" if (branch := passages[0].audience.branch) else ""
    return who + where + (f" ({for_staff} for staff only)" if 0 < for_staff < len(passages) else "")


def _add(app: AppContext, actor: str, source: Path, audience: Audience) -> str:
    folder, file = app.settings.home / FOLDER, audience.folder / source.name
    passages = passages_of(file, read_document(source))
    if is_hidden_or_temporary(PurePosixPath(source.name)):
        raise UserError("its name is that of a hidden or temporary file; rename it")
    # Left behind, a copy for everyone would still show borrowers what is now for staff.
    twin = folder / Audience(not audience.staff_only, audience.branch).folder / source.name
    if twin.exists() and not audience.staff_only:
        raise UserError(f"it is there for staff only; pass --staff-only, or first remove {twin.relative_to(folder)}")
    verb = "Replaced" if twin.exists() or (folder / file).exists() else "Added"
    (folder / file).parent.mkdir(parents=True, exist_ok=True)
    with app.unit_of_work(actor) as uow:
        uow.trail.record("policy_added", file=str(file), passages=len(passages))
        with replacing(folder / file) as draft:
            draft.write_bytes(source.read_bytes())
            draft.chmod(0o644)  # the server may run as another user than the command
        twin.unlink(missing_ok=True)
    return f"{verb} {file}, for {readers_of(passages)}. Passages: {len(passages)}."
