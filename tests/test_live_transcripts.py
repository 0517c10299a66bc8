"""The transcripts in transcripts/live/ run on a book that has gone live."""

import pytest

from tests.live import go_live
from tests.transcript import Stage, scenes


@pytest.mark.both_databases
@pytest.mark.parametrize("script", list(scenes("live/*.chat")))
def test_transcript(script, lender):
    Stage(go_live(lender)).play(script)
