"""What a loan takes from its product."""

from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

from config.errors import UserError
from config.settings.products import DEFAULT_PRODUCT, Product
from ledger.money import Money, rounded
from ledger.schedule import Charges, LateFee


class Lateness(NamedTuple):
    grace_days: int
    late_fee: LateFee | None


def product_named(products: Mapping[str, Product], name: str | None = None) -> Product:
    """A loan that names no product takes the default one, which charges nothing until it is set up."""
    name = (name or DEFAULT_PRODUCT).casefold()
    if name not in products and name != DEFAULT_PRODUCT:
        raise UserError(f"There is no loan product {name!r}. Add [products.{name}] to hesabu.toml.")
    return products.get(name, Product())


def lateness(products: Mapping[str, Product], name: str | None = None) -> Lateness:
    product = product_named(products, name)
    if not (product.late_fee_fixed or product.late_fee_percent):
        return Lateness(product.grace_days, None)
    cap = None if product.late_fee_cap is None else int(product.late_fee_cap * 100)
    return Lateness(product.grace_days, LateFee(int(product.late_fee_fixed * 100), product.late_fee_percent, cap))


def priced(product: Product, asked: Money) -> tuple[Money, Charges]:
    """The principal of a loan of `asked`, and its upfront charges. A charge that is financed is lent on top."""

    def charge(fixed: Decimal, percent: Decimal, base: int) -> int:
        minor = rounded(fixed * 100 + base * percent / 100)
        return minor - minor % 100 if product.drop_cents else minor

    fee = charge(product.processing_fee_fixed, product.processing_fee_percent, asked.minor)
    insurance = charge(product.insurance_fixed, product.insurance_percent, asked.minor)
    charges = Charges(fee, insurance, tax=charge(Decimal(0), product.fee_tax_percent, fee))
    financed = sum(getattr(charges, name) for name in product.financed_charges)
    return Money(asked.minor + financed, asked.currency), charges
