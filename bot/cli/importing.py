"""Moving a lender's spreadsheet in."""

from pathlib import Path

import typer

from bot.cli.screen import show
from bot.cli.staff import CLI

commands = typer.Typer()


@commands.command("import")
def import_loans(file: Path) -> None:
    """Load loans, and create the branches and officers that they name."""
    import csv
    from datetime import date
    from decimal import Decimal
    from typing import Any

    from bot.office import open_office
    from ledger.money import Money
    from ledger.people import Person
    from ledger.schedule import Terms
    from ledger.store import books, people

    rows: list[dict[str, Any]] = list(csv.DictReader(file.read_text("utf-8-sig").splitlines()))
    with open_office() as office, office.clerk(CLI) as clerk:
        new_loans = []
        for row in rows:
            branch, country, officer = row["branch"], row["country"], row["officer"]
            if people.find(clerk.conn, row["borrower_id"]):
                continue
            if branch not in people.countries_of_branches(clerk.conn):
                people.add_branch(clerk.conn, branch, country)
            if not people.find(clerk.conn, officer):
                people.add(clerk.conn, [Person(officer, officer, "officer", branch, country)])
            borrower = Person(
                row["borrower_id"], row["name"], "borrower", branch, country, row["phone"] or None,
                officer=officer, group_name=row.get("group") or None,
            )  # fmt: skip
            people.add(clerk.conn, [borrower])
            terms = Terms(
                Money.of(row["principal"], borrower.country.currency),
                Decimal(row["annual_rate_percent"]),
                row["interest_method"],
                int(row["instalments"]),
                row["frequency"],
                date.fromisoformat(row["disbursed_on"]),
                grace_days=int(row["grace_days"]),
            )
            new_loans.append(books.NewLoan(borrower, terms))
        books.disburse(clerk.conn, new_loans, clerk.now)
        clerk.trail.record("import", loans=len(new_loans))
    show(f"Loaded {len(new_loans)} loans.")
