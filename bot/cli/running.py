"""Setting the bot up and starting it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.screen import show

if TYPE_CHECKING:
    from bot.app import App

commands = typer.Typer()

Port = Annotated[int, typer.Option(min=0, max=65535, help="The web server's port.")]
Host = Annotated[str, typer.Option(help="The address to listen on.")]


@contextmanager
def open_app() -> Iterator["App"]:
    from bot.app import App
    from bot.core.context import open_context
    from bot.core.logs import set_up_logs

    with open_context() as app:
        set_up_logs(app.settings)
        yield App(app.settings, app.db)


@commands.command()
def demo(
    telegram: Annotated[bool, typer.Option("--telegram", help="Serve it on Telegram, and print invite links.")] = False,
    web: Annotated[bool, typer.Option("--web", help="Open the console on it.")] = False,
    port: Port = 8000,
) -> None:
    """Chat with a throwaway loan book."""
    from bot.cli.demo.run import run_demo

    run_demo(telegram=telegram, web=web, port=port)


@commands.command()
def init() -> None:
    """Create the data folder. Safe to repeat."""
    from importlib.resources import files

    from config.settings import SETTINGS_FILE, load_settings
    from ledger.store.maintenance.opening import create_book

    settings = load_settings()
    create_book(settings).close()
    (settings.home / "policies").mkdir(exist_ok=True)
    if not (settings.home / SETTINGS_FILE).exists():
        (settings.home / SETTINGS_FILE).write_bytes((files("config") / SETTINGS_FILE).read_bytes())
    show(f"The book is ready in {settings.home}. Next: hesabu import FILE")


@commands.command()
def serve(port: Port = 8000, host: Host = "127.0.0.1") -> None:
    """Run every configured channel, the worker and the web server."""
    from bot.cli.serve import serve

    with open_app() as app:
        serve(app, host, port)
