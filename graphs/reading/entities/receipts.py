"""What a pasted M-Pesa, Airtel Money or bank SMS says. It says nothing of whether the SMS is genuine."""

import datetime
import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

import phonenumbers

from config.countries import Country
from graphs.reading.entities import sms_boundaries as marks
from graphs.reading.entities.dates import valid_day
from graphs.reading.entities.sms_boundaries import pattern

MIN_CUT_NAME_CHARS = 8  # banks cut a long name short, but fewer letters than this could be anyone's
MAX_REFERENCES = 4  # of one SMS

_CURRENCIES = {"k": "KES", "r": "INR", "i": "INR", "₹": "INR", "र": "INR", "t": "TZS", "ug": "UGX", "us": "USD"}
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

_UNDONE = marks.wording("undone")
_OTHER_BUSINESS = marks.wording("other_business")
_SMALL_PRINT = pattern(marks.ADVICE.pattern, marks.ADVERT.pattern, marks.BALANCE + r"\b", r"\btransaction cost")

# What follows a label such as "Ref": filler words, then the number.
_LABELLED = (
    r"(?:[ .:#-]{0,3}(?:ref(?:erence)?|txn|transaction|no|number|id|code|is)){0,4}[ .,:#-]{0,4}"
    r"((?=[a-z.]{0,12}[0-9])[a-z0-9]{6,22}(?:\.[0-9]{4}\.[a-z0-9]{6})?)\b"
)
# The best first: the network's own number is on both sides' statements, and a bank's private one is not.
_REFERENCES = (
    pattern(r"\b(?:upi|imps|neft|rtgs)[/:-] ?(?:[a-z0-9]{2,6}[/-]){0,2}([a-z]{0,6}[0-9]{9,18})\b"),
    pattern(r"\b(?:utr|rrn|upi|imps|m-?pesa)" + _LABELLED),
    pattern(r"\b(?:ref(?:erence)?|txn|transaction|trans|tid|receipt)" + _LABELLED),
    pattern(r"(?<![\w*+])(?<!to )(?<!a/c )(?<!account )(?!254|91[6-9]|1800)([0-9]{12})(?![\w@])"),
)
_DATE = pattern(marks.DATE)
# A day with no year, or in a layout that `_DATE` does not know.
_DATE_LIKE = pattern(
    rf"\b[0-9]{{1,2}}(?:st|nd|rd|th)?[-/ ]?{marks.MONTH}\b|\b{marks.MONTH}[-/ ]?[0-9]{{1,2}}(?![0-9,.:][0-9]|[0-9])",
    r"(?:(?<=\bon )|(?<=date )|(?<=dated )|(?<=tarehe ))[0-9]{1,8}(?:[-/.][0-9]{1,4}){0,2}",
)
_MPESA_CODE = re.compile(r"([R-Z])([A-L])([1-9A-V])[0-9A-Z]{7}")  # its year, month and day

_NAME_END = (
    r"(?= {1,3}(?:on|at|for|via|from|to|in|into|is|has|was|with|using|thru|through|ref\w{0,6}|upi|utr|rrn|imps|txn|new"
    r"|tarehe|mnamo|saa|kwa|account|acc|till|done|paybill|info|value|successful\w{0,2}|avl|bal|if|not)\b"
    r"| {0,3}(?:[,;:(\n]|\.(?!\w{1,30}@)|- ?[a-z]|$)| \+?[0-9*]{4}| [0-9]{1,2}[-/])"
)
_PHONE = r"\+?[0-9][0-9*]{8,12}"
_NAME = (
    rf"[:\s]{{1,3}}(?:vpa |(?:mr|mrs|ms)\.? |m/s\.? |(?:kcb|ncba) account "
    rf"|(?P<before>{_PHONE})[ -]{{1,3}}(?!on\b)|[0-9]{{5,7}} ?- ?)?"
    rf"(?P<name>[\w.-]{{2,60}}@\w{{2,20}}|[0-9]{{5,13}}\b|[^\W\d][\w&'/ -]{{1,60}}?{_NAME_END})"
    rf"(?:\s{{1,2}}(?P<after>{_PHONE}))?"
)
_TO = pattern(r"\b(?:(?<!linked )(?<!subject )to|towards|kwa|favou?ring|beneficiary|payee)" + _NAME)
_FROM = pattern(r"\b(?:from|frm|by(?: a/c linked to)?|kutoka(?: kwa)?|sender|remitter)" + _NAME)
_CREDITED = pattern(r"(?:[;&]|\band) (?P<name>[\w.@&' -]{2,60}?) credited")
_NARRATION = pattern(
    r"\b(?:upi|imps|neft)[/-](?:[a-z0-9]{2,6}/){0,2}[a-z]{0,6}[0-9]{9,18}[/-](?P<name>[a-z][\w@ ]{1,40}?)"
    rf"(?:/|{_NAME_END})"
)
_NOT_A_NAME = pattern(
    r"^(?:your|you|u|the|rs|inr|kes|ksh\w*|upi|imps|neft|rtgs|transfer|mobile|date|a|to|cash)\b",
    r"\b(?:a/?c|acc?t|account|card)\b|xx",
)
_OUTGOING = pattern(
    r"\b(?:(debited|debit|dr|sent|paid|ime(?:tum|lip)wa|ume(?:tuma|lipa))|credited|credit(?=:)|cr|received|umepokea|deposited)\b"
)
_SENT_TO_READER = pattern(r"\b(?:sent|paid) you\b|\b(?:sent|paid|transferred)\b.{0,30}\bto your\b")
_ODD_SPACE = re.compile("[\r\t\xa0\u200b\u200e\u200f\u202f]")
_COMPANY_SUFFIX = pattern(r"\b(?:ltd|limited|pvt|private|plc)\b")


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
    payer_phone: str | None = None  # E.164, where the SMS gives every digit
    payee: str | None = None
    account: str | None = None  # what the payer typed as the paybill account
    other_references: tuple[str, ...] = ()  # such as a bank's own, beside the M-Pesa code
    unread_date: str = ""  # as it is written, where `date` is None although the SMS gives one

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
    """The first SMS in a message. Any later one lies beyond its `end`."""
    text = _plain_spaces(text)
    for start, end in marks.spans(text):
        return _read(text, start, end, country)
    return None


