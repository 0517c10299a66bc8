"""Pasted receipts and payment codes, as the tokens that a person would have typed in their place."""

from collections.abc import Iterator
from dataclasses import replace

from graphs.reading.entities import qr, receipts
from graphs.reading.entities.borrowers import Who
from graphs.reading.entities.dates import When
from graphs.reading.entities.names import Roster, shared
from graphs.reading.entities.numerals import Amount
from graphs.reading.note import ParseContext
from graphs.reading.tokens import Token, words_of

MAX_CODES = 20  # in one message


def pasted_in(text: str, scene: ParseContext) -> list[Token]:
    """One token for each, in order."""
    found = [_token(text, sms.start, sms.end, "pasted stop", sms) for sms in receipts.find_all(text, scene.country)]
    start = 0
    for _ in range(MAX_CODES):
        code = qr.find(text[start:])
        if code is None:
            break
        code = replace(code, start=start + code.start, end=start + code.end)
        start = code.end
        if not any(sms.start < code.end and code.start < sms.end for sms in found):
            found.append(_token(text, code.start, code.end, "payment_code target", code))
    return sorted(found, key=lambda token: token.start)


def spelt_out(token: Token, scene: ParseContext) -> Iterator[Token]:
    sms: receipts.Receipt = token.value

    def part(tags: str, value: object = None, text: str = "") -> Token:
        return Token(token.start, token.end, text, text.lower(), dict.fromkeys(tags.split(), ""), value)

    payer = _payer(sms, scene.roster)
    # "You have received 500 from Caroline", on a borrower's phone, is money that came to them.
    is_income = scene.borrower and sms.is_incoming and not sms.payee and not (payer and scene.borrower in payer.ids)
    yield part("stop line")
    if sms.is_payment and not is_income:
        yield part("sms get past", sms, sms.payee or "")
        yield part("quantity sum monetary priced", Amount(sms.amount, sms.currency), str(sms.amount))
        if sms.date or sms.unread_date:
            yield part("date", When.fixed(sms.date), sms.unread_date or str(sms.date))
        if sms.reference:
            yield part("reference", sms.reference, sms.reference)
        if payer:
            yield part("payer", payer, sms.payer or sms.account or "")
    else:
        yield part("not_a_payment")
    yield part("stop line")


def _payer(sms: receipts.Receipt, roster: Roster) -> Who | None:
    """The account that was paid into says whose loan it is. Failing that, two parts of the payer's name must fit."""
    if sms.account and (id_ := roster.id_written(sms.account.strip())):
        return Who((id_,))
    if not sms.payer:
        return None
    matches = [roster.called(word).ids for word in words_of(sms.payer)[:5]]
    pairs = [shared(first, second) for at, first in enumerate(matches) for second in matches[at + 1 :]]
    if len(matches) == 1:
        return Who(matches[0], near=True)
    return Who(tuple(dict.fromkeys(id_ for pair in pairs for id_ in pair)))


def _token(text: str, start: int, end: int, tags: str, value: object) -> Token:
    return Token(start, end, text[start:end], "", dict.fromkeys(tags.split(), ""), value)
