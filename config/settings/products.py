"""Loan products: the terms, limits and charges that a new loan takes. They are described in docs/loans.md."""

from decimal import Decimal
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, PositiveInt

from config.settings.section import Section, Sum

DEFAULT_PRODUCT = "default"  # of every loan that names none
MOST_GRACE_DAYS = 365
HIGHEST_RATE = Decimal(365)  # percent a year, of a new loan

Percent = Annotated[Decimal, Field(ge=0, le=100)]
Rate = Annotated[Decimal, Field(ge=0, le=HIGHEST_RATE)]


class Product(Section):
    """Sums are in the loan's own currency. A term that is not set is the officer's to give."""

    annual_rate_percent: Rate | None = None
    min_rate_percent: Rate | None = None
    max_rate_percent: Rate | None = None
    interest_method: Literal["flat", "declining"] | None = None
    frequency: Literal["daily", "weekly", "fortnightly", "four_weekly", "monthly"] | None = None
    instalments: PositiveInt | None = None
    min_instalments: PositiveInt | None = None
    max_instalments: PositiveInt | None = None
    min_amount: Sum | None = None
    max_amount: Sum | None = None

    processing_fee_fixed: Sum = Decimal(0)
    processing_fee_percent: Percent = Decimal(0)
    insurance_fixed: Sum = Decimal(0)
    insurance_percent: Percent = Decimal(0)
    fee_tax_percent: Percent = Decimal(0)
    financed_charges: frozenset[Literal["processing_fee", "insurance", "tax"]] = frozenset()

    round_to: Sum = Decimal(1)
    drop_cents: bool = False
    early_settlement: Literal["by_days", "period_end", "whole"] = "by_days"

    grace_days: Annotated[int, Field(ge=0, le=MOST_GRACE_DAYS)] = 0
    late_fee_fixed: Sum = Decimal(0)
    late_fee_percent: Percent = Decimal(0)
    late_fee_cap: Sum | None = None
    in_duplum: bool = False

    @property
    def rate_limits(self) -> tuple[Decimal | None, Decimal | None]:
        """With no limit set, the product's own rate is the only one."""
        if self.min_rate_percent is None and self.max_rate_percent is None:
            return self.annual_rate_percent, self.annual_rate_percent
        return self.min_rate_percent, self.max_rate_percent


def _by_folded_name(products: dict[str, Product]) -> dict[str, Product]:
    """An environment variable has no case, so [products.Biashara] and its variable must meet."""
    folded: dict[str, Product] = {}
    for name, product in products.items():
        earlier = folded.get(name.casefold(), Product())
        folded[name.casefold()] = earlier.model_copy(update=product.model_dump(exclude_unset=True))
    for name, product in folded.items():
        _check_limits(name, product)
    return folded


def _check_limits(name: str, product: Product) -> None:
    in_order = {
        "rate": (product.min_rate_percent, product.annual_rate_percent, product.max_rate_percent),
        "instalments": (product.min_instalments, product.instalments, product.max_instalments),
        "amount": (product.min_amount, product.max_amount),
    }
    for term, figures in in_order.items():
        given = [figure for figure in figures if figure is not None]
        if given != sorted(given):
            raise ValueError(f"the {term} of product {name!r} must run from its min to its max")


Products = Annotated[dict[str, Product], AfterValidator(_by_folded_name)]
