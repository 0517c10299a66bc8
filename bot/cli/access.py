"""API keys, and signing in to the console."""

from typing import Annotated

import typer

from bot.cli.book import AsJson
from bot.cli.running import Port
from bot.cli.screen import show, show_json, show_table
from bot.cli.staff import CLI

commands = typer.Typer()
key_commands = typer.Typer(help="Give out and take back API keys.", no_args_is_help=True)
commands.add_typer(key_commands, name="key")


@key_commands.command("add")
def add_key(who: str, label: Annotated[str, typer.Option(help="What it is for.")] = "") -> None:
    """Make an API key that acts as this person."""
    from bot.core.context import open_context
    from bot.features.staff import access

    with open_context() as app:
        person = app.person(who)
        with app.unit_of_work(CLI) as uow:
            key = access.add_key(uow, person, label)
    show(f"Key {key.number} acts as {person}. It is shown only this once:")
    show(key.secret)


@key_commands.command("list")
def list_keys(as_json: AsJson = False) -> None:
    """The keys that work, without their secrets."""
    from bot.core.context import open_context
    from ledger.store.identity import credentials

    with open_context() as app:
        keys = credentials.keys(app.db)
    if as_json:
        for key in keys:
            show_json(key._asdict() | {"made_at": key.made_at.isoformat(timespec="seconds")})
    elif keys:
        show_table(("key", "acts as", "label", "made on"), ((*key[:-1], key.made_at.date()) for key in keys))
    else:
        show("There are no keys. Make one with: hesabu key add WHO")


@key_commands.command("revoke")
def revoke_key(number: Annotated[int, typer.Argument(help="As `hesabu key list` gives it.")]) -> None:
    """Stop a key from working, at once."""
    from bot.core.context import open_context
    from bot.features.staff import access

    with open_context() as app, app.unit_of_work(CLI) as uow:
        key = access.revoke_key(uow, number)
    show(f"Key {key.number}, which acted as {key.person}, is revoked.")


@commands.command()
def console(who: str, port: Port = 8000) -> None:
    """Make a single-use link that signs a staff member in to the console."""
    from bot.core.context import open_context
    from bot.features.staff import access

    with open_context() as app:
        person = app.person(who)
        with app.unit_of_work(CLI) as uow:
            link = access.sign_in_link(uow, person, app.settings.web.public_url or f"http://127.0.0.1:{port}")
    show(f"For {person}, to open within {access.LINK_MINUTES} minutes, while `hesabu serve` runs:")
    show(link)
