"""Payment codes as text: `upi://` links, and the EMVCo payloads of Bharat QR and KE-QR."""

import binascii
import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal
from urllib.parse import quote, unquote

MAX_CODE_CHARS = 2000  # EMVCo allows 512, and a signed UPI link runs to about 1,000
MAX_NOTE_CHARS = 50  # what UPI apps are sure to show of a link's note

WhyNot = Literal["mandate", "web_link", "damaged", "no_payee", "bad_amount", "foreign_currency"]

_START = re.compile(
    r"(?P<upi>\bupi://)|(?P<web>\b(?:https?|intent)://)|(?<![0-9])(?P<emv>000201(?=[0-9]{4}\S{8}))", re.IGNORECASE
)
_WORD = re.compile(r"\S*")
# A name or a note with raw spaces in it is known to be part of the link by the parameter that follows.
_SPACED_VALUE = re.compile(r"(?: {1,3}(?!\w{1,9}://)[^\s&=]{1,40}| &(?= )){1,8}? {0,2}&[A-Za-z]{2,16}=\S*")
_ENDS_IN_FREE_TEXT = re.compile(r"[?&](?:pn|tn|mn)=[^&]*$", re.IGNORECASE)
_POSES_AS_PAYMENT = re.compile(
    r"[?&](?:pa|vpa)=|upi(?::|%3a)|[/.]upi\b|[/.]pay(?:ments?)?\b|//(?:rzp\.io|p\.paytm\.me)", re.IGNORECASE
)
_ADDRESS = re.compile(r"[a-z0-9][a-z0-9._-]{0,99}@[a-z][a-z0-9.]{0,62}[a-z0-9]")
_AMOUNT = re.compile(r"[0-9]{1,12}(?:\.[0-9]{0,2}0{0,4})?|\.[0-9]{1,2}")
_FIELD_HEAD = re.compile(rb"[0-9]{4}")
_CHECKSUM = re.compile(r"6304[0-9A-Fa-f]{4}")
_KENYAN_PHONE = re.compile(r"(?:\+?254|0)([17][0-9]{8})")
_EMV_CURRENCIES = {"IN": ("356", "INR"), "KE": ("404", "KES")}
_UPI_NETWORK = "A000000524"


@dataclass(frozen=True, slots=True)
class Code:
    start: int
    end: int
    payload: str  # exactly as it came, since re-encoding breaks a signature
    why_not: WhyNot | None = None
    method: Literal["qr_code", "mobile"] | None = None  # None for a Kenyan number that may be a till or a paybill
    target: str | None = None
    amount: Decimal | None = None  # None where the payer names the amount
    currency: str | None = None
    merchant_code: bool = False  # signed, or made for one bill: a payout may not be matched to that bill

    @property
    def valid(self) -> bool:
        return self.why_not is None


def find(text: str) -> Code | None:
    """The first payment code in a message. An ordinary web link is not one."""
    position = 0
    while found := _START.search(text, position):
        start = found.start()
        if found["upi"]:
            return _read_link(text, start)
        if found["emv"]:
            return _read_emv(text, start)
        position = _word_end(text, start)
        if _POSES_AS_PAYMENT.search(text, start, position):
            return Code(start, position, text[start:position], "web_link")
    return None


def upi_link(
    address: str, amount: Decimal, original: str | None = None, *, name: str | None = None, note: str | None = None
) -> str:
    """The link that pays this sum to this address. An original that already says just that is kept as it is."""
    code = find(original) if original else None
    kept: dict[str, str] = {}
    if code and code.target == address.lower() and code.payload.lower().startswith("upi:"):
        if code.amount == amount:
            return code.payload
        kept = dict(_parameters(code.payload))
    parameters = {
        "pa": address,
        "pn": name or kept.get("pn"),
        "mc": kept.get("mc"),
        "tid": kept.get("tid"),
        "tr": kept.get("tr"),
        "am": f"{amount:.2f}",
        "cu": "INR",
        "tn": (note or kept.get("tn") or "")[:MAX_NOTE_CHARS],
    }
    pairs = (f"{key}={quote(value, safe='@', errors='replace')}" for key, value in parameters.items() if value)
    return "upi://pay?" + "&".join(pairs)


def _word_end(text: str, start: int) -> int:
    word = _WORD.match(text, start)
    return word.end() if word else start


def _read_link(text: str, start: int) -> Code:
    end = _word_end(text, start)
    while end - start <= MAX_CODE_CHARS and _ENDS_IN_FREE_TEXT.search(text, start, end):
        more = _SPACED_VALUE.match(text, end)
        if more is None:
            break
        end = more.end()
    link = text[start:end].rstrip(".,;!?)]>\"'”’।")
    end = start + len(link)

    pairs = _parameters(link)
    values = dict(pairs)
    if why_not := _link_fault(link, pairs):
        return Code(start, end, link, why_not)
    amount = _amount(values.get("am", ""))
    for_one_bill = bool(values.get("sign") or (values.get("tr") and amount))
    return Code(start, end, link, None, "qr_code", values["pa"].lower(), amount, "INR", for_one_bill)


