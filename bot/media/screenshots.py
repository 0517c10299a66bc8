"""A screenshot of a payment, without the phone around it: the clock, the buttons and the adverts."""

import re
from functools import partial

from config.countries import Country
from graphs.reading.entities import receipts
from graphs.reading.entities.sms_boundaries import is_aside
from graphs.reading.entities.sms_wording import wording

_pattern = partial(re.compile, flags=re.IGNORECASE)
_MONEY = wording("money")
_STATUS = _pattern(r"\b(?:success\w*|completed|paid|sent|received)\b")
_NOT_DONE = _pattern(
    r"\b(?:failed|declined|pending|processing|unsuccessful|cancell?ed|reversed|refund\w*|request\w*)\b"
)
_REFERENCES = (
    _pattern(r"\b(?:utr|rrn|upi (?:transaction|txn|ref\w*))\W{0,3}(?:id|no|number)?\W{0,3}(\d{4} ?\d{4} ?\d{4})\b"),
    _pattern(r"\b(?:transaction|txn|receipt|ref\w*)\W{0,3}(?:id|no|number|code)?\W{0,3}((?=[a-z]*\d)[a-z0-9]{8,24})\b"),
)
_PAYEE = _pattern(r"(?m)^(?:paid |sent )?to\b:?\s(.{2,60})$")
_PAYER = _pattern(r"(?m)^received from\b:?\s(.{2,60})$")


def as_receipt(lines: list[str], country: Country) -> str | None:
    """The SMS that the picture shows, or an app's receipt put as one. None for any other picture."""
    screen = "\n".join(lines)
    flowing = " ".join(lines)  # a bubble breaks its lines anywhere
    if _is_app_receipt(screen) and (sms := _as_sms(screen)):
        return sms
    found = receipts.find_all(flowing, country)
    return "\n\n".join(flowing[receipt.start : receipt.end] for receipt in found) or None


def _is_app_receipt(screen: str) -> bool:
    """An app sets its sum out on a line of its own, or after the payee, where an SMS has it in a sentence."""
    set_out = re.search(rf"(?im)^(?:amount\W*)?{_MONEY.pattern}$|^(?:paid to|received from)$", screen)
    return bool(set_out and (_STATUS.search(screen) or _NOT_DONE.search(screen)) and _reference(screen))


def _reference(screen: str) -> str | None:
    return next((found[1].replace(" ", "") for label in _REFERENCES if (found := label.search(screen))), None)


def _as_sms(screen: str) -> str | None:
    sums = [found[0] for found in _MONEY.finditer(screen) if not is_aside(screen, found.start())]
    if not sums:
        return None
    payer, payee = _PAYER.search(screen), _PAYEE.search(screen)
    party = payer or payee
    name = _MONEY.sub("", party[1]).strip() if party else ""
    day = wording("date").search(screen)
    parts = [
        "Dear customer,",
        f"you have received {sums[0]}" if payer else f"you have paid {sums[0]}",
        f"{'from' if payer else 'to'} {name}" if name else "",
        f"on {day[0]}" if day else "",
        "but it was unsuccessful" if _NOT_DONE.search(screen) else "",
    ]
    return " ".join(filter(None, parts)) + f". Ref {_reference(screen)}"
