"""Teaching the router: the requests that it did not understand, and training."""

from typing import Annotated

import typer

from bot.cli.screen import show, show_table

MOST_LISTED = 200

commands = typer.Typer()
examples = typer.Typer(help="Requests that the bot did not understand.", no_args_is_help=True)
commands.add_typer(examples, name="examples")


@examples.command("list")
def list_examples() -> None:
    """Show the newest that wait, with what their senders tapped."""
    from bot.core.context import open_context
    from ledger.store.messaging.examples import in_state

    with open_context() as app:
        waiting = in_state(app.db, "proposed", MOST_LISTED)
    rows = ([one.id, one.at.date(), one.sender, one.label or "", one.text] for one in waiting)
    show_table(["number", "day", "from", "tapped", "words"], rows)


@examples.command()
def accept(
    number: int,
    label: Annotated[str | None, typer.Option(help="The action that it means, or none. Else the one tapped.")] = None,
) -> None:
    """Make one an example for the next `hesabu train`."""
    from bot.core.context import open_context
    from bot.features.learning import service

    with open_context() as app, app.unit_of_work("cli") as uow:
        service.accept(uow, number, label)
    show("Accepted. `hesabu train` teaches it to the bot.")


@examples.command()
def reject(number: int) -> None:
    """Take one off the list, or out of the next training."""
    from bot.core.context import open_context
    from bot.features.learning import service

    with open_context() as app, app.unit_of_work("cli") as uow:
        service.reject(uow, number)


@commands.command()
def train(
    shipped: Annotated[bool, typer.Option("--shipped", help="For developers: rebuild the shipped router.")] = False,
) -> None:
    """Rebuild the router from the shipped and the accepted examples. A worse one is not kept."""
    from bot.core.context import open_context
    from bot.features.learning import service

    if shipped:
        show(f"Trained on {service.train_shipped():,} examples.")
        return
    with open_context() as app:
        trained = service.retrain(app, "cli")
    show_table(service.SCORE_HEADINGS, trained.scores)
    show(trained.verdict)
