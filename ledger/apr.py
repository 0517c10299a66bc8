"""The annual percentage rate, as the Reserve Bank of India's key facts statement works it out."""

from decimal import ROUND_HALF_UP, Decimal

from ledger.due_dates import periods_between
from ledger.schedule import PERIODS_A_YEAR, Terms, schedule

HALVINGS = 40  # of the discount factor's range, which is far finer than the two decimals shown


def apr_percent(terms: Terms) -> Decimal:
    """The rate a period at which the instalments are worth the net payout, times the periods in a year.

    Libraries' IRR takes whole periods or compounds over actual days, and neither fits a broken first period.
    """
    rows = schedule(terms)
    first_period = terms.first_period or periods_between(terms.disbursed_on, rows[0].due_on, terms.frequency)

    def present_value(discount: Decimal) -> Decimal:
        value = Decimal(0)
        for row in reversed(rows):
            value = value * discount + row.total
        return value * discount**first_period

    low, high = Decimal(0), Decimal(1)
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if present_value(middle) < terms.net_disbursed.minor else (low, middle)
    percent = (1 / high - 1) * PERIODS_A_YEAR[terms.frequency] * 100
    return percent.quantize(Decimal("0.01"), ROUND_HALF_UP)
