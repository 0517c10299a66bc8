"""An action while it is being gathered from clauses, and the draft that it becomes."""

from dataclasses import dataclass, field
from decimal import Decimal
from itertools import dropwhile, takewhile

from graphs.reading.entities.dates import When
from graphs.reading.note import Note, ParseContext
from graphs.reading.notes.clauses import Clause
from graphs.reading.notes.fields import REPAYMENTS, Fields
from graphs.reading.notes.speech_acts import Act
from graphs.reading.tokens import Token
from ledger.drafts import OTHER_REFERENCES, UNCLEAR, Doubt, Draft, Flag, FlagKind

FACTS = ("who", "sum", "day", "reference", "target")
_TYPES = {
    Act.PROMISE: "schedule_follow_up",
    Act.SEND: "send_payment",
    Act.PAY_LOAN: "pay_loan",
    Act.REVERSE: "reverse_repayment",
}


@dataclass(slots=True)
class PartialDraft:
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
    disputed: bool = False  # the officer who reports it also says that the money never came
    replaced: dict[str, Token] = field(default_factory=dict)  # the facts that the sender corrected, as first said
    flags: dict[FlagKind, str] = field(default_factory=dict)
    doubts: list[Doubt] = field(default_factory=list)
    tags: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, act: Act, clause: Clause, scene: ParseContext) -> "PartialDraft":
        who, day, first = _borrower_in(clause, scene), _day_in(clause), clause.first
        return cls(act, [clause], who, first("sum"), day, first("reference"), first("target"), tags=set(clause.tags))

    @property
    def clause(self) -> Clause:
        """The one that began it."""
        return self.clauses[0]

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

    def fill(self, other: "PartialDraft", *, overwrite: bool = False) -> None:
        for name in other.facts:
            if overwrite or not getattr(self, name):
                setattr(self, name, getattr(other, name))
        if self.who and other.who and other.who.value.ids and set(other.who.value.ids) < set(self.who.value.ids):
            self.who = other.who  # "Mary paid 500, Atieno"
        self.absorb(other)

    def absorb(self, other: "PartialDraft") -> None:
        self.clauses += other.clauses
        self.tags |= other.tags
        self.flags |= other.flags
        self.doubts += other.doubts

    def ask_which_sum(self, *candidates: Decimal | None) -> None:
        choices = tuple(str(amount) for amount in dict.fromkeys(candidates) if amount)
        if len(choices) > 1 and not self.doubts:
            self.doubts.append(Doubt(field="amount", kind="ambiguous", said=" / ".join(choices[:2]), choices=choices))

    def clashes(self, other: "PartialDraft") -> list[str]:
        """The facts that both state, differently."""
        stated_by_both = (name for name in self.facts if getattr(other, name))
        return [name for name in stated_by_both if not _same(getattr(self, name), getattr(other, name))]


def _same(first: Token, second: Token) -> bool:
    if first.has("borrower", "stranger"):
        return not set(first.value.ids).isdisjoint(second.value.ids) or first.key == second.key
    return bool(first.value.value == second.value.value if first.has("sum") else first.value == second.value)


def _borrower_in(clause: Clause, scene: ParseContext) -> Token | None:
    named = clause.all("borrower")
    if scene.borrower is not None:
        # Whoever a borrower paid, or paid through, is not the subject.
        verb = clause.first("pay", "send")
        named = [who for who in named if not who.has("go_between", "taker") and not who.value.near]
        is_for_another = clause.has("for", "behalf", "behalf_before", "applied")
        if verb and (verb.has("i") or clause.has("my")) and not is_for_another:
            named = [who for who in named if who.has("by_id")]  # "I paid my 500 from Lucy's phone"
        named = [who for who in named if who.has("beneficiary", "by_id") or not verb or who.start < verb.start]
    elif not named and not clause.has("relative"):
        return clause.first("stranger")
    by_role = (who for role in ("beneficiary", "giver") for who in named if who.has(role))
    return next(by_role, None) or min(named, key=lambda who: who.has("go_between", "taker"), default=None)


def _day_in(clause: Clause) -> Token | None:
    """Of "Monday 9/3" or "today Wednesday", the day that does not depend on the tense."""
    days = [day for day in clause.all("date") if not day.has("of_instalment") or clause.looks_ahead or not clause.verb]
    vague = clause.all("vague_day") if clause.has("sum", "pay", "send") else []
    if vague and not (days or clause.looks_ahead):  # "last week" is asked about
        words = " ".join(word.text for word in vague)
        return Token(vague[0].start, vague[-1].end, words, tags={"either": ""}, value=When(None, None))
    return min(days, key=lambda day: day.has("by_tense"), default=None)


