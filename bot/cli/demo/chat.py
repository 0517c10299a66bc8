"""The demo's chat: one can be anybody in the book, and each step of a reading is shown as it happens."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Any

from bot.app import App
from bot.cli.demo.steps import describe_step
from bot.cli.terminal.prompt import Prompt
from graphs.model.client import Attempt
from ledger.store.auditing.audit import Event
from ledger.store.identity import people

INTRODUCTION = """\
Hesabu's demo. The book is thrown away when you leave, everyone in it is made up, and no real money moves.
Try:  8832 brought 12k  ·  Mary paid 500  ·  send 500 to 0700 000 512  ·  today  ·  /help
/as WHO switches person, /who lists them, /tour plays some scenes, and /scripted shows the correction loop."""


class DemoChat(Prompt):
    def __init__(self, app: App, *, quiet: bool = False) -> None:
        super().__init__(app, app.person("amina"))
        self.console.quiet = quiet
        self._tour = tomllib.loads((files("config") / "demo" / "tour.toml").read_text("utf-8"))
        self._message = ""

    def run(self) -> None:
        self.print(INTRODUCTION, "bold")
        if self.app.extractor:
            self.print(f"The model {self.app.settings.model.name} helps to read.", "dim")
        super().run()

    def handle(self, typed: str) -> None:
        match typed.split():
            case ["/as", who]:
                self.person = self.app.person(who)
                self.print(f"You are {self.person}, {self.person.role} in {self.person.branch}.", "dim")
            case ["/who"] | ["/as"]:
                for person in sorted(people.where(self.app.db), key=lambda one: (one.branch, not one.is_staff)):
                    self.print(f"  {person.branch:<8} {person.role:<11} {person}")
            case ["/tour"]:
                self.play_tour()
            case ["/scripted"]:
                self._play_scripted()
            case _:
                super().handle(typed)

    def play_tour(self) -> None:
        for scene in self._tour["scenes"]:
            self._play(scene)
        self._play_scripted()

    def _play_scripted(self) -> None:
        with _scripted_model(self.app, self._tour["scripted"]["answers"]):
            self._play(self._tour["scripted"])

    def _play(self, scene: dict[str, Any]) -> None:
        self.print(f"\n== {scene['title']} ==", "bold magenta")
        before = self.person
        for line in scene["lines"]:
            who, _, typed = line.partition(": ")
            self.person = self.app.person(who)
            self.print(f"{who}> {typed}", "bold")
            if typed.startswith("tap "):
                numbers = [number for number, button in enumerate(self.buttons, 1) if typed[4:] in button["label"]]
                typed = f"#{max(numbers, default=0)}"
            super().handle(typed)
        self.person = before

    def watch(self, step: Event) -> None:
        if step.name == "message":
            self._message = step.text or ""
        elif words := describe_step(step, self._message):
            self.print(f"  · {words}", "yellow")


@contextmanager
def _scripted_model(app: App, answers: list[dict[str, str]]) -> Iterator[None]:
    script = (Attempt([dict(answer)]) for answer in answers)
    extractor, settings = app.extractor, app.settings
    app.extractor = lambda prompt, tools: next(script, Attempt(None, "ScriptEnded"))
    app.settings = settings.model_copy(
        update={"model": settings.model.model_copy(update={"when": "always", "max_tries": 3})}
    )
    try:
        yield
    finally:
        app.extractor, app.settings = extractor, settings
