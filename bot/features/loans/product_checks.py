"""Completing a proposed loan's terms from its product, and holding them to the product's limits."""

from collections.abc import Callable, Iterator
from datetime import date, timedelta
from decimal import Decimal
from functools import partial
from typing import Any, cast

from bot.features.loans.proposed_terms import Details, asked_for, periods_in, product_of
from bot.features.loans.terms_parser import CHOICES, UNSAID
from config.replies import say
from config.settings.products import DEFAULT_PRODUCT, HIGHEST_RATE
from graphs.context import TurnContext
from graphs.findings import Choice, Filled, Finding, Missing, Refused
from ledger.drafts import Draft
from ledger.money import Money
from ledger.schedule import MOST_INSTALMENTS, Frequency, Terms, is_too_small

LATEST_FIRST_DUE = timedelta(days=180)


def as_details(terms: Terms) -> dict[str, str]:
    return {
        "rate": str(terms.annual_rate_percent),
        "interest": terms.interest_method,
        "frequency": terms.frequency,
        "instalments": str(terms.instalments),
    }


def completed(details: Details, defaults: Details) -> dict[str, str]:
    """A length such as "6 months" gives the frequency where nothing else does, and then the number of instalments."""
    length = details.get("length")
    implied = {"frequency": length.split()[1]} if length else {}
    whole = {**implied, **defaults, **details}
    if length and whole["frequency"] != UNSAID and "instalments" not in details:
        whole["instalments"] = str(periods_in(length, cast(Frequency, whole["frequency"])))
    elif length and "instalments" not in details:
        whole.pop("instalments", None)
    return whole


def product_gives_the_rest(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    name = draft.details.get("product", DEFAULT_PRODUCT)
    if name.casefold() not in (*ctx.settings.products, DEFAULT_PRODUCT):
        yield Refused(say("lending.no_product", product=name))
        return
    product = product_of(draft.details, ctx.settings)
    offered = {
        "rate": product.annual_rate_percent,
        "interest": product.interest_method,
        "frequency": product.frequency,
        "instalments": product.instalments,
    }
    defaults = {term: str(value) for term, value in offered.items() if value is not None}
    yield Filled({"details": completed(draft.details, defaults)})


def terms_are_given(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    details = draft.details
    if not 0 <= Decimal(details.get("rate", UNSAID)) <= HIGHEST_RATE:
        yield Missing("rate", say("lending.ask_rate", most=HIGHEST_RATE))
    waits_for_frequency = "length" in details and "instalments" not in details
    if not 0 < int(details.get("instalments", 0)) <= MOST_INSTALMENTS and not waits_for_frequency:
        yield Missing("instalments", say("lending.ask_instalments", most=MOST_INSTALMENTS))
    for term, values in CHOICES.items():
        if details.get(term) not in values:
            choices = (Choice(say(f"lending.{value}"), {"details": {**details, term: value}}) for value in values)
            yield Missing(term, say(f"lending.ask_{term}"), tuple(choices))
    if "first_due_said" in details:
        lent_on = ctx.today if "lent_on" not in details else date.fromisoformat(details["lent_on"])
        if not lent_on < date.fromisoformat(details["first_due_said"]) <= lent_on + LATEST_FIRST_DUE:
            yield Missing("date", say("lending.ask_first_due", most=LATEST_FIRST_DUE.days))


def product_objections(details: Details, terms: Terms, ctx: TurnContext) -> Iterator[Finding]:
    product, name = product_of(details, ctx.settings), details.get("product", DEFAULT_PRODUCT)
    in_money = partial(Money.of, currency=terms.principal.currency)
    for offered, chosen in ((product.interest_method, terms.interest_method), (product.frequency, terms.frequency)):
        if offered not in (None, chosen):
            yield Refused(say("lending.not_the_products", product=name, value=say(f"lending.{offered}")))
    limits: dict[str, tuple[Any, Any, Any, Callable[[Any], object]]] = {
        "amount": (asked_for(terms, product).major, product.min_amount, product.max_amount, in_money),
        "rate": (terms.annual_rate_percent, *product.rate_limits, "{}%".format),
        "instalments": (terms.instalments, product.min_instalments, product.max_instalments, str),
    }
    for term, (figure, least, most, shown) in limits.items():
        values = {"product": name, "term": say(f"lending.the_{term}")}
        if least is not None and figure < least:
            yield Refused(say("lending.below_limit", **values, limit=shown(least)))
        elif most is not None and figure > most:
            yield Refused(say("lending.above_limit", **values, limit=shown(most)))


def schedule_objections(terms: Terms, payout: Money) -> Iterator[Finding]:
    if payout.minor <= 0:
        yield Refused(say("lending.nothing_left", amount=terms.principal, kept=terms.principal - payout))
    elif is_too_small(terms):
        yield Refused(say("lending.too_small", amount=terms.principal, count=terms.instalments))
