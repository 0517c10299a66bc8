import pytest

from tests.transcript import Stage, scenes


@pytest.mark.both_databases
@pytest.mark.parametrize("script", list(scenes()))
def test_transcript(script, lender):
    Stage(lender).play(script)
