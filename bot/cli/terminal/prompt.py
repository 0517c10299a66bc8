"""Chatting in the terminal. `#2` taps the second button, and `/file PATH` sends a file."""

import base64
import sys
import tempfile
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.text import Text

from bot.app import App
from bot.cli.terminal.lines import Line, send
from bot.core.text import printable
from bot.messages import Answer
from config.errors import UserError
from ledger.people import Person
from ledger.store.auditing.audit import Event


class Prompt:
    def __init__(self, app: App, person: Person) -> None:
        self.app, self.person = app, person
        self.console = Console(highlight=False)
        self.buttons: list[dict[str, str]] = []  # every one shown so far, so that an old card can be tapped too

    def run(self) -> None:
        self.print("Type a message. #1 taps button 1, /file PATH sends a file, and /quit ends.", "dim")
        while (typed := self._read()) not in (None, "/quit"):
            try:
                if typed:
                    self.handle(typed)
            except UserError as error:
                self.print(error, "red")

    def handle(self, typed: str) -> None:
        self.show(send(self.app, self.line_for(typed), self.watch))

    def watch(self, step: Event) -> None:
        """Sees each step of a turn as it happens."""

    def line_for(self, typed: str) -> Line:
        fields: dict[str, Any] = {"text": typed}
        if typed.startswith("#") and typed[1:].isdecimal():
            if not 0 < int(typed[1:]) <= len(self.buttons):
                raise UserError(f"There is no button {typed}.")
            fields = {"button": self.buttons[int(typed[1:]) - 1]["data"]}
        elif typed.startswith("/file "):
            path, _, caption = typed.removeprefix("/file ").strip().partition(" ")
            fields = {"file": Path(path).expanduser(), "text": caption}
        return Line.model_validate({"as": self.person.id, **fields})

    def show(self, answer: Answer) -> None:
        for reply in answer.replies:
            is_own = reply["to"] == self.person.id
            self.print("bot:" if is_own else f"bot, to {reply['to']}:", "bold green" if is_own else "dim")
            self.print("  " + reply["text"].replace("\n", "\n  "), "" if is_own else "dim")
            if reply.get("file"):
                self.print(f"  (file: {_saved(reply['file'])})", "dim")
            if reply["buttons"]:
                numbered = enumerate(reply["buttons"], start=len(self.buttons) + 1)
                self.print("  " + " ".join(f"[#{number} {button['label']}]" for number, button in numbered), "cyan")
                self.buttons += reply["buttons"]

    def print(self, text: object, style: str = "") -> None:
        self.console.print(Text(printable(text), style), soft_wrap=True)

    def _read(self) -> str | None:
        try:
            return input(printable(f"{self.person.id}> ") if sys.stdin.isatty() else "").strip()
        except (EOFError, KeyboardInterrupt):
            return None


def _saved(file: dict[str, str]) -> Path:
    path = Path(tempfile.mkdtemp(prefix="hesabu-")) / Path(file["name"]).name
    path.write_bytes(base64.urlsafe_b64decode(file["content"]))
    return path
