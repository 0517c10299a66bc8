"""A message from the terminal, and its turn."""

import uuid
from pathlib import Path

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, model_validator

from bot.app import App
from bot.cli.terminal.dry_run import SetClock
from bot.messages import Answer, Incoming, Media
from bot.turns.direct import converse
from config.errors import UserError
from graphs.audit_trail import Watcher

CHANNEL = "terminal"
YEARS = range(2000, 2200)


class Line(BaseModel):
    model_config = ConfigDict(extra="forbid", validate_by_name=True)

    id: str | int = Field(default_factory=lambda: uuid.uuid4().hex)
    who: str = Field(alias="as", coerce_numbers_to_str=True)
    text: str | None = None
    button: str | None = None
    file: Path | None = None
    quoted: str | None = None
    at: AwareDatetime | None = None
    thread: str | None = None

    @model_validator(mode="after")
    def _makes_sense(self) -> "Line":
        if (self.button is None) == (self.text is None and self.file is None):
            raise ValueError("give either text or file, or else button")
        if self.at and self.at.year not in YEARS:
            raise ValueError(f"at must lie between the years {YEARS[0]} and {YEARS[-1]}")
        return self


def send(app: App, line: Line, watcher: Watcher | None = None) -> Answer:
    if line.thread is not None and not app.dry_run:
        raise UserError("thread needs --dry-run")
    if app.dry_run and isinstance(app.clock, SetClock):
        app.clock.now = line.at
    person = app.person(line.who)
    incoming = Incoming(
        channel=CHANNEL,
        key=f"{person.id}\n{line.id}",
        sent_at=line.at or app.clock(),
        person=person.id,
        conversation=line.thread,
        text=line.text or "",
        button=line.button,
        quoted=line.quoted,
        media=_media(line.file) if line.file else None,
    )
    return converse(app, incoming, _read_file, watcher)


def _media(path: Path) -> Media:
    if not path.is_file():
        raise UserError(f"There is no file at {path}")
    return Media(kind="document", ref=str(path.resolve()), size=path.stat().st_size)


def _read_file(media: Media, most_bytes: int) -> bytes:
    with Path(media.ref).open("rb") as file:
        return file.read(most_bytes + 1)
