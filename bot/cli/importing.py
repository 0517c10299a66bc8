"""Moving a lender's spreadsheet in."""

import typer

commands = typer.Typer()
