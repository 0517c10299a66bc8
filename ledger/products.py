"""What a loan takes from its product."""

from collections.abc import Mapping
from typing import NamedTuple

from config.errors import UserError
from config.settings.products import DEFAULT_PRODUCT, Product
from ledger.schedule import LateFee


class Lateness(NamedTuple):
    grace_days: int
    late_fee: LateFee | None


def lateness(products: Mapping[str, Product], name: str | None = None) -> Lateness:
    """A loan that names no product takes the default one, which charges nothing until it is set up."""
    name = (name or DEFAULT_PRODUCT).casefold()
    if name not in products and name != DEFAULT_PRODUCT:
        raise UserError(f"There is no loan product {name!r}. Add [products.{name}] to hesabu.toml.")
    product = products.get(name, Product())
    if not (product.late_fee_fixed or product.late_fee_percent):
        return Lateness(product.grace_days, None)
    cap = None if product.late_fee_cap is None else int(product.late_fee_cap * 100)
    return Lateness(product.grace_days, LateFee(int(product.late_fee_fixed * 100), product.late_fee_percent, cap))
