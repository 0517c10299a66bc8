"""Studied, model-written notes, through the real graph and its checks. A quarter of the sets, for time."""

from pathlib import Path

import pytest

from bot.app import App
from bot.cli.evaluation.cases import read_cases
from bot.cli.evaluation.runner import EvaluationRun
from bot.cli.evaluation.scoring import figures
from config.settings import Settings

NOTES = Path(__file__).parent / "notes"


@pytest.mark.parametrize("folder", sorted(NOTES.glob("set*"))[::4], ids=lambda folder: folder.name)
def test_no_wrong_booking_and_no_fall_in_the_success_rate(folder, admin):
    admin.turn_to("2026-03-11")
    admin.run("import", folder / "portfolio.csv")
    run = EvaluationRun(App(Settings(home=admin.folder), admin.db, admin.clock, dry_run=True))
    results = [run.as_set_up(case) for case in read_cases(folder / "notes.jsonl")]
    assert [result.case.id for result in results if result.verdict in ("wrong_booking", "wrong_card")] == []
    scored = figures(results)
    assert scored["success_rate"] >= 97
    assert scored["short_needless_taps"] <= scored["short_plain_repayments"] / 4
