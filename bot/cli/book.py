"""Looking at loans and payments."""

from typing import Annotated

import typer

from bot.cli.screen import show, show_json, show_table
from config.errors import UserError

commands = typer.Typer()
loan_commands = typer.Typer(help="Look at a loan.", no_args_is_help=True)
payment_commands = typer.Typer(help="Look at payments to third parties.", no_args_is_help=True)
commands.add_typer(loan_commands, name="loan")
commands.add_typer(payment_commands, name="payment")

AsJson = Annotated[bool, typer.Option("--json", help="For programs.")]


@loan_commands.command("show")
def show_loan(
    borrower: Annotated[str, typer.Argument(metavar="ID", help="The borrower's id, or your own number for the loan.")],
    number: Annotated[
        int | None, typer.Option("--loan", help="Which of their loans. The default is the newest open one.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """A borrower's schedule and repayments."""
    from bot.core.context import open_context
    from bot.features.reports.views import loan_view, member_view
    from bot.features.savings.service import saved
    from bot.messages import storable
    from ledger.store.identity import people
    from ledger.store.lending import loans

    with open_context() as app:
        numbered = [] if people.find(app.db, storable(borrower)) else loans.with_loan_id(app.db, storable(borrower))
        if len(numbered) == 1:
            borrower, number = numbered[0].borrower, number or numbered[0].id
        person = app.person(borrower)
        theirs = loans.of_borrower(app.db, person.id)
        chosen = [loan for loan in theirs if loan.id == number] if number else loans.current(app.db, person.id)
        if number and not chosen:
            raise UserError(f"{person} has no such loan.")
        view = loan_view(person, chosen[-1], person.day_of(app.clock())) if chosen else member_view(person)
        view["savings"] = str(saved(app.db, person).major)
    view["loans"] = [loan.id for loan in theirs]
    if as_json:
        show_json(view)
        return
    if not chosen:
        show(f"{person} has no loan. Savings {view['currency']} {view['savings']}")
        return
    show(f"{person}, loan {view['loan']} of {view['currency']} {view['principal']}, {view['status']}")
    show(f"Paid {view['paid']}, outstanding {view['outstanding']}, in arrears {view['arrears']}")
    show(f"Savings {view['savings']}")
    if view["as_of"]:
        show(f"From Fineract, as of {view['as_of']}")
    else:
        show(f"To settle today {view['to_settle']}, paid out {view['net_disbursed']}, APR {view['apr_percent']}%")
    if len(theirs) > 1:
        show(f"Their loans, for --loan: {', '.join(map(str, view['loans']))}")
    for rows in filter(None, (view["schedule"], view["repayments"])):
        show()
        show_table(list(rows[0]), (list(row.values()) for row in rows))


@payment_commands.command("list")
def list_payments(as_json: AsJson = False) -> None:
    """Every payment, oldest first."""
    from bot.core.context import open_context
    from bot.features.reports.views import payment_view
    from ledger.store.gateways import payments

    with open_context() as app:
        views = [payment_view(payment) for payment in payments.where(app.db)]
    for view in views:
        if as_json:
            show_json(view)
        else:
            show("  ".join(str(value) for value in view.values() if value))
