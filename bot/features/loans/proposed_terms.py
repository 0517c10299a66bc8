"""From a proposed loan's details to its terms. The details are text, since a card and a payout both store them."""

from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from typing import cast

from config.settings import Settings
from config.settings.products import Product
from graphs.catalogue.arguments import Arguments
from ledger.due_dates import periods_between
from ledger.money import Money
from ledger.products import lateness, priced, product_named
from ledger.schedule import (
    Charges,
    Frequency,
    InterestMethod,
    Terms,
    instalments_in,
    periods_after,
)

Details = Mapping[str, str]

# A message may state these in place of the product's.
CHARGE_SETTINGS = (
    "processing_fee_fixed",
    "processing_fee_percent",
    "insurance_fixed",
    "insurance_percent",
    "fee_tax_percent",
)


class StatedTerms(Arguments):
    """What a message can say of a loan. Each is text until the checks have passed it."""

    product: str = ""
    rate: str = ""
    interest: str = ""
    frequency: str = ""
    instalments: str = ""
    length: str = ""  # such as "6 monthly", for six months
    first_due_said: str = ""
    payout: str = ""
    group: str = ""
    processing_fee_fixed: str = ""
    processing_fee_percent: str = ""
    insurance_fixed: str = ""
    insurance_percent: str = ""
    fee_tax_percent: str = ""


class CardTerms(Arguments):
    """What is worked out for the card, so that an approval on a later day does what was shown."""

    first_due_on: date | None = None
    first_period: Decimal | None = None
    principal: Decimal | None = None
    processing_fee: Decimal = Decimal(0)
    insurance: Decimal = Decimal(0)
    tax: Decimal = Decimal(0)
    tops_up: int | None = None  # the old loan
    settles: Decimal = Decimal(0)  # its settlement quote
    quoted_on: date | None = None

    @staticmethod
    def among(details: Details) -> "CardTerms":
        return CardTerms.model_validate({name: details[name] for name in CardTerms.model_fields if name in details})


def product_of(details: Details, settings: Settings) -> Product:
    stated = {name: Decimal(details[name]) for name in CHARGE_SETTINGS if name in details}
    return product_named(settings.products, details.get("product")).model_copy(update=stated)


def periods_in(length: str, frequency: Frequency) -> int:
    """How many instalments a length of time such as "6 monthly" (six months) holds, to the nearest one."""
    count, unit = length.split()
    return instalments_in(int(count), cast(Frequency, unit), frequency)


def sums_fixed(details: Details, asked: Money, settings: Settings) -> dict[str, str]:
    principal, charges = priced(product_of(details, settings), asked)
    sums = {"principal": principal.minor, **charges._asdict()}
    return {name: str(Money(minor, asked.currency).major) for name, minor in sums.items()}


def first_period_fixed(details: Details, disbursed_on: date, meeting: date | None = None) -> dict[str, str]:
    """A day that was said goes before the group's meeting."""
    frequency, said = cast(Frequency, details["frequency"]), details.get("first_due_said")
    first = date.fromisoformat(said) if said else meeting or periods_after(disbursed_on, 1, frequency)
    return {"first_due_on": first.isoformat(), "first_period": str(periods_between(disbursed_on, first, frequency))}


def terms_from(details: Details, amount: Money, disbursed_on: date, settings: Settings) -> Terms:
    """A card or a payout from before products had charges names no principal, and lends `amount`."""
    product = product_of(details, settings)
    grace_days, late_fee = lateness(settings.products, details.get("product"))
    card = CardTerms.among(details)
    is_ahead = card.first_due_on is not None and card.first_due_on > disbursed_on
    return Terms(
        principal=Money.of(card.principal or amount.major, amount.currency),
        annual_rate_percent=Decimal(details["rate"]),
        interest_method=cast(InterestMethod, details["interest"]),
        instalments=int(details["instalments"]),
        frequency=cast(Frequency, details["frequency"]),
        disbursed_on=disbursed_on,
        first_due_on=card.first_due_on if is_ahead else None,
        first_period=card.first_period if is_ahead else None,
        round_to=int(product.round_to * 100),
        drops_cents=product.drop_cents,
        grace_days=grace_days,
        late_fee=late_fee,
        charges=Charges(*(Money.of(getattr(card, name), amount.currency).minor for name in Charges._fields)),
        early_settlement=product.early_settlement,
        in_duplum=product.in_duplum,
    )


def asked_for(terms: Terms, product: Product) -> Money:
    """The principal without the charges that were lent on top."""
    financed = sum(getattr(terms.charges, name) for name in product.financed_charges)
    return terms.principal - Money(financed, terms.principal.currency)


def settled_by(details: Details, currency: str) -> Money:
    """The part of a top-up that repays the old loan."""
    return Money.of(CardTerms.among(details).settles, currency)


def payout_of(details: Details, terms: Terms) -> Money:
    """What the borrower is handed."""
    return terms.net_disbursed - settled_by(details, terms.principal.currency)
