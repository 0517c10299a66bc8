"""Receiving files. No byte of one is read until its sender is known to be allowed to send it."""

import asyncio
import hashlib
import shutil
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from starlette.datastructures import FormData, UploadFile
from starlette.requests import ClientDisconnect

from bot.core.text import printable
from bot.core.unit_of_work import UnitOfWork
from bot.messages import storable
from bot.spreadsheets.limits import MOST_BYTES
from bot.web.console.sessions import Admin, Supervisor, Visit, check_token, from_this_site
from config.errors import UserError

LARGEST_UPLOAD = 2 * MOST_BYTES + 2**20  # a sheet of loans, one of repayments, and the form around them
MOST_FILES = 20
MOST_FIELDS = 30
LONGEST_NAME_BYTES = 200
TIMEOUT_S = 30 * 60


@dataclass
class Upload:
    """Its folder is deleted once nothing refers to it."""

    folder: TemporaryDirectory[str]
    files: list[tuple[str, Path]]  # each with the name of its field
    fields: dict[str, str]

    def file(self, field: str) -> Path | None:
        return next((path for name, path in self.files if name == field), None)

    @property
    def names(self) -> str:
        return ", ".join(path.name for _, path in self.files)

    def digests(self) -> dict[str, str]:
        return {path.name: _digest(path) for _, path in self.files}

    def record(self, uow: UnitOfWork, **detail: object) -> None:
        uow.trail.record("upload", borrower=None, text=None, sha256=self.digests(), **detail)

    def without_folders(self, text: str) -> str:
        """An error names a file by its path, of which its sender knows only the name."""
        for _, path in self.files:
            text = text.replace(str(path), path.name)
        return text


async def _received(request: Request, visit: Visit) -> Upload:
    """FastAPI would read a declared form before any check, so an upload's routes declare none."""
    declared = request.headers.get("content-length", "")
    if not declared.isdecimal():
        raise HTTPException(411, "An upload must say how long it is.")
    try:
        async with asyncio.timeout(TIMEOUT_S):
            if int(declared) > LARGEST_UPLOAD:
                await _discard(request.stream())
                raise HTTPException(413, f"An upload holds at most {LARGEST_UPLOAD // 10**6} MB. Split the file.")
            async with request.form(max_files=MOST_FILES, max_fields=MOST_FIELDS) as form:
                check_token(visit, str(form.get("token", "")))
                return await asyncio.to_thread(_stored, form)
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, f"The upload was cut off, or took over {TIMEOUT_S // 60} minutes.") from None


async def _discard(chunks: AsyncIterator[bytes]) -> None:
    """A browser that is still sending would show a broken connection in place of the reason."""
    async for _ in chunks:
        pass


def _stored(form: FormData) -> Upload:
    upload = Upload(TemporaryDirectory(prefix="hesabu-upload-"), [], {})
    for place, (field, value) in enumerate(form.multi_items()):
        if not isinstance(value, UploadFile):
            upload.fields[field] = storable(value)
        elif value.filename:
            path = Path(upload.folder.name, str(place), _safe_name(value.filename))
            path.parent.mkdir()
            with path.open("wb") as file:
                shutil.copyfileobj(value.file, file)
            upload.files.append((field, path))
    if not upload.files:
        raise UserError("Choose a file.")
    return upload


def _safe_name(sent: str) -> str:
    name = " ".join(printable(storable(PureWindowsPath(sent).name)).split())
    if not name.strip(".") or len(name.encode()) > LONGEST_NAME_BYTES:
        raise UserError(f"A file's name has 1 to {LONGEST_NAME_BYTES} bytes, and is more than dots. Rename it.")
    return name


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


async def _from_a_supervisor(
    request: Request, visit: Supervisor, _: Annotated[None, Depends(from_this_site)]
) -> Upload:
    return await _received(request, visit)


async def _from_an_admin(request: Request, visit: Admin, _: Annotated[None, Depends(from_this_site)]) -> Upload:
    return await _received(request, visit)


SupervisorsUpload = Annotated[Upload, Depends(_from_a_supervisor)]
AdminsUpload = Annotated[Upload, Depends(_from_an_admin)]
