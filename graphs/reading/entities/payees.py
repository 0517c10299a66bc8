"""Phone numbers, UPI addresses, tills and receipt codes. No digit is ever added, dropped or guessed."""

import re
from collections.abc import Iterable

import phonenumbers
from phonenumbers import PhoneNumberType

from graphs.reading.entities.names import Roster
from graphs.reading.tokens import Found, Row, words_of

SHORTEST_PHONE = 7  # digits; anything shorter is not even a broken phone number
UTR_DIGITS = 12
_NATIONAL_DIGITS = {"KE": 9, "IN": 10}
_MOBILE = {PhoneNumberType.MOBILE, PhoneNumberType.FIXED_LINE_OR_MOBILE}
_UPI_ADDRESS = re.compile(r"[a-z0-9][a-z0-9._-]{1,99}@[a-z][a-z0-9]{1,63}")


def mobile_number(digits: str, country: str) -> str | None:
    try:
        number = phonenumbers.parse(digits, country)
    except phonenumbers.NumberParseException:
        return None
    if phonenumbers.number_type(number) not in _MOBILE:
        return None
    # The library forgives a doubled prefix, which here is as likely to be a typing error.
    prefix = digits.lstrip("+").removesuffix(str(number.national_number))
    code = str(number.country_code)
    if prefix not in ("", "0", code, code + "0", "00" + code):
        return None
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)


def lender_name(row: Row, at: int, names: Iterable[str]) -> Found | None:
    """As one token, so that the "Credit" in it is no verb. A name of one word may as well be a person's."""
    for words in map(words_of, names):
        if len(words) > 1 and all(row[at + step].key == word for step, word in enumerate(words)):
            return row.join(at, at + len(words), "word lender lender_name")
    return None


class Payees:
    def __init__(self, country: str, roster: Roster, row: Row) -> None:
        self.country = country
        self.roster = roster
        self.code = str(phonenumbers.country_code_for_region(country))
        self.orders_a_payment = any(token.has("send", "pay") and not token.has("past") for token in row)
        self.reports_a_payment = any(token.has("past") for token in row)
        self.names_a_paybill = any(token.has("paybill") for token in row) and not self.reports_a_payment

    def find(self, row: Row, at: int) -> Found | None:
        token = row[at]
        if token.has("address"):
            return row.join(at, at + 1, "address target", token.key if _UPI_ADDRESS.fullmatch(token.key) else None)
        if token.has("code_like"):
            return row.join(at, at + 1, "reference", token.key.upper())
        if token.has("figure", "lettered_id") and (announced := self._announced(row, at)):
            return announced
        return self._phone(row, at) if token.has("figure") or token.key == "+" else None

    def _announced(self, row: Row, at: int) -> Found | None:
        """Digits that the words before them explain: "UTR no 6070…", "till 512345"."""
        key = row[at].key
        if self.names_a_paybill and row[row.skip(at - 1, "number", "dash", step=-1)].has("account"):
            return row.join(at, at + 1, "paybill_account", row[at].text)
        place = at - 1
        while (
            place > at - 4
            and row[place].has("number", "dash", "filler", "auxiliary", "id")
            and not row[place].has("receipt")
        ):
            place -= 1
        cue = row[place]
        if not key.isalnum() or row[at + 1].has("currency", "scale"):
            return None
        if cue.has("code") and key.isdigit() and len(key) < 6:
            digits, stop = _groups(row, at, UTR_DIGITS)
            if len(digits) == UTR_DIGITS:
                return row.join(at, stop, "reference", digits)
        if cue.has("code") and (len(key) >= 6 or place < at - 1 or not cue.has("receipt")):
            return row.join(at, at + 1, "reference", key.upper()) if len(key) >= 6 else row.join(at, at + 1, "count")
        if cue.has("till", "paybill") and key.isdigit() and 5 <= len(key) <= 7:
            return row.join(at, at + 1, "target " + ("paybill" if cue.has("paybill") else "till"), key)
        if len(key) == UTR_DIGITS and key.isdigit() and self._may_be_a_utr(key):
            return None if key in self.roster else row.join(at, at + 1, "reference", key)
        return None

    def _may_be_a_utr(self, digits: str) -> bool:
        may_be_a_phone = self.orders_a_payment or digits.startswith((self.code, "0"))
        return (self.reports_a_payment or not may_be_a_phone) and mobile_number(digits, self.country) is None

    def _phone(self, row: Row, at: int) -> Found | None:
        plus = row[at].key == "+"
        first = at + plus
        head = row[first].key
        if not (row[first].has("figure") and head.isdigit()) or (not plus and self._is_id(row, at)):
            return None
        national = _NATIONAL_DIGITS[self.country]
        if plus or (head.startswith(self.code) and (head == self.code or len(head) > national)):
            full = national + len(self.code) + (row[first + 1].key[:1] == "0" and head == self.code)
        elif head.startswith("0"):
            full = national + 1
        elif len(head) >= SHORTEST_PHONE or (self.country == "IN" and self._starts_indian_mobile(row, first)):
            full = national
        else:
            return None
        digits, stop = _groups(row, first, full)
        if len(digits) < SHORTEST_PHONE or (len(digits) == SHORTEST_PHONE and head[0] != "0" and stop == at + 1):
            return None
        if stop == at + 1 and len(digits) < national and row[at - 1].has("currency"):
            return None
        return row.join(at, stop, "phone target", mobile_number("+" * plus + digits, self.country))

    def _is_id(self, row: Row, at: int) -> bool:
        """A long id, or "70012 2500", which is a borrower and a sum although it starts like a phone number."""
        head, following = row[at].key, row[at + 1].key
        if head not in self.roster or head == self.code:
            return False
        return len(head) >= SHORTEST_PHONE or head[0] == "0" or (following[:1] != "0" and not self.orders_a_payment)

    def _starts_indian_mobile(self, row: Row, at: int) -> bool:
        """As in "90000 00512" or "900 000 0512"."""
        head, following = row[at].key, row[row.skip(at + 1, "dash", most=1)]
        if head[0] not in "6789" or not following.has("figure") or not following.key.isdigit():
            return False
        if len(head) == 5 or following.key[0] == "0":
            return True
        return len(_groups(row, at, 10)[0]) == 10 and len(head) in (3, 4) and len(following.key) == 3


def _is_measured(row: Row, at: int) -> bool:
    """As in "500 bob", but not in "547 Ksh 500"."""
    following = row[at + 1]
    return following.has("scale", "clock", "unit") or (following.has("currency") and not row[at + 2].has("figure"))


def _groups(row: Row, at: int, full: int) -> tuple[str, int]:
    """Digits written in groups, up to the length of a whole number. A sum that follows is left alone."""
    digits, stop = row[at].key, at + 1
    while len(digits) <= full:
        place = stop + (row[stop].key == "-" and row.touches(stop) and row.touches(stop + 1))
        group = row[place]
        if not (group.has("figure") and group.key.isdigit()) or _is_measured(row, place):
            break
        # A stray digit or two after a whole number may belong to it, which makes the number too long.
        stray = len(group.key) == 1 or group.key[0] == "0" or place > stop
        nearly_whole = len(digits) >= full - 2
        if len(digits) + len(group.key) > full and nearly_whole and not stray:
            break
        digits, stop = digits + group.key, place + 1
    return digits, stop
