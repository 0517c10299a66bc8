"""Loan products: the grace and the late fee that a new loan takes. They are described in docs/import.md."""

from decimal import Decimal
from typing import Annotated

from pydantic import AfterValidator, Field

from config.settings.section import Section, Sum

DEFAULT_PRODUCT = "default"  # of every loan that names none
MOST_GRACE_DAYS = 365


class Product(Section):
    """Sums are in the loan's own currency."""

    grace_days: Annotated[int, Field(ge=0, le=MOST_GRACE_DAYS)] = 0
    late_fee_fixed: Sum = Decimal(0)
    late_fee_percent: Annotated[Decimal, Field(ge=0, le=100)] = Decimal(0)
    late_fee_cap: Sum | None = None


def _by_folded_name(products: dict[str, Product]) -> dict[str, Product]:
    """An environment variable has no case, so [products.Biashara] and its variable must meet."""
    folded: dict[str, Product] = {}
    for name, product in products.items():
        earlier = folded.get(name.casefold(), Product())
        folded[name.casefold()] = earlier.model_copy(update=product.model_dump(exclude_unset=True))
    return folded


Products = Annotated[dict[str, Product], AfterValidator(_by_folded_name)]
