"""What a pasted M-Pesa, Airtel Money or bank SMS says. It says nothing of whether the SMS is genuine."""

import datetime
import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from config.countries import Country
from graphs.reading.entities.dates import valid_day
from graphs.reading.entities.sms_boundaries import is_aside, spans
from graphs.reading.entities.sms_wording import lines_of, wording

MIN_CUT_NAME_CHARS = 8  # banks cut a long name short, but fewer letters than this could be anyone's
MAX_REFERENCES = 4  # of one SMS

_CURRENCIES = {"k": "KES", "r": "INR", "i": "INR", "₹": "INR", "र": "INR", "t": "TZS", "ug": "UGX", "us": "USD"}
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


_MPESA_CODE = re.compile(r"([R-Z])([A-L])([1-9A-V])[0-9A-Z]{7}")  # its year, month and day

_ODD_SPACE = re.compile("[\r\t\xa0\u200b\u200e\u200f\u202f]")


@dataclass(frozen=True, slots=True)
class Receipt:
    start: int
    end: int
    is_payment: bool  # a completed transfer; otherwise the rest is left empty, so that nothing can be booked from it
    amount: Decimal | None = None
    currency: str | None = None
    reference: str | None = None
    date: datetime.date | None = None
    payer: str | None = None
    payee: str | None = None
    account: str | None = None  # what the payer typed as the paybill account
    other_references: tuple[str, ...] = ()  # such as a bank's own, beside the M-Pesa code
    unread_date: str = ""  # as it is written, where `date` is None although the SMS gives one
    is_incoming: bool = False  # to the account of whoever got the SMS

    def made_out_to(self, lender_names: Iterable[str]) -> bool:
        """False only when the SMS names a payee who is none of these names, numbers or UPI addresses."""
        names = [name.casefold() for name in lender_names]
        if self.payee is None or not names:
            return True
        payee = self.payee.casefold()
        addresses = [name for name in names if "@" in name]
        if "@" in payee and addresses:  # anyone can register a look-alike, so a known address must match whole
            return payee in addresses
        return any(_same_name(payee.partition("@")[0], name) for name in names)


def find(text: str, country: Country) -> Receipt | None:
    return next(iter(find_all(text, country)), None)


def find_all(text: str, country: Country) -> list[Receipt]:
    text = _ODD_SPACE.sub(" ", text)  # copying brings them; one character stands for one, so that positions hold
    return [_read(text, start, end, country) for start, end in spans(text)]


def _read(text: str, start: int, end: int, country: Country) -> Receipt:
    sms = text[start:end]
    moved = next((found for found in wording("sum").finditer(sms) if not is_aside(sms, found.start())), None)
    if moved is None:
        return Receipt(start, end, is_payment=False)
    small_print = wording("small_print").search(sms, moved.end())
    body = sms[: small_print.start()] if small_print else sms
    amount = Decimal((moved["figure"] or moved["bare"] or moved["leading"]).replace(",", ""))
    if not amount or not _is_completed_transfer(sms, body):
        return Receipt(start, end, is_payment=False)

    outgoing = _is_outgoing(body)
    payer = None if outgoing else _party(body, "from_party", "narrated_party")
    payee = _party(body, "to_party", "credited_party", "narrated_party") if outgoing else _party(body, "to_party")
    account = wording("account").search(sms) if country.code == "KE" else None
    references = _references(sms)
    written = wording("date").search(body) or wording("date").search(sms) or wording("date_like").search(body)
    date = written and _date(written[0], _day_in_code(references))
    return Receipt(
        start,
        end,
        is_payment=True,
        amount=amount,
        currency=_currency(moved["sign"] or moved["trailing"], country),
        reference=next(iter(references), None),
        other_references=references[1:],
        date=date,
        unread_date=written[0] if written and not date else "",
        is_incoming=not outgoing,
        payer=payer,
        payee=payee,
        account=account[1] if account else None,
    )


def _is_completed_transfer(sms: str, body: str) -> bool:
    whole, before_small_print = (wording("advice").sub(" ", text) for text in (sms, body))
    ruled_out = wording("undone").search(whole) or wording("other_business").search(before_small_print)
    return not ruled_out and wording("moved").search(body) is not None


def _is_outgoing(body: str) -> bool:
    """Many banks name both sides, and the reader's own comes first."""
    verb = wording("outgoing").search(body)
    return verb is None or (verb[1] is not None and not wording("sent_to_reader").search(body))


def _currency(sign: str | None, country: Country) -> str:
    if sign is None:
        return country.currency
    return next(code for start, code in _CURRENCIES.items() if re.match(start, sign, re.IGNORECASE))


def _references(sms: str) -> tuple[str, ...]:
    head = wording("head").match(sms)
    found = [head["code"]] if head and head["code"] else []
    found += [match[1] for label in lines_of("references") for match in label.finditer(sms)]
    codes = dict.fromkeys(code.upper() for code in found)
    return tuple(sorted(codes, key=lambda code: not _MPESA_CODE.fullmatch(code)))[:MAX_REFERENCES]


def _day_in_code(references: tuple[str, ...]) -> datetime.date | None:
    """An M-Pesa code that starts with UEJ is of 19 May 2026."""
    code = _MPESA_CODE.fullmatch(references[0]) if references else None
    return code and valid_day(2026 + ord(code[1]) - ord("U"), int(code[2], 36) - 9, int(code[3], 36))


def _date(written: str, in_code: datetime.date | None) -> datetime.date | None:
    """The day comes first, unless that cannot be or the code says otherwise. The code also gives a missing year."""
    numbers = [int(digits) for digits in re.findall("[0-9]+", written)]
    named = [number for number, name in enumerate(_MONTHS, 1) if name in written.lower()]
    parts = [numbers[0], *named, *numbers[1:]]
    parts += [in_code.year] if len(parts) == 2 and in_code else []
    if len(parts) != 3:
        return None
    day, month, year = parts[::-1] if parts[0] > 2000 else parts
    orders = [(month, day)] if named or parts[0] > 2000 else [(month, day), (day, month)]
    days = [found for order in orders if (found := valid_day(2000 + year % 100, *order))]
    return in_code if in_code in days else next(iter(days), None)


def _party(body: str, *leads: str) -> str | None:
    """The first party that is a name or an address, and not one of the reader's own accounts."""
    for lead in leads:
        for found in wording(lead).finditer(body):
            if "@" in found["name"] or not wording("not_a_name").search(found["name"]):
                return " ".join(found["name"].split())
    return None


def _same_name(payee: str, lender: str) -> bool:
    payee, lender = (re.sub(r"[\W_]", "", wording("company_suffix").sub("", name)) for name in (payee, lender))
    if payee.isdigit() and lender.isdigit():
        return payee[-9:] == lender[-9:]  # a phone, with or without its country code
    return payee == lender or (len(payee) >= MIN_CUT_NAME_CHARS and lender.startswith(payee))
