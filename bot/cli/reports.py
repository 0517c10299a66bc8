"""Reports."""

import typer

commands = typer.Typer()
