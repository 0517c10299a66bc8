"""Following and checking the audit log."""

import json
import time
from contextlib import suppress
from typing import Annotated, Any

import typer

from bot.cli.book import AsJson
from bot.cli.screen import show, show_json
from config.errors import UserError

FOLLOW_EVERY_S = 0.25

commands = typer.Typer()
audit_commands = typer.Typer(help="Follow and check the audit log.", no_args_is_help=True)
commands.add_typer(audit_commands, name="audit")


@audit_commands.command()
def tail(
    count: Annotated[int, typer.Option("-n", min=0, max=10**9, help="How many rows to start with.")] = 20,
    follow: Annotated[bool, typer.Option("-f", "--follow", help="Keep showing new rows.")] = False,
    person: Annotated[str | None, typer.Option(help="Only what this person did.")] = None,
    borrower: Annotated[str | None, typer.Option(help="Only the turns that touched this borrower.")] = None,
    event: Annotated[str | None, typer.Option(help="Only this event, such as posting.")] = None,
    as_json: AsJson = False,
) -> None:
    """The newest rows."""
    from bot.core.context import open_context
    from ledger.store.auditing import audit
    from ledger.store.identity import people

    def print_row(row: Any) -> None:
        if as_json:
            show_json(audit.public(row))
        else:
            show(readable(audit.public(row)))

    with open_context() as app, suppress(KeyboardInterrupt):
        known = people.find(app.db, person) if person else None
        conditions = audit.matching(known.id if known else person, borrower, event)
        with app.db.snapshot() as snapshot:
            seq, _ = audit.head(snapshot)
            rows = audit.last(snapshot, count, *conditions)
        for row in rows:
            print_row(row)
        while follow:
            time.sleep(FOLLOW_EVERY_S)
            for row in audit.after(app.db, seq, *conditions):
                print_row(row)
                seq = row["seq"]


def readable(row: dict[str, Any]) -> str:
    given = {name: value for name, value in row["detail"].items() if value not in (None, "", [])}
    detail = " ".join(f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in given.items())
    when = row["at"][:19].replace("T", " ")
    return f"{row['seq']:>6}  {when}Z  turn {row['turn'] or '-':<5} {row['actor']:<10} {row['event']:<11} {detail}"


@audit_commands.command()
def verify() -> None:
    """Check the hash chain, that the journal balances, and that the loans agree with it."""
    from bot.core.context import open_context
    from ledger.store.auditing import audit
    from ledger.store.auditing.verify import faults

    with open_context() as app:
        if found := faults(app.db):
            raise UserError("\n".join(f"Not sound: {fault}." for fault in found))
        rows, last_hash = audit.head(app.db)
    show(f"Sound: the chain of {rows:,} audit rows holds, the journal balances, and the loans agree with it.")
    show(f"Last hash: {last_hash}")
