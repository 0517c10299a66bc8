"""The same conversations as in the terminal, over each channel's real wire."""

import pytest

from tests.transcript import Stage, scenes
from tests.wired import TelegramWire

CORE = [scene for name in ("everyday", "payments", "second_thoughts") for scene in scenes(f"{name}.chat")]


@pytest.mark.parametrize("script", CORE)
def test_on_telegram(script, wired, telegram):
    lender = wired(TelegramWire(telegram))
    Stage(lender).play(script)
    assert telegram.refusals == []
