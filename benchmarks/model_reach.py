"""How many labelled cases end right with a stand-in model that always points rightly, beside no model.

    python -m benchmarks.model_reach CASES.jsonl PORTFOLIO.csv [--supervisor NAME:BRANCH] [--misses]

The stand-in knows each label, so this measures what the tools and their checks let through, and no real model.
It fails if the bar is missed, or if the stand-in spoils a case that ends right without it.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path

from langchain_core.messages import BaseMessage

from bot.app import App
from bot.cli.evaluation.cases import Case, Label, read_cases
from bot.cli.evaluation.runner import EvaluationRun
from bot.cli.evaluation.scoring import Result, figures
from bot.cli.terminal.dry_run import open_dry_run
from graphs import reading
from graphs.audit_trail import AuditTrail
from graphs.catalogue.arguments import Argument, declared, entities_for
from graphs.catalogue.request import Entity, Request
from graphs.context import Message, TurnContext
from graphs.model.client import Attempt
from graphs.model.tools import NO_TOOL, OTHER_TOOL, Call, Tool
from tests.lender import hesabu

BAR = 99  # per cent, with the model asked about every message
CASES_A_BOOK = 100  # their cards stay open, and each turn reads all of its sender's
DEMO_POLICIES = Path(__file__).parents[1] / "config" / "demo" / "policies"


class StandIn:
    """Calls the labelled actions, of the tools that it is offered, with the message's words for the labelled values."""

    def __init__(self, app: App, case: Case) -> None:
        self._app, self._case = app, case

    def __call__(self, prompt: list[BaseMessage], tools: Sequence[Tool]) -> Attempt:
        labels, offered = self._case.expect.actions or self._case.expect.then, {tool.name: tool for tool in tools}
        if "intent" in self._case.expect.missing:  # only the sender's later answer tells
            labels = []
        if OTHER_TOOL in tools and any(label.type not in offered for label in labels):
            return Attempt([{"intent": OTHER_TOOL.name}])
        request = self._request(prompt)
        calls = [self._call(offered[label.type], label, request) for label in labels if label.type in offered]
        return Attempt(calls or [{"intent": NO_TOOL.name}])

    def _request(self, prompt: list[BaseMessage]) -> Request:
        *_, shown = (line for one in prompt for line in one.text.split("\n") if line.startswith("Message: "))
        app, text = self._app, json.loads(shown.removeprefix("Message: "))
        sender, now = app.person(self._case.who), app.clock()
        ctx = TurnContext(app.db, app.settings, sender, "", Message(now, now, text), now, AuditTrail())
        return Request(reading.preparse(text, app.scene(sender, ctx.today)), ctx)

    def _call(self, tool: Tool, label: Label, request: Request) -> Call:
        arguments = declared(self._app.actions[tool.name].arguments)
        return {"intent": tool.name} | {name: self._words(arguments[name], label, request) for name in tool.arguments}

    def _words(self, argument: Argument, label: Label, request: Request) -> str | None:
        entities, wanted = entities_for(argument, request), getattr(label, argument.name, None)
        if wanted is None:  # the label is silent, so any entity of the kind will do
            is_meant = argument.is_required or (len(entities) == 1 and argument.name != "advance")
            return entities[0].text if entities and is_meant else None
        fitting = [entity for entity in entities if _means(entity, wanted)]
        answer = request.within(self._case.expect.answer or "")
        if any(_means(entity, wanted) for entity in entities_for(argument, answer)) and fitting != entities:
            return None  # only the sender's later answer tells which is meant
        return fitting[0].text if fitting else None


def _means(entity: Entity, wanted: object) -> bool:
    if isinstance(entity.value, tuple):
        return wanted in entity.value
    return entity.value == wanted if isinstance(wanted, Decimal) else str(entity.value) == str(wanted)


def evaluate(cases: Sequence[Case], when: str | None) -> list[Result]:
    """With no model if `when` is `None`."""
    os.environ["HESABU_MODEL__WHEN"] = when or "unsure"
    results = []
    for start in range(0, len(cases), CASES_A_BOOK):
        with open_dry_run() as app:
            for case in cases[start : start + CASES_A_BOOK]:
                app.extractor = StandIn(app, case) if when else None
                run = EvaluationRun(app)
                run.check([case])
                results.append(run.as_set_up(case))
    return results


def set_up_book(home: Path, portfolio: Path, supervisors: Sequence[str]) -> None:
    hesabu(home, "init")
    hesabu(home, "import", portfolio)
    for name, branch in (one.split(":") for one in supervisors):
        hesabu(home, "staff", "add", name, "--role", "supervisor", "--branch", branch)
    shutil.copytree(DEMO_POLICIES, home / "policies", dirs_exist_ok=True)
    os.environ.update(HESABU_HOME=str(home), HESABU_POLICY__EMBEDDINGS="false")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("portfolio", type=Path)
    parser.add_argument("--supervisor", action="append", default=[], help="a sender whom the portfolio lacks")
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    cases = read_cases(options.cases)
    with tempfile.TemporaryDirectory() as home:
        set_up_book(Path(home), options.portfolio, options.supervisor)
        runs = {when: evaluate(cases, when) for when in (None, "unsure", "always")}

    spoilt = {}
    for when, results in runs.items():
        spoilt[when] = sum(alone.is_right and not one.is_right for alone, one in zip(runs[None], results, strict=True))
        print(
            "{0}: {success_rate}% of {cases} right, {1} made worse, {wrong_bookings} wrong bookings, "
            "{wrong_cards} wrong cards, {needless_taps} needless taps, {calls_a_message} calls a message".format(
                f"stand-in, {when}" if when else "no model", spoilt[when], **figures(results)
            )
        )
        for one in results if options.misses else ():
            if not one.is_right:
                got = [(answer.outcome, answer.model_calls, answer.actions) for answer in one.answers]
                print(f"  {one.case.id}, {one.verdict}: {one.case.text!r} got {got}")
    return 0 if figures(runs["always"])["success_rate"] >= BAR and not any(spoilt.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
