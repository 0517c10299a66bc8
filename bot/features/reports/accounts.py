"""The journal's accounts as the lender's accountant knows them."""

from collections.abc import Mapping

from config.settings.accounting import account_key
from ledger.journal import BANK, gateway
from ledger.loan import Account


def code_of(account: Account, codes: Mapping[str, str]) -> str:
    """The code for this holder's part of the account, or else for the whole. Empty if there is neither."""
    return codes.get(account_key(heading_of(account, codes)), "") or codes.get(account.name, "")


def heading_of(account: Account, codes: Mapping[str, str]) -> str:
    """A holder gets a line of its own where it is a gateway, or has a code of its own."""
    if account == gateway(BANK.name):  # what a bank statement confirmed
        return BANK.name
    whole = f"{account.name} {account.holder}".strip()
    return whole if account == gateway(account.holder) or account_key(whole) in codes else account.name