def _parameters(link: str) -> list[tuple[str, str]]:
    """Split by hand, because `parse_qsl` reads a `+` in a signature or a time as a space."""
    pairs = []
    for pair in link.partition("?")[2].replace("&amp;", "&").split("&"):
        key, _, value = pair.partition("=")
        key = key.lower()
        value = unquote(value.replace("+", " ") if key in ("pn", "tn") else value).strip()
        pairs.append((key, "" if value == "null" else value))
    return pairs


def _link_fault(link: str, pairs: list[tuple[str, str]]) -> WhyNot | None:
    values = dict(pairs)
    keys = [key for key, _ in pairs]
    action = link.partition("?")[0].lower().removeprefix("upi://").rstrip("/")
    if action in ("mandate", "collect") or values.get("recur") or values.get("amrule"):
        return "mandate"
    # Apps differ on which of two values they take, so the card could show one and the app pay the other.
    if action != "pay" or len(link) > MAX_CODE_CHARS or any(keys.count(key) > 1 for key in ("pa", "am")):
        return "damaged"
    if not values.get("pa", "").isascii() or not _ADDRESS.fullmatch(values.get("pa", "").lower()):
        return "no_payee"
    if any(key == "cu" and value.upper() not in ("", "INR") for key, value in pairs):
        return "foreign_currency"
    if values.get("am") and not _AMOUNT.fullmatch(values["am"]):
        return "bad_amount"
    return None


def _amount(figure: str) -> Decimal | None:
    """An empty or zero amount leaves it to the payer."""
    return (Decimal(figure) or None) if figure else None


def _read_emv(text: str, start: int) -> Code:
    line = text[start : start + MAX_CODE_CHARS].partition("\n")[0]
    ends = [at + 8 for at in range(len(line)) if _CHECKSUM.match(line, at)]
    payload = next((line[:end] for end in ends if _checksum_holds(line[:end])), None)
    if payload is None:
        broken = line[: ends[-1]] if ends else line
        return Code(start, start + len(broken), broken, "damaged")

    end = start + len(payload)
    # Makers differ on whether a length counts bytes or characters.
    fields = _fields(payload, "utf-8") or _fields(payload, "ascii")
    if "63" not in fields:
        return Code(start, end, payload, "damaged")
    method, target = _emv_payee(fields)
    if target is None:
        return Code(start, end, payload, "no_payee")
    number, currency = _EMV_CURRENCIES[fields["58"]]
    if fields.get("53") != number:
        return Code(start, end, payload, "foreign_currency")
    if fields.get("54") and not _AMOUNT.fullmatch(fields["54"]):
        return Code(start, end, payload, "bad_amount")
    amount = _amount(fields.get("54", ""))
    # M-Pesa marks its ordinary codes dynamic too, so only one with an amount is for one bill.
    return Code(start, end, payload, None, method, target, amount, currency, fields.get("01") == "12" and bool(amount))


def _checksum_holds(payload: str) -> bool:
    return binascii.crc_hqx(payload[:-4].encode(errors="replace"), 0xFFFF) == int(payload[-4:], 16)


def _fields(template: str, encoding: str = "utf-8") -> dict[str, str]:
    """Tag, length, value, repeated. Empty if the lengths do not add up or a tag comes twice."""
    data = template.encode(encoding, errors="replace")
    fields: dict[str, str] = {}
    position = 0
    while head := _FIELD_HEAD.match(data, position):
        tag, position = head[0][:2].decode(), head.end() + int(head[0][2:])
        if tag in fields:
            return {}
        fields[tag] = data[head.end() : position].decode(errors="replace")
    return fields if position == len(data) else {}


def _emv_payee(fields: dict[str, str]) -> tuple[Literal["qr_code", "mobile"] | None, str | None]:
    """The same tag means different things in different countries, so the country is read first."""
    if fields.get("58") == "IN":
        account = _fields(fields.get("26", ""))
        address = account.get("01", "").lower()
        if account.get("00", "").upper().startswith(_UPI_NETWORK) and _ADDRESS.fullmatch(address):
            return "qr_code", address
    if fields.get("58") == "KE":
        number = _fields(fields.get("28", "")).get("01", "")
        if phone := _KENYAN_PHONE.fullmatch(number):
            return "mobile", f"+254{phone[1]}"
        if re.fullmatch("[0-9]{5,8}", number):
            return None, number
    return None, None
