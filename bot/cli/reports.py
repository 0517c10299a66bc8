"""Reports, and closing the period that they cover."""

import sys
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Literal, get_args

import typer

from bot.cli.bulk import fewer_gc_passes
from bot.cli.importing import iso_date
from bot.cli.screen import show
from bot.cli.staff import CLI
from bot.core.text import printable

commands = typer.Typer()

ReportName = Literal[
    "collections", "arrears", "late-loans", "par30", "journal", "roll-forward", "demand",
    "trial-balance", "loans", "savings", "classification",
]  # fmt: skip


@commands.command()
def report(
    name: Annotated[ReportName, typer.Argument(case_sensitive=False, help=", ".join(get_args(ReportName)))],
    as_of: Annotated[str | None, typer.Option(metavar="DATE", help="The last day. The default is today.")] = None,
    since: Annotated[
        str | None,
        typer.Option("--from", metavar="DATE", help="The first day of collections, demand, journal or roll-forward."),
    ] = None,
    branch: Annotated[str | None, typer.Option(help="Only this branch.")] = None,
    officer: Annotated[str | None, typer.Option(help="Only this officer's borrowers.")] = None,
    kind: Annotated[
        Literal["table", "csv", "xlsx"] | None,
        typer.Option("--format", help="The default is a table, or what the ending of --output says."),
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="The file to write.")] = None,
) -> None:
    """A report of a day or a period, on the screen or as a file."""
    from bot.core.context import open_context
    from bot.features.reports.layout import in_columns
    from bot.features.reports.making import make_report
    from bot.spreadsheets import writing

    if kind == "xlsx" and output is None:
        output = Path(f"{name}.xlsx")
    with open_context() as app, fewer_gc_passes(), app.db.snapshot() as book:
        made = make_report(
            book,
            app.settings,
            app.clock(),
            name,
            as_of=iso_date(as_of) if as_of else None,
            since=iso_date(since) if since else None,
            branch=branch,
            officer=officer,
        )
        if output and kind == "table":
            with writing.replacing(output) as draft, draft.open("w", encoding="utf-8") as file:
                file.writelines(f"{printable(lines)}\n" for lines in in_columns(made))
        elif output:
            writing.save(output, made.headings, made.rows, kind)
        elif kind == "csv":
            rows = map(_for_a_terminal, made.rows) if sys.stdout.isatty() else made.rows
            writing.write_csv(sys.stdout, made.headings, rows)
        else:
            for lines in in_columns(made):
                show(lines)
    if output:
        show(f"{made.title}: written to {output}")


@commands.command()
def close(
    last_day: Annotated[str, typer.Argument(metavar="DATE", help="The period's last day.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask at a terminal.")] = False,
) -> None:
    """Close a period for good. Its reports never change again, and later corrections go into the open one."""
    from bot.core.context import open_context
    from bot.features.reports import periods

    day = iso_date(last_day)
    if sys.stdin.isatty() and sys.stdout.isatty() and not yes:
        typer.confirm(f"Close the book through {day:%A %d %B %Y}? It cannot be reopened.", abort=True)
    with open_context() as app, fewer_gc_passes(), app.unit_of_work(CLI) as uow:
        is_new = periods.close(uow, day)
    show(f"The book {'is' if is_new else 'was already'} closed through {day}.")
    show(f"Whatever is dated earlier is now posted on {day + timedelta(days=1)}.")


def _for_a_terminal(row: Sequence[object]) -> list[object]:
    return [printable(cell) if isinstance(cell, str) else cell for cell in row]
