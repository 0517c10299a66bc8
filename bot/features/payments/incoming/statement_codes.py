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
_ID = re.compile(r"(?<![\w@.])[A-Z]+\d[A-Z\d]*(?![\w@.])", re.IGNORECASE)
_ID_IN_PARTS = re.compile(r"(?<![\w@.])[A-Z]+(?:[/-]\d+)+(?![\w@.])", re.IGNORECASE)  # such as CHD/26/509
_ACCOUNT = re.compile(r"\bAcc(?:ount)?\b[.:]? ?(?:no\b\.? ?)?(\S.*?)(?: (?:via|by|from|on|ref|-)[ .:].*)?$", re.I)


def codes_of(given: Iterable[str | None], details: str, day: date) -> list[str]:
    """Every reference in a row. The first is the one on the payer's phone, to whom a bank's own means nothing."""
    own = [_unpadded(code.upper()) for code in given if code and code.strip("0")]
    text = " ".join((details.upper(), *own))
    quoted = utrs_in(text) or mpesa_codes_in(text, day) or _NEFT_UTR.findall(text)
    # A NEFT's UTR can end in twelve digits, and the book may have it in either form.
    ends = _UTR.findall(quoted[0]) if quoted and _NAMES_UPI.search(text) else []
    first = [code for code in own if code in quoted or code in mpesa_codes_in(f"MPESA {code}", day)]
    return list(dict.fromkeys([*first, *quoted[:1], *ends, *own]))


def utrs_in(details: str) -> list[str]:
    """Of UPI and IMPS."""
    if not _NAMES_UPI.search(details):
        return []
    of_neft = _NEFT_UTR.findall(details)
    return [utr for utr in _UTR.findall(details) if not any(utr in longer for longer in of_neft)]


def ids_in(details: str) -> list[str]:
    """The words of a UPI narration that could be a borrower's or a loan's id. Digits alone could be anything."""
    return [*_ID.findall(details), *_ID_IN_PARTS.findall(details)] if utrs_in(details) else []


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
