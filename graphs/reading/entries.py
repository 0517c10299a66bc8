"""An action while it is being gathered from clauses, and the draft that it becomes."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from graphs.reading.clauses import Clause
from graphs.reading.note import Note, Scene
from graphs.reading.speech import Act
from graphs.reading.tokens import Token
from ledger.drafts import UNCLEAR, Doubt, Draft, Flag, FlagKind

MAX_CHOICES = 20  # borrowers offered for one name
FACTS = ("who", "sum", "day", "reference", "target")
_TYPES = {
    Act.PROMISE: "schedule_follow_up",
    Act.SEND: "send_payment",
    Act.PAY_LOAN: "pay_loan",
    Act.REVERSE: "reverse_repayment",
}


@dataclass(slots=True)
class Entry:
    act: Act
    clauses: list[Clause] = field(default_factory=list)
    who: Token | None = None
    sum: Token | None = None
    day: Token | None = None
    reference: Token | None = None
    target: Token | None = None
    added: Decimal = Decimal(0)  # to the sum: "plus 500", or less the change that was given back
    advance: Decimal | None = None
    implied: bool = False  # no verb said what it is
    presumed: bool = False  # the borrower is only the one who was last spoken of
    flags: dict[FlagKind, str] = field(default_factory=dict)
    doubts: list[Doubt] = field(default_factory=list)
    tags: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, act: Act, clause: Clause, scene: Scene) -> "Entry":
        entry = cls(
            act, [clause], _borrower_in(clause, scene), clause.first("sum"), _day_in(clause), tags=set(clause.tags)
        )
        entry.reference, entry.target = clause.first("reference"), clause.first("target")
        return entry

    @property
    def amount(self) -> Decimal | None:
        stated: Decimal | None = self.sum.value.value if self.sum else None
        return None if stated is None else stated + self.added

    @property
    def facts(self) -> list[str]:
        return [name for name in FACTS if getattr(self, name)]

    def has(self, *tags: str) -> bool:
        return not self.tags.isdisjoint(tags)

    def first(self, tag: str) -> Token | None:
        return next((token for clause in self.clauses if (token := clause.first(tag))), None) if self.has(tag) else None

    def fill(self, other: "Entry", *, overwrite: bool = False) -> None:
        for name in other.facts:
            if overwrite or not getattr(self, name):
                setattr(self, name, getattr(other, name))
        self.absorb(other)

    def absorb(self, other: "Entry") -> None:
        self.clauses += other.clauses
        self.tags |= other.tags
        self.flags |= other.flags
        self.doubts += other.doubts

    def unsure(self) -> None:
        self.flags["unsure"] = ""

    def clashes(self, other: "Entry") -> list[str]:
        """The facts that both state, differently."""
        return [
            name for name in self.facts if getattr(other, name) and not _same(getattr(self, name), getattr(other, name))
        ]


def _same(first: Token, second: Token) -> bool:
    if first.has("borrower", "stranger"):
        return not set(first.value.ids).isdisjoint(second.value.ids) or first.key == second.key
    return bool(first.value.value == second.value.value if first.has("sum") else first.value == second.value)


def _borrower_in(clause: Clause, scene: Scene) -> Token | None:
    named = clause.all("borrower")
    if scene.borrower is not None:
        # Whoever a borrower paid, or paid through, is not the subject.
        verb = clause.first("pay", "send")
        named = [who for who in named if not who.has("go_between", "taker") and not who.value.near]
        named = [who for who in named if who.has("beneficiary", "by_id") or not verb or who.start < verb.start]
    elif not named and not clause.has("relative"):
        return clause.first("stranger")
    return min(named, key=lambda who: (not who.has("beneficiary"), who.has("go_between", "taker")), default=None)


def _day_in(clause: Clause) -> Token | None:
    """Of "Monday 9/3" or "today Wednesday", the day that does not hang on the tense."""
    days = [day for day in clause.all("date") if not day.has("of_instalment") or clause.looks_ahead or not clause.verb]
    return min(days, key=lambda day: day.value.past != day.value.future, default=None)


def drafted(entry: Entry, note: Note) -> Draft:
    scene = note.scene
    repayment = "record_repayment" if scene.borrower is None else "claim_repayment"
    fields: dict[str, Any] = {"type": repayment if entry.act is Act.PAID else _TYPES.get(entry.act, UNCLEAR)}
    doubts, flags = list(entry.doubts), dict(entry.flags)
    fields |= _sum_fields(entry, doubts)
    if entry.act is not Act.SEND:
        fields |= borrower_fields(entry.who or entry.first("payer"), scene, doubts)
    if entry.act in (Act.PAID, Act.PROMISE, Act.REVERSE, Act.FRAGMENT):
        fields |= day_fields(entry.day, entry.act is Act.PROMISE, doubts)
    if entry.reference and entry.act in (Act.PAID, Act.REVERSE, Act.FRAGMENT):
        fields["reference"] = entry.reference.value
    if entry.target and entry.act in (Act.SEND, Act.FRAGMENT):
        fields |= target_fields(entry.target, doubts)
        _check_against_code(entry, fields, doubts, flags)
    if entry.act is Act.SEND:
        fields["details"] = _payment_details(entry, note)
    if (sms := entry.first("sms")) and not sms.value.made_out_to(scene.lender_names):
        flags["other_payee"] = sms.value.payee
    if entry.act is Act.PROMISE:  # nothing is booked, so only whose it is and a day that cannot be are worth a question
        doubts = [
            doubt for doubt in doubts if doubt.field == "borrower" or (doubt.field, doubt.kind) == ("date", "invalid")
        ]
        flags = {}
    fields |= {doubt.field: None for doubt in doubts if doubt.field in fields and doubt.kind != "total"}
    start, end = min(clause.start for clause in entry.clauses), max(clause.end for clause in entry.clauses)
    raised = tuple(Flag(kind=kind, said=said) for kind, said in flags.items())
    return Draft(**fields, doubts=tuple(doubts), flags=raised, quote=note.text[start:end])


def _sum_fields(entry: Entry, doubts: list[Doubt]) -> dict[str, Any]:
    if entry.sum is None:
        if entry.act is Act.PAID and entry.has("instalment", "whole", "loan", "rest"):
            whole_loan = entry.has("loan", "rest") and not entry.has("instalment", "months", "weeks")
            doubts.append(Doubt(field="amount", kind="balance" if whole_loan else "instalment"))
        return {}
    if entry.amount is None or entry.amount <= 0:
        kind: Any = "ambiguous" if entry.sum.has("either") else "invalid"
        doubts.append(Doubt(field="amount", kind=kind, said=entry.sum.text, choices=entry.sum.choices))
    advance = entry.advance if entry.act is Act.PAID else None
    return {"amount": entry.amount, "advance": advance, "currency": entry.sum.value.currency}


def borrower_fields(who: Token | None, scene: Scene, doubts: list[Doubt]) -> dict[str, Any]:
    if who is None:
        return {}
    ids = who.value.ids
    if scene.borrower is not None:  # they are told nothing of who else is in the book, not even as choices
        return {"borrower": ids[0]} if ids and scene.borrower not in ids and not who.has("payer") else {}
    if len(ids) == 1 and not who.value.disagree:
        return {"borrower": ids[0]}
    kind: Any = "disagree" if who.value.disagree else "ambiguous" if ids else "unknown"
    doubts.append(Doubt(field="borrower", kind=kind, said=who.text, choices=ids[:MAX_CHOICES]))
    return {}


def day_fields(day: Token | None, ahead: bool, doubts: list[Doubt]) -> dict[str, Any]:
    if day is None:
        return {}
    value = day.value.future if ahead else day.value.past
    if value is None:
        kind: Any = "ambiguous" if day.has("either") else "invalid"
        doubts.append(Doubt(field="date", kind=kind, said=day.text, choices=day.choices))
    return {"date": value}


def target_fields(target: Token, doubts: list[Doubt]) -> dict[str, Any]:
    if target.has("payment_code"):
        code = target.value
        if code.valid:
            if code.method is None:
                doubts.append(Doubt(field="method", kind="ambiguous", choices=("till", "paybill")))
            return {"method": code.method, "target": code.target, "link": code.payload}
    elif target.value is not None:
        method = next((name for name in ("till", "paybill") if target.has(name)), None)
        return {
            "method": method or ("mobile" if target.has("phone") else "qr_code"),
            "target": target.value,
            "link": None,
        }
    doubts.append(Doubt(field="target", kind="invalid", said=target.text))
    return {}


def _check_against_code(entry: Entry, fields: dict[str, Any], doubts: list[Doubt], flags: dict[FlagKind, str]) -> None:
    if not (entry.target and entry.target.has("payment_code") and entry.target.value.valid):
        return
    code = entry.target.value
    fields["currency"] = fields.get("currency") or code.currency
    if code.merchant_code:
        flags["merchant_code"] = ""
    if code.amount is not None and entry.sum is None:
        fields["amount"] = code.amount
    elif code.amount is not None and entry.sum and entry.amount not in (None, code.amount):
        choices = (str(entry.amount), str(code.amount))
        doubts.append(Doubt(field="amount", kind="disagree", said=entry.sum.text, choices=choices))


def _payment_details(entry: Entry, note: Note) -> dict[str, str]:
    details = {}
    for clause in entry.clauses:
        if account := clause.first("paybill_account"):
            details["account"] = account.value
        for at, token in enumerate(clause.tokens):
            rest = clause.tokens[at + 1 :]
            if token.key in ("for", "towards", "ya", "za") and rest:
                words = next((rest[:place] for place, word in enumerate(rest) if word.has("target", "sum", "to")), rest)
                if words:
                    details.setdefault("purpose", note.text[words[0].start : words[-1].end])
    return details
