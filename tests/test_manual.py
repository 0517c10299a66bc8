"""The conversations in the manual are what the bot says."""

import re
from pathlib import Path

import pytest

from tests.transcript import Stage

DOCS = Path(__file__).parents[1] / "docs"
SCRIPTS = [
    pytest.param(script, id=f"{page}: {script.splitlines()[0][:40]}")
    for page in ("chat.md", "understanding.md", "controls.md", "groups.md", "loans.md")
    for script in re.findall(r"```text\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)
]


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_conversation_plays(script, lender):
    Stage(lender).play(script)
