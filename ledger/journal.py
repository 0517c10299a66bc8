"""Double entry, on a cash basis: income is recognised when the money arrives. A debit is positive."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from ledger.loan import Account
from ledger.position import Position

CASH = "cash"  # the name of each officer's account
BRANCH = Account("branch")
BANK = Account("bank")
PORTFOLIO = Account("portfolio")
INTEREST_INCOME = Account("interest_income")
PENALTY_INCOME = Account("penalty_income")
OVERPAYMENTS = Account("overpayments")
LOSSES = Account("losses")
RECOVERIES = Account("recoveries")
FEE_INCOME = Account("fee_income")
INSURANCE_PAYABLE = Account("insurance_payable")
TAX_PAYABLE = Account("tax_payable")

LOAN_ACCOUNTS = (PORTFOLIO, INTEREST_INCOME, PENALTY_INCOME, OVERPAYMENTS, LOSSES, RECOVERIES)
CHARGE_ACCOUNTS = (FEE_INCOME, INSURANCE_PAYABLE, TAX_PAYABLE)  # in the order of `Charges`
# The kinds of entry that lend principal, or take the lending back.
LENDING_KINDS = ("disbursement", "cancellation", "cancellation_reversal")


def cash_of(officer: str) -> Account:
    return Account(CASH, officer)


def gateway(name: str) -> Account:
    return Account("gateway", name)


def payouts(purpose: str) -> Account:
    return Account("payouts", purpose)


@dataclass(frozen=True, slots=True)
class Entry:
    kind: str  # disbursement, repayment, reversal, payout, ...
    source: str  # the number of the repayment, payment or loan behind it
    on: date
    branch: str
    currency: str
    lines: Mapping[Account, int]  # minor units
    loan: int | None = None

    def __post_init__(self) -> None:
        if sum(self.lines.values()):
            raise ValueError(f"the {self.kind} entry does not balance: {self.lines}")


def balances(position: Position) -> dict[Account, int]:
    """What the journal must hold for a loan that stands so."""
    split, terms, is_lent = position.split, position.terms, not position.is_cancelled
    charges = zip(CHARGE_ACCOUNTS, terms.charges, strict=True)
    return {
        PORTFOLIO: (terms.principal.minor if is_lent else 0) - split.principal - position.principal_written_off,
        INTEREST_INCOME: -split.interest,
        PENALTY_INCOME: -split.penalty,
        OVERPAYMENTS: -split.overpaid,
        LOSSES: position.principal_written_off,
        RECOVERIES: -split.recovered,
        **{account: -charge if is_lent else 0 for account, charge in charges if charge},
    }


def difference(before: Position, after: Position) -> dict[Account, int]:
    """The lines that take the journal from one position to the other. The past is never rewritten."""
    old = balances(before)
    return {account: new - old[account] for account, new in balances(after).items() if new != old[account]}
