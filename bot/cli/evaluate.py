"""Scoring the bot on a lender's own notes."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from bot.cli.book import AsJson
from bot.cli.screen import show, show_json, show_table
from config.errors import UserError

commands = typer.Typer()


@commands.command("eval")
def evaluate(
    file: Annotated[Path, typer.Argument(help="Labelled notes about the borrowers of this book.")],
    compare: Annotated[bool, typer.Option("--compare", help="Score the model and the rules apart as well.")] = False,
    misses: Annotated[bool, typer.Option("--misses", help="List the cases that did not end right.")] = False,
    day: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], help="When cases with no `at` were sent.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Score the reading of labelled notes, in a dry run."""
    from rich.console import Console
    from rich.progress import track

    from bot.cli.evaluation.cases import read_cases
    from bot.cli.evaluation.runner import CASES_DAY, EvaluationRun
    from bot.cli.evaluation.scoring import figures, figures_by_tag
    from bot.cli.terminal.dry_run import open_dry_run

    cases = read_cases(file)
    with open_dry_run() as app:
        if compare and app.model is None:
            raise UserError("--compare needs a model. Set HESABU_MODEL__NAME.")
        run = EvaluationRun(app, day.date() if day else CASES_DAY)
        run.check(cases)
        readers = run.readers() if compare else {"all": run.as_set_up}
        progress = Console(stderr=True)
        runs = {name: list(map(read, track(cases, name, console=progress))) for name, read in readers.items()}

    *_, whole = runs.values()
    totals, by_tag = {name: figures(results) for name, results in runs.items()}, figures_by_tag(whole)
    if as_json:
        show_json(figures(whole) | {"tags": by_tag} | ({"readers": totals} if compare else {}))
        return
    for table in filter(None, (totals, by_tag)):
        _show_figures(table)
    for result in whole if misses else ():
        if result.verdict != "right":
            got = [(answer.outcome, answer.actions) for answer in result.answers]
            show(f"{result.case.id}, {result.verdict.replace('_', ' ')}: {result.case.text!r}\n  got {got}")


def _show_figures(rows: dict[str, dict[str, Any]]) -> None:
    headings = [name.replace("_", " ") for name in next(iter(rows.values()))]
    show_table(["", *headings], ([name, *row.values()] for name, row in rows.items()))
    show()
