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
    from bot.duties.staffing import add_staff
    from bot.office import open_office

    with open_office() as office, office.clerk(CLI) as clerk:
        person = add_staff(clerk, name, role, branch, country, can_pay)
    show(f"{person} is {person.role} in {person.branch}, and {'may' if can_pay else 'may not'} pay.")
    show(f"To enrol their phone: hesabu invite {person.id}")


@staff_commands.command()
def remove(name: str) -> None:
    """End a staff member's access at once. Their history stays."""
    from bot.duties.staffing import end_access
    from bot.office import open_office
    from ledger.store import cash, rounds

    with open_office() as office:
        person = office.person(name)
        if not person.is_staff:
            raise UserError(f"{person} is a borrower, not staff.")
        with office.clerk(CLI) as clerk:
            end_access(clerk, person, "removed")
        show(f"{person} has no access now.")
        if borrowers := rounds.borrowers_of(office.db, person.id):
            show(f"Borrowers left with them: {len(borrowers)}. To move those: hesabu staff transfer {person.id} NAME")
        if held := cash.held_by(office.db, person):
            show(f"Cash on their account: {held}.")


@staff_commands.command()
def transfer(
    old: Annotated[str, typer.Argument(metavar="FROM")],
    new: Annotated[str, typer.Argument(metavar="TO")],
    group: Annotated[str | None, typer.Option(help="Move only this group.")] = None,
) -> None:
    """Move an officer's loans, claims and promises to another, and tell the borrowers."""
    from bot.duties import staffing
    from bot.office import open_office
    from ledger.store import cash

    with open_office() as office:
        giver, taker = office.person(old), office.person(new)
        with office.clerk(CLI) as clerk:
            moved = staffing.transfer(clerk, giver, taker, group)
        show(f"Borrowers moved from {giver} to {taker}: {len(moved)}.")
        if held := cash.held_by(office.db, giver):
            show(f"Cash stays on the account of {giver}: {held}.")


@staff_commands.command("list")
def list_staff() -> None:
    """Every staff member."""
    from bot.office import open_office
    from ledger.store import people

    with open_office() as office:
        rows = [
            (one.id, one.role, one.branch, "yes" if one.can_pay else "no", one.standing)
            for one in people.staff(office.db)
        ]
    show_table(["name", "role", "branch", "may pay", "standing"], rows)