def find_all(text: str, country: Country) -> list[Receipt]:
    text = _plain_spaces(text)
    return [_read(text, start, end, country) for start, end in marks.spans(text)]


def _plain_spaces(text: str) -> str:
    """Copying brings odd spaces with it. One character stands for one, so that positions hold."""
    return _ODD_SPACE.sub(" ", text)


def _read(text: str, start: int, end: int, country: Country) -> Receipt:
    sms = text[start:end]
    moved = next((found for found in marks.SUM.finditer(sms) if not marks.is_aside(sms, found.start())), None)
    if moved is None:
        return Receipt(start, end, is_payment=False)
    small_print = _SMALL_PRINT.search(sms, moved.end())
    body = sms[: small_print.start()] if small_print else sms
    amount = Decimal((moved["figure"] or moved["bare"] or moved["leading"]).replace(",", ""))
    if not amount or not _is_completed_transfer(sms, body):
        return Receipt(start, end, is_payment=False)

    outgoing = _is_outgoing(body)
    payer = None if outgoing else _party(body, _FROM, _NARRATION)
    payee = _party(body, _TO, _CREDITED, _NARRATION) if outgoing else _party(body, _TO)
    account = marks.ACCOUNT.search(sms) if country.code == "KE" else None
    references = _references(sms)
    written = _DATE.search(body) or _DATE.search(sms) or _DATE_LIKE.search(body)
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
        payer=" ".join(payer["name"].split()) if payer else None,
        payer_phone=_phone(payer, country) if payer else None,
        payee=" ".join(payee["name"].split()) if payee else None,
        account=account[1] if account else None,
    )


def _is_completed_transfer(sms: str, body: str) -> bool:
    if _UNDONE.search(marks.ADVICE.sub(" ", sms)) or _OTHER_BUSINESS.search(marks.ADVICE.sub(" ", body)):
        return False
    return marks.MOVED.search(body) is not None


def _is_outgoing(body: str) -> bool:
    """Many banks name both sides, and the reader's own comes first."""
    verb = _OUTGOING.search(body)
    return verb is None or (verb[1] is not None and not _SENT_TO_READER.search(body))


def _currency(sign: str | None, country: Country) -> str:
    if sign is None:
        return country.currency
    return next(code for start, code in _CURRENCIES.items() if re.match(start, sign, re.IGNORECASE))


def _references(sms: str) -> tuple[str, ...]:
    head = marks.HEAD.match(sms)
    found = [head["code"]] if head and head["code"] else []
    found += [match[1] for label in _REFERENCES for match in label.finditer(sms)]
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


def _party(body: str, *leads: re.Pattern[str]) -> re.Match[str] | None:
    """The first party that is a name or an address, and not one of the reader's own accounts."""
    for lead in leads:
        for found in lead.finditer(body):
            if "@" in found["name"] or not _NOT_A_NAME.search(found["name"]):
                return found
    return None


def _phone(party: re.Match[str], country: Country) -> str | None:
    parts = party.groupdict()
    digits = parts.get("before") or parts.get("after") or parts["name"].partition("@")[0]
    if not re.fullmatch(r"\+?[0-9]{9,13}", digits):
        return None
    try:
        number = phonenumbers.parse(digits, country.code)
    except phonenumbers.NumberParseException:
        return None
    if not phonenumbers.is_valid_number(number):
        return None
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)


def _same_name(payee: str, lender: str) -> bool:
    payee, lender = (re.sub(r"[\W_]", "", _COMPANY_SUFFIX.sub("", name)) for name in (payee, lender))
    if payee.isdigit() and lender.isdigit():
        return payee[-9:] == lender[-9:]  # a phone, with or without its country code
    return payee == lender or (len(payee) >= MIN_CUT_NAME_CHARS and lender.startswith(payee))
