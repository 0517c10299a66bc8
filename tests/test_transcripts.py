import pytest

from tests.transcript import Stage, scenes


@pytest.mark.parametrize("script", scenes())
def test_transcript(script, lender):
    Stage(lender).play(script)
