"""The lender's Apache Fineract."""

from typing import TYPE_CHECKING, Any

import typer

from bot.cli.book import AsJson
from bot.cli.screen import show, show_json, show_table, warn
from bot.cli.staff import CLI
from config.errors import UserError

if TYPE_CHECKING:
    from bot.features.fineract.reconciliation import Disagreement

commands = typer.Typer()
fineract_commands = typer.Typer(help="Work with the loans that Apache Fineract keeps.", no_args_is_help=True)
commands.add_typer(fineract_commands, name="fineract")


@fineract_commands.command()
def sync() -> None:
    """Pull people and loans once, and send what waits. If it is cut short, the next one carries on."""
    from bot.core.context import open_context
    from bot.core.logs import set_up_logs
    from bot.features.fineract import postings
    from bot.features.fineract.pull import pull
    from bot.features.payments import webhooks
    from ledger.store.fineract import receipts

    with open_context() as app:
        set_up_logs(app.settings)
        app.before_commit.append(webhooks.queue_notices)
        pulled = pull(app, every_loan=True, progress=_show_progress)
        postings.send_ready(app)
        waiting, refused = len(receipts.waiting(app.db)), len(receipts.refused(app.db))
    for line in (*pulled.remarks, *pulled.left_out):
        warn(line)
    counts = (f"{name}: {pulled.counts[name]:,}" for name in ("offices", "staff", "clients", "groups", "loans"))
    show(f"Pulled {', '.join(counts)}. New or changed loans: {pulled.counts['changed']:,}.")
    if waiting or refused:
        show(f"Postings that wait: {waiting:,}. Refused: {refused:,}. `hesabu fineract reconcile` lists them.")
    if pulled.left_out:
        raise UserError(f"Loans that were not copied: {len(pulled.left_out):,}.")


@fineract_commands.command()
def reconcile(as_json: AsJson = False) -> None:
    """List every loan on which the book and Fineract disagree. Nothing changes."""
    from bot.core.context import open_context
    from bot.features.fineract import reconciliation

    with open_context() as app:
        agreeing, disagreements = reconciliation.reconcile(app, _show_progress)
    views = [_view(one) for one in disagreements]
    if as_json:
        show_json({"agreeing": agreeing, "disagreeing": views})
        return
    if views:
        show_table(list(views[0]), (list(view.values()) for view in views))
    show(f"Loans that agree: {agreeing:,}. Loans that do not: {len(views):,}.")


@fineract_commands.command()
def retry() -> None:
    """Queue every refused posting again, once its cause has been mended in Fineract."""
    from bot.core.context import open_context
    from bot.features.fineract import links
    from ledger.store.fineract import receipts
    from ledger.store.identity import people
    from ledger.store.lending import loans

    with open_context() as app, app.unit_of_work(CLI) as uow:
        people.lock(uow.conn, {loans.get(uow.conn, link.loan).borrower for link in receipts.refused(uow.conn)})
        refused = receipts.refused(uow.conn)
        for link in refused:
            links.send_again(uow, link)
    show(f"Queued again: {len(refused):,}. `hesabu serve` or `hesabu fineract sync` sends them.")


def _show_progress(done: int, total: int) -> None:
    """In whole lines, so that a log shows it as well as a terminal."""
    warn(f"{done:,} of {total:,} loans")


def _view(one: "Disagreement") -> dict[str, Any]:
    sums = {"book": one.book, "fineract": one.fineract}
    figures = {name: None if amount is None else str(amount.major) for name, amount in sums.items()}
    return {"loan_id": one.loan_id, "borrower": one.borrower, **figures, "why": " ".join(one.reasons)}
