"""The docs say what the program does."""

import re
from pathlib import Path

import pytest

from graphs.conversation.graph import build_conversation
from tests.transcript import Stage

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_readmes_conversation_plays(lender):
    script = re.search(r"```text\n(.*?)```", PAGES[0].read_text("utf-8"), re.DOTALL)[1]
    Stage(lender).play(script)


def test_the_drawing_is_the_compiled_graph():
    drawn = re.findall(r"^ +(\w+) -\.?-> (\w+)$", (ROOT / "docs/architecture.md").read_text("utf-8"), re.MULTILINE)
    edges = build_conversation().get_graph().edges
    assert sorted(drawn) == sorted((edge.source, edge.target) for edge in edges)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text("utf-8")] == []
