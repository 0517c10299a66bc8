"""What the book knows that should make a supervisor look twice at a new loan."""

from collections.abc import Iterator
from datetime import timedelta

from bot.features.loans.proposed_terms import Details, product_of
from config.replies import say
from config.settings.products import DEFAULT_PRODUCT
from graphs.context import TurnContext
from graphs.findings import Caution
from ledger.money import Money
from ledger.people import Person
from ledger.products import product_named
from ledger.schedule import Terms
from ledger.store.identity import people
from ledger.store.lending import background, rounds

RECENT_PAYEE_WITHIN = timedelta(days=90)
LOW_RATE_BELOW = 3  # times under the branch's median
LARGE_LOAN_ABOVE = 2  # times the branch's largest


def about_the_phone(borrower: Person, ctx: TurnContext) -> Iterator[Caution]:
    """A made-up borrower's loan goes to a phone that somebody else answers."""
    phone = borrower.phone
    if phone is None:
        yield Caution("no phone", say("lending.no_receipts"))
        return
    for holder in background.holders_of_phone(ctx.db, phone):
        if holder.id != borrower.id:
            who = holder if holder.is_staff or ctx.sender.may_see(holder) else say("lending.elsewhere")
            key = "lending.phone_of_staff" if holder.is_staff else "lending.phone_of_borrower"
            yield Caution("shared phone" if not holder.is_staff else "staff phone", say(key, phone=phone, who=who))
    if paid := background.last_payment_to(ctx.db, phone, ctx.now - RECENT_PAYEE_WITHIN, but_loans_of=borrower.id):
        values = {"who": paid.sender, "amount": paid.amount, "day": borrower.day_of(paid.ordered_at)}
        yield Caution("recent payee", say("lending.phone_of_payee", phone=phone, **values))


def about_a_newcomer(borrower: Person, ctx: TurnContext) -> Iterator[Caution]:
    if borrower.group_name and borrower.group_name not in rounds.groups_of(ctx.db, borrower.branch):
        yield Caution("new group", say("lending.new_group", group=borrower.group_name))
    for known, name in people.borrowers_names(ctx.db, borrower.branch):
        if name.casefold() == borrower.name.casefold():
            yield Caution(f"namesake {known}", say("lending.same_name", borrower=ctx.person(known)))


def about_other_loans(borrower: Person, ctx: TurnContext, topped_up: int | None) -> Iterator[Caution]:
    for loan in ctx.loans_of(borrower.id):
        position = ctx.position(loan)
        if loan.id == topped_up:
            if position.arrears:
                yield Caution("late", say("lending.old_is_late", arrears=position.arrears, days=position.days_late))
        elif position.status == "open":
            key = "lending.owes" if position.arrears else "lending.owes_on_time"
            yield Caution(f"owes {loan.id}", say(key, owed=position.outstanding, arrears=position.arrears))
        elif position.is_written_off:
            yield Caution(f"written off {loan.id}", say("lending.written_off"))


def about_the_terms(details: Details, terms: Terms, branch: str, ctx: TurnContext) -> Iterator[Caution]:
    """Where the product sets no limit, the branch's other loans show what is usual."""
    product, name = product_of(details, ctx.settings), details.get("product", DEFAULT_PRODUCT)
    if name.casefold() in ctx.settings.products and product != product_named(ctx.settings.products, name):
        yield Caution("other charges", say("lending.other_charges", product=name))
    with_rates = sorted(name for name, one in ctx.settings.products.items() if one.rate_limits != (None, None))
    if with_rates and "product" not in details and DEFAULT_PRODUCT not in with_rates:
        yield Caution("no product", say("lending.names_no_product", products=", ".join(with_rates)))
    if (usual := background.usual_loan(ctx.db, branch)) is None:
        return
    rate = terms.annual_rate_percent
    if product.rate_limits[0] is None and rate * LOW_RATE_BELOW < usual.median_rate_percent:
        rates = {"rate": f"{rate.normalize():f}", "usual": f"{usual.median_rate_percent.normalize():f}"}
        yield Caution("low rate", say("lending.low_rate", **rates))
    if product.max_amount is None and terms.principal.minor > usual.largest * LARGE_LOAN_ABOVE:
        yield Caution("large loan", say("lending.large_loan", largest=Money(usual.largest, terms.principal.currency)))
