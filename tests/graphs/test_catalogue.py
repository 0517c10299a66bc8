"""The catalogue, its examples, the shipped router and the manual agree."""

import re
from collections import Counter
from pathlib import Path

from bot import registry
from config.commands import commands_in
from config.languages import LANGUAGES
from config.replies import has_phrase
from graphs.catalogue.arguments import declared
from graphs.reading.router import NONE, shipped, training

ACTIONS = {action.type: action for action in registry.ACTIONS}
EXAMPLES = list(training.shipped_examples())
BY_COMMAND_ONLY = {"answer_person"}


def test_the_shipped_router_is_not_stale():
    assert shipped().weights["trained_on"] == training.digest(), "run: hesabu train --shipped"


def test_every_action_that_can_be_asked_for_has_its_examples_and_its_button():
    counts = Counter(example.label.partition(".")[0] for example in EXAMPLES)
    described = {kind for kind, action in ACTIONS.items() if action.description}
    assert counts.keys() - {NONE} == described - BY_COMMAND_ONLY
    assert [kind for kind, count in counts.items() if count < 60] == []
    assert [kind for kind in described if not has_phrase(f"action.{kind}")] == []


def test_every_action_has_examples_in_every_language():
    names = [{path.name for path in (training.FOLDER / code / "examples").iterdir()} for code in LANGUAGES]
    assert all(found == names[0] for found in names)


def test_every_variant_fills_an_argument():
    labels = {example.label for example in EXAMPLES} | {one for one in commands_in("exact") if "by_receipt" not in one}
    for kind, _, variant in (label.partition(".") for label in labels if "." in label):
        assert any(variant in one.variants for one in declared(ACTIONS[kind].arguments).values()), (kind, variant)


def test_every_command_of_the_menu_is_an_exact_one(lender):
    for action in (action for action in ACTIONS.values() if action.menu):
        who = "8832" if "borrower" in action.roles & action.menu_for else "wekesa"
        assert lender.say(who, f"/{action.menu}").actions[0]["type"] == action.type
        assert lender.audit("reading")[-1]["detail"]["by"] == "command"


def test_the_manuals_table_is_the_catalogue():
    page = (Path(__file__).parents[2] / "docs" / "actions.md").read_text("utf-8")
    listed = dict(re.findall(r"^\| `(\w+)` \| [^|]+ \| ([^|]+) \|", page, re.MULTILINE))
    assert listed == {kind: action.description for kind, action in ACTIONS.items() if action.description}
