"""Staff and their access."""

from typing import Annotated, Literal

import typer

from bot.cli.screen import show, show_table
from config.errors import UserError

commands = typer.Typer()
staff_commands = typer.Typer(help="Add, list and remove staff, and move their borrowers.", no_args_is_help=True)
commands.add_typer(staff_commands, name="staff")

CLI = "cli"  # the actor in the audit log


@staff_commands.command()
def add(
    name: str,
    role: Annotated[Literal["officer", "supervisor", "admin"], typer.Option()],
    branch: Annotated[str, typer.Option()],
    can_pay: Annotated[bool, typer.Option("--can-pay", help="Give the right to spend the lender's money.")] = False,
    country: Annotated[str | None, typer.Option(help="KE or IN, to open a new branch.")] = None,
) -> None:
    """Add a staff member, or change one's role, branch and rights."""
    from bot.core.context import open_context
    from bot.features.staff.staffing import add_staff, described

    with open_context() as app, app.unit_of_work(CLI) as uow:
        person = add_staff(uow, name, role, branch, country, can_pay)
    show(described(person))
    show(f"To enrol their phone: hesabu invite {person.id}")


@staff_commands.command()
def remove(name: str) -> None:
    """End a staff member's access at once. Their history stays."""
    from bot.core.context import open_context
    from bot.features.staff.staffing import end_access
    from ledger.store.accounting import cash
    from ledger.store.lending import rounds

    with open_context() as app:
        person = app.person(name)
        if not person.is_staff:
            raise UserError(f"{person} is a borrower, not staff.")
        with app.unit_of_work(CLI) as uow:
            end_access(uow, person, "removed")
        show(f"{person} has no access now.")
        if borrowers := rounds.borrowers_of(app.db, person.id):
            show(f"Borrowers left with them: {len(borrowers)}. To move those: hesabu staff transfer {person.id} NAME")
        if held := cash.held_by(app.db, person):
            show(f"Cash on their account: {held}.")


@staff_commands.command()
def transfer(
    old: Annotated[str, typer.Argument(metavar="FROM")],
    new: Annotated[str, typer.Argument(metavar="TO")],
    group: Annotated[str | None, typer.Option(help="Move only this group.")] = None,
) -> None:
    """Move an officer's loans, claims and promises to another, and tell the borrowers."""
    from bot.core.context import open_context
    from bot.features.staff import staffing
    from ledger.store.accounting import cash

    with open_context() as app:
        giver, taker = app.person(old), app.person(new)
        with app.unit_of_work(CLI) as uow:
            moved = staffing.transfer(uow, giver, taker, group)
        show(f"Borrowers moved from {giver} to {taker}: {len(moved)}.")
        if held := cash.held_by(app.db, giver):
            show(f"Cash stays on the account of {giver}: {held}.")


@staff_commands.command("list")
def list_staff() -> None:
    """Every staff member."""
    from bot.core.context import open_context
    from ledger.store.identity import people

    with open_context() as app:
        rows = [
            (one.id, one.role, one.branch, "yes" if one.can_pay else "no", one.standing) for one in people.staff(app.db)
        ]
    show_table(["name", "role", "branch", "may pay", "standing"], rows)
