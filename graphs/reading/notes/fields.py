"""From tokens to the fields of a draft. What was said but will not do is left empty, with a doubt."""

from decimal import Decimal
from typing import Any

from graphs.reading.note import ParseContext
from graphs.reading.tokens import Token
from ledger.drafts import Doubt, DoubtKind, Draft

MAX_CHOICES = 20  # borrowers offered for one name
REPAYMENTS = ("record_repayment", "claim_repayment")  # an officer's, and a borrower's


class Fields:
    def __init__(self, scene: ParseContext) -> None:
        self.scene = scene
        self.values: dict[str, Any] = {}
        self.doubts: list[Doubt] = []

    def doubt(self, field: str, kind: DoubtKind, said: str = "", choices: tuple[str, ...] = ()) -> None:
        self.values[field] = None
        self.doubts.append(Doubt(field=field, kind=kind, said=said, choices=choices))

    def put_into(self, draft: Draft) -> Draft:
        settled = draft.settled(**self.values)
        return settled.settled(doubts=(*settled.doubts, *self.doubts)) if self.doubts else settled

    def sum(self, token: Token, amount: Decimal | None) -> None:
        self.values["amount"] = amount
        if amount is None or amount <= 0:
            self.doubt("amount", "ambiguous" if token.has("either") else "invalid", token.text, token.choices)

    def borrower(self, who: Token | None) -> None:
        if who is None:
            return
        ids, sender = who.value.ids, self.scene.borrower
        if sender is not None:  # a borrower is told nothing of who else is in the book, not even as choices
            if ids and sender not in ids and not who.has("payer"):
                self.values["borrower"] = ids[0]
        elif who.value.disagree:
            self.doubt("borrower", "disagree", who.text, ids[:MAX_CHOICES])
        elif len(ids) == 1:
            self.values["borrower"] = ids[0]
        else:
            self.doubt("borrower", "ambiguous" if ids else "unknown", who.text, ids[:MAX_CHOICES])

    def day(self, day: Token | None, ahead: bool) -> None:
        if day is None:
            return
        self.values["date"] = day.value.future if ahead else day.value.past
        if self.values["date"] is None:
            self.doubt("date", "ambiguous" if day.has("either") else "invalid", day.text, day.choices)

    def reference(self, code: Token | None) -> None:
        if code is not None:
            self.values["reference"] = code.value

    def target(self, target: Token | None) -> None:
        if target is None:
            return
        if target.has("payment_code") and target.value.valid:
            code = target.value
            self.values |= {"method": code.method, "target": code.target, "link": code.payload}
            if code.method is None:
                self.doubt("method", "ambiguous", choices=("till", "paybill"))
        elif target.has("payment_code") or target.value is None:
            self.doubt("target", "invalid", target.text)
        else:
            methods = {"till": "till", "paybill": "paybill", "phone": "mobile", "address": "qr_code"}
            method = next(method for tag, method in methods.items() if target.has(tag))
            self.values |= {"method": method, "target": target.value, "link": None}
