"""The receipt codes and the account that a statement's row quotes."""

import re
from collections.abc import Iterable
from datetime import date, timedelta

from bot.spreadsheets.dates import of_mpesa_codes

POSTED_WITHIN = timedelta(days=5)  # a bank posts a weekend's M-Pesa payments on its next working day

_NAMES_MPESA = re.compile(r"\b(?:M-?PESA|MPS)", re.IGNORECASE)
_NAMES_UPI = re.compile(r"(?<![A-Z])(?:UPI|IMPS|RRN|UTR|P2[AMP])", re.IGNORECASE)
_UTR = re.compile(r"(?<!\d)(?!91[6-9]|0{12})\d{12}(?![\d@])")  # 91 starts a mobile number
_PADDED_UTR = re.compile(r"0*(\d{12})")
_NEFT_UTR = re.compile(r"(?:NEFT|RTGS).*?(?<![A-Z0-9])([A-Z]{4}[A-Z0-9]{2}\d{10}(?:\d{6})?|N\d{15})(?![A-Z0-9])")
_ACCOUNT = re.compile(r"\bAcc(?:ount)?\b[.:]? ?(?:no\b\.? ?)?(\S.*?)(?: (?:via|by|from|on|ref|-)[ .:].*)?$", re.I)


def codes_of(given: Iterable[str | None], details: str, day: date) -> list[str]:
    """Every reference in a row. The first is the one on the payer's phone, to whom a bank's own means nothing."""
    own = [_unpadded(code.upper()) for code in given if code and code.strip("0")]
    text = " ".join((details.upper(), *own))
    quoted = utrs_in(text) or mpesa_codes_in(text, day) or _NEFT_UTR.findall(text)
    first = [code for code in own if code in quoted or code in mpesa_codes_in(f"MPESA {code}", day)]
    return list(dict.fromkeys([*first, *quoted[:1], *own]))


def utrs_in(details: str) -> list[str]:
    return _UTR.findall(details) if _NAMES_UPI.search(details) else []


def account_in(details: str) -> str:
    """What the payer typed, without what M-Pesa adds about the channel."""
    named = _ACCOUNT.search(details)
    return named[1] if named else ""


def _unpadded(code: str) -> str:
    padded = _PADDED_UTR.fullmatch(code)
    return padded[1] if padded else code


def mpesa_codes_in(text: str, day: date) -> list[str]:
    """A name can have the shape of a code, so two of these must hold: M-Pesa is named, it has a digit, its day fits."""
    is_named = bool(_NAMES_MPESA.search(text))
    return [
        code
        for code, coded in of_mpesa_codes(text).items()
        if coded.year in (day.year, day.year - 1)
        and is_named + (not code.isalpha()) + (abs(day - coded) <= POSTED_WITHIN) >= 2
    ]
