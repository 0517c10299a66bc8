"""The rules on what a word means among its neighbours, and the tags that they and the code may name."""

import ast
import tomllib
from pathlib import Path
from typing import get_args

import pytest

from config.languages import FOLDER, LANGUAGES
from graphs import reading
from graphs.reading import context, lexicon, preparse
from graphs.reading.patterns import Patterns
from tests.graphs.reading.branch import INDIA, KENYA

TAKE_TAGS = {"has", "does", "joined_by", "all", "first", "last", "skip", "tag"}
RULES = [
    pytest.param(code, stage, at, rule["example"], id=f"{code}: {rule['example']}")
    for code in LANGUAGES
    for stage in get_args(context.Stage)
    for at, rule in enumerate(lexicon.language_files("context", code)[-1].get(stage, {}).values())
]


def tagged(text, scene):
    return [(token.text, token.tags) for token in preparse(text, scene).tokens]


@pytest.mark.parametrize(("code", "stage", "at", "example"), RULES)
def test_a_rule_changes_its_example(code, stage, at, example, monkeypatch):
    scene, every_rule = INDIA if code == "hi" else KENYA, context._rules
    with_it = tagged(example, scene)

    def without_it(language, at_stage):
        rules = list(every_rule(language, at_stage))
        if at_stage == stage:
            local = lexicon.language_files("context", language)[-1].get(stage, {})
            del rules[at + len(local) * (code == "en")]
        return rules

    monkeypatch.setattr(context, "_rules", without_it)
    assert tagged(example, scene) != with_it


def test_a_word_list_with_an_unknown_tag_is_refused():
    with pytest.raises(ValueError, match="does not declare psat"):
        lexicon.Language("xx", {"countries": [], "words": {"pay psat": "paid"}})


@pytest.mark.parametrize(
    ("pattern", "fault"),
    [
        ("#pay+psat", "does not declare psat"),
        ("AMOUNT", "does not declare AMOUNT"),
        ("<payer> paid", "<payer> is not declared"),
        ("(paid | gave", "the end is out of place"),
        ("paid ]", "] is out of place"),
    ],
)
def test_a_faulty_pattern_is_refused_by_name(pattern, fault):
    with pytest.raises(ValueError, match=fault):
        Patterns({}).start(pattern)


def test_the_code_asks_only_for_declared_tags():
    trees = [ast.parse(path.read_text("utf-8")) for path in Path(reading.__file__).parent.rglob("*.py")]
    calls = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call)]
    arguments = [one for call in calls if getattr(call.func, "attr", "") in TAKE_TAGS for one in call.args]
    asked = {one.value for one in arguments if isinstance(one, ast.Constant) and isinstance(one.value, str)}
    assert len(lexicon.declared(asked)) > 100


def test_no_tag_is_declared_twice():
    tags = [tag for group in tomllib.loads((FOLDER / "tags.toml").read_text("utf-8")).values() for tag in group]
    assert len(tags) == len(set(tags))