def drafted(entry: PartialDraft, note: Note) -> Draft:
    scene, fields = note.scene, Fields(note.scene)
    _take_sum(entry, fields)
    if entry.act is not Act.SEND:
        payer = entry.first("payer")  # an advert's words after an SMS may look like a stranger's name
        fields.borrower(payer if payer and not (entry.who and entry.who.value.ids) else entry.who)
    if entry.act not in (Act.SEND, Act.PAY_LOAN):
        fields.day(entry.day, ahead=entry.act is Act.PROMISE)
        fields.reference(entry.reference)
    if entry.act is Act.PAID and (others := _other_references(entry)):
        fields.values["details"] = {OTHER_REFERENCES: " ".join(others)}
    if entry.act in (Act.SEND, Act.FRAGMENT):
        fields.target(entry.target)
        _check_against_code(entry, fields)
    if entry.act is Act.SEND:
        fields.values["details"] = _payment_details(entry, note)
    if (sms := entry.first("sms")) and not sms.value.made_out_to(scene.lender_names):
        entry.flags["other_payee"] = sms.value.payee
    doubts = [*entry.doubts, *fields.doubts]
    flags = [Flag(kind=kind, said=said) for kind, said in entry.flags.items()]
    if any(doubt.field == "amount" for doubt in doubts):
        fields.values["amount"] = None
    if entry.act is Act.PROMISE:  # nothing is booked, so only whose it is, or a day that cannot be, is worth a question
        doubts = [one for one in doubts if one.field == "borrower" or (one.field, one.kind) == ("date", "invalid")]
        flags = []
    kind = REPAYMENTS[scene.borrower is not None] if entry.act is Act.PAID else _TYPES.get(entry.act, UNCLEAR)
    start, end = min(clause.start for clause in entry.clauses), max(clause.end for clause in entry.clauses)
    return Draft(type=kind, **fields.values, doubts=tuple(doubts), flags=tuple(flags), quote=note.text[start:end])


def _other_references(entry: PartialDraft) -> list[str]:
    codes = [token.value for clause in entry.clauses for token in clause.all("reference")]
    codes += [code for clause in entry.clauses for sms in clause.all("sms") for code in sms.value.other_references]
    used_or_withdrawn = [token.value for token in (entry.reference, entry.replaced.get("reference")) if token]
    return [code for code in dict.fromkeys(codes) if code not in used_or_withdrawn]


def _take_sum(entry: PartialDraft, fields: Fields) -> None:
    if entry.sum:
        fields.sum(entry.sum, entry.amount)
        named = entry.first("currency")  # "50 in dollars"
        apart = named.tags["currency"] if named and named.tags["currency"] not in ("local", "KES", "INR") else None
        fields.values["currency"] = entry.sum.value.currency or apart
        fields.values["advance"] = entry.advance if entry.act is Act.PAID else None
    elif entry.act is Act.PAY_LOAN:
        fields.values["currency"] = fields.scene.country.currency
    elif entry.act is Act.PAID and entry.has("instalment", "whole", "loan", "rest"):
        whole_loan = entry.has("loan", "rest") and not entry.has("instalment", "months", "weeks")
        fields.doubt("amount", "balance" if whole_loan else "instalment")


def _check_against_code(entry: PartialDraft, fields: Fields) -> None:
    if not (entry.target and entry.target.has("payment_code") and entry.target.value.valid):
        return
    code = entry.target.value
    fields.values["currency"] = fields.values.get("currency") or code.currency
    if code.merchant_code:
        entry.flags["merchant_code"] = ""
    if entry.sum is None:
        fields.values["amount"] = code.amount
    elif code.amount is not None and entry.amount not in (None, code.amount):
        fields.doubt("amount", "disagree", entry.sum.text, (str(entry.amount), str(code.amount)))


def _payment_details(entry: PartialDraft, note: Note) -> dict[str, str]:
    details = {}
    if account := entry.first("paybill_account"):
        details["account"] = account.value
    for clause in entry.clauses:
        after = list(dropwhile(lambda token: not token.has("purpose"), clause.tokens))[1:]
        if words := list(takewhile(lambda token: not token.has("target", "sum", "to"), after)):
            details.setdefault("purpose", note.text[words[0].start : words[-1].end])
    return details
