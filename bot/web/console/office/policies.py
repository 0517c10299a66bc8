"""The Policies page: the documents, and the questions that they did not answer."""

from pathlib import PurePosixPath
from typing import Annotated

from fastapi import Form, HTTPException, Response

from bot.features.policy import documents, saving
from bot.messages import LONGEST_MESSAGE
from bot.web.console.office.uploads import SupervisorsUpload
from bot.web.console.pages import done, page
from bot.web.console.routing import Field, Ticked, Words, console_router
from bot.web.console.sessions import Submitter, Supervisor, Visit
from bot.web.console.timeline import TimelineTurn, turns_of
from config.errors import UserError
from graphs.policy.documents import LARGEST_FILE_BYTES
from graphs.policy.index import FOLDER, PolicyIndex, files_in
from graphs.policy.passages import Asker, Audience
from ledger.store.auditing import audit_queries
from ledger.store.auditing.audit_queries import LOG

MOST_QUESTIONS = 20

router = console_router()


@router.get("/policies")
def policies(visit: Supervisor) -> Response:
    reader = Asker(is_staff=True, branch=None if visit.person.role == "admin" else visit.person.branch)
    entries = PolicyIndex(visit.app.settings.home / FOLDER).entries()
    return page(
        "office/policies",
        visit,
        documents=[(one, _may_change(visit, one.file)) for one in entries if reader.may_read(Audience.of(one.file))],
        readers_of=documents.readers_of,
        questions=_unanswered(visit),
        most_bytes=LARGEST_FILE_BYTES,
        longest=LONGEST_MESSAGE,
    )


@router.post("/uploads/policies")
def add(visit: Supervisor, upload: SupervisorsUpload) -> Response:
    audience = _audience(visit, upload.fields.get("branch", ""), "staff_only" in upload.fields)
    lines, has_failed = [], False
    for _, source in upload.files:
        try:
            lines.append(documents.add(visit.app, visit.person.id, source, audience))
        except UserError as error:
            lines.append(upload.without_folders(str(error)))
            has_failed = True
    if has_failed:
        raise UserError("\n".join(lines))
    return done(visit, "\n".join(lines), "policies")


@router.post("/policies/remove")
def remove(visit: Submitter, _: Supervisor, file: Annotated[str, Form()]) -> Response:
    found = documents.find(visit.app, file)
    if not _may_change(visit, found):
        raise HTTPException(403, "Only an admin removes a document that is not your branch's own.")
    documents.remove(visit.app, visit.person.id, found)
    return done(visit, f"Removed {found}.", "policies")


@router.post("/policies/answer")
def save_answer(
    visit: Submitter,
    _: Supervisor,
    question: Words,
    text: Words,
    branch: Field = "",
    staff_only: Ticked = False,
) -> Response:
    with visit.app.unit_of_work(visit.person.id) as uow:
        saving.save_answer(uow, question, text, _audience(visit, branch, staff_only))
    return done(visit, "Saved. The bot now answers that question with your words.", "policies")


def _audience(visit: Visit, branch: str, staff_only: bool) -> Audience:
    return documents.audience_of(visit.app.db, visit.branch_in_reach(branch), staff_only)


def _may_change(visit: Visit, file: PurePosixPath) -> bool:
    return visit.person.role == "admin" or (Audience.of(file).branch or "").casefold() == visit.person.branch.casefold()


def _unanswered(visit: Visit) -> list[TimelineTurn]:
    """Newest first, each once, and without those that have a saved answer."""
    db, missed = visit.app.db, (LOG.event == "policy_search", LOG.detail.contains('"answer": null'))
    numbers = {row.turn for row in audit_queries.newest(db, visit.person, 5 * MOST_QUESTIONS, *missed) if row.turn}
    turns = turns_of(reversed(audit_queries.of_turns(db, numbers, LOG.event.in_(("message", "media")))))
    saved = {file.name for file in files_in(visit.app.settings.home / FOLDER) if _applies(visit, file)}
    asked: dict[str, TimelineTurn] = {}
    for turn in turns:
        if turn.words:
            asked.setdefault(saving.file_name(turn.words), turn)
    return [turn for name, turn in asked.items() if name not in saved][:MOST_QUESTIONS]


def _applies(visit: Visit, file: PurePosixPath) -> bool:
    return Audience.of(file).branch is None or _may_change(visit, file)
