"""A message that comes while a card or a question is open, and the facts that it brings to a draft."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from graphs.reading import shapes
from graphs.reading.entities.borrowers import TINY_SUM, VERBS, Who
from graphs.reading.entities.names import Roster, shared
from graphs.reading.note import Note
from graphs.reading.notes.clauses import Clause
from graphs.reading.notes.drafting import read_by_grammar
from graphs.reading.notes.fields import REPAYMENTS, Fields
from graphs.reading.notes.speech_acts import Act, act_of
from graphs.reading.notes.sum_parts import is_for_later
from graphs.reading.spans import preparse
from graphs.reading.tokens import Token
from ledger.drafts import Draft

Drafts = tuple[Draft, ...]


class Reply:
    """The facts that a reply states, apart from those that it denies: "6000, not 6500"."""

    def __init__(self, note: Note) -> None:
        self.note = note
        self.from_borrower = note.scene.borrower is not None
        self.told = [(clause, act_of(clause, self.from_borrower)) for clause in note.clauses]
        self.acts = {act for _, act in self.told}
        self.clauses = [clause for clause, act in self.told if not _denies(clause, act)]
        self.denied = [token for clause, act in self.told if _denies(clause, act) for token in clause.tokens]
        self.denied += [token for clause in self.clauses for token in clause.all("denied")]
        self._tags = {tag for clause in note.clauses for tag in clause.tags | clause.joint}

    def has(self, *tags: str) -> bool:
        return not self._tags.isdisjoint(tags)

    def all(self, *tags: str) -> list[Token]:
        """Without what a later "sorry" replaced."""
        found: list[Token] = []
        for clause in self.clauses:
            tokens = clause.all(*tags)
            if tokens and clause.joined_by("correction"):
                found.clear()
            found += tokens
        return found

    def last(self, *tags: str) -> Token | None:
        return next(reversed(self.all(*tags)), None)

    @property
    def is_a_note(self) -> bool:
        """It says by itself who paid what, or what to pay to whom."""
        whose = not self.from_borrower and self.all("borrower", "stranger", "payer")
        return bool(self.all("sum") and (whose or self.all("target")))

    @property
    def misfits(self) -> Sequence[int]:
        """The places of the words that an answer is not made of: "Joseph is sick", "arrears are 700"."""
        outline = "(<answer> | <courtesy> | #i | #my)*" if self.from_borrower else "(<answer> | <courtesy>)*"
        return shapes.misfits(self.note, outline, {}) or ()

    def names(self, draft: Draft) -> bool:
        """Whether it speaks of the draft's own borrower or payee."""
        same_borrower = any(draft.borrower in who.value.ids for who in self.all("borrower", "payer"))
        payees = [target.value.target if target.has("payment_code") else target.value for target in self.all("target")]
        return same_borrower or (draft.target is not None and draft.target in payees)

    def with_id_as_sum(self) -> "Reply":
        """Where a sum is expected, a lone number is one, although it is somebody's id as well."""
        if self.all("sum") or len(self.all("by_id")) != 1 or self.has("id", "status", *VERBS):
            return self
        return Reply(preparse(self.note.text, replace(self.note.scene, roster=Roster(()))))

    def with_sum_as_id(self) -> "Reply":
        """Where a borrower is expected, a lone number is an id, however much it looks like a sum."""
        sums = self.all("sum")
        if self.all("borrower") or len(sums) != 1 or self.has(*VERBS) or not sums[0].has("bare"):
            return self
        if not self.note.scene.roster.has_ids_like(sums[0].key):
            return self
        return Reply(preparse(f"id {sums[0].key}", self.note.scene))

    def merged(self, draft: Draft, field: str) -> Draft | None:
        """The draft with all that the reply says of it, or None if it says nothing of this field."""
        fields = Fields(self.note.scene)
        self._take_sums(fields, draft, field)
        if draft.type == "send_payment":
            fields.target(self.last("target"))
        else:
            fields.borrower(self._borrower(draft))
            fields.day(self.last("date"), ahead=draft.type == "schedule_follow_up")
        if draft.type in REPAYMENTS:
            fields.reference(self.last("reference"))
        about_money = field in ("amount", "advance", "currency") and fields.values.keys() & {
            "amount",
            "advance",
            "currency",
        }
        if field not in fields.values and not about_money:
            return None
        return self._with_flags(fields.put_into(draft), draft, field)

    def _with_flags(self, merged: Draft, draft: Draft, field: str) -> Draft:
        if self.has("hedge") or any(clause.query for clause in self.clauses):
            merged = merged.flagged("hedged")
        unasked = {"borrower", "amount", "target"} - {"amount" if field in ("currency", "advance") else field}
        changes_more = any(getattr(draft, name) not in (None, getattr(merged, name)) for name in unasked)
        spare_sum = len(self.all("sum")) > 1 and not merged.advance
        other_name = any(
            who.value.near or merged.borrower not in (None, *who.value.ids) for who in self.all("borrower")
        )
        doubt = draft.doubt_about("borrower")
        not_offered = doubt and doubt.kind == "ambiguous" and merged.borrower not in (None, *doubt.choices)
        is_tiny = any(not one.has("priced") and 0 < (one.value.value or 0) < TINY_SUM for one in self.all("sum"))
        is_doubtful = changes_more or spare_sum or other_name or not_offered or is_tiny
        if unread := shapes.quoted(self.note, range(len(self.note.tokens)) if is_doubtful else self.misfits):
            merged = merged.flagged("not_understood", unread)
        return merged

    def _take_sums(self, fields: Fields, draft: Draft, field: str) -> None:
        home = self.note.scene.country.currency
        later = [token for clause in self.clauses if is_for_later(clause) for token in clause.all("sum")]
        later = later if draft.type in REPAYMENTS else []
        whole = [token for token in self.all("sum") if not any(token is part for part in later)]
        totals = [token for clause in self.clauses if clause.has("total") for token in clause.all("sum")]
        at_home = [token for token in whole if token.value.currency in (None, home)]
        if field == "advance" and not later and len(whole) == 1 and not totals:
            later, whole = whole, []
        if later:
            fields.values["advance"] = later[-1].value.value
        if whole:
            token = (totals or [token for token in at_home if token.has("priced")] or at_home or whole)[-1]
            fields.sum(token, token.value.value)
            fields.values["currency"] = token.value.currency or (home if field == "currency" else draft.currency)
        elif field == "currency" and (named := self.last("currency")):
            fields.values["currency"] = named.tags["currency"].replace("local", home)
        if later and whole and not totals:
            fields.values |= self._as_a_repayment()

    def _as_a_repayment(self) -> dict[str, Any]:
        """Whether an advance is part of the sum or on top of it is for the reader of notes to say."""
        drafts = read_by_grammar(preparse(f"paid {self.note.text}", self.note.scene)).drafts
        return next(({"amount": draft.amount, "advance": draft.advance} for draft in drafts if draft.advance), {})

    def _borrower(self, draft: Draft) -> Token | None:
        """Narrowed by what was said before: "Atieno", after "Mary", is Mary Atieno."""
        named = [] if self.from_borrower else self.all("borrower")
        if not named:
            return None
        bare = [who for clause in self.clauses if not clause.verb for who in clause.all("borrower") if who in named]
        who = next((token for token in named if token.has("beneficiary")), (bare or named)[-1])
        ids = who.value.ids
        for other in named:
            ids = shared(ids, other.value.ids) or ids
        if len(ids) > 1 and (doubt := draft.doubt_about("borrower")):
            earlier = preparse(doubt.said, self.note.scene).of("borrower")
            ids = shared(ids, doubt.choices + (earlier[0].value if earlier else ())) or ids
        return replace(who, value=Who(ids, disagree=who.value.disagree and ids == who.value.ids))


def _denies(clause: Clause, act: Act) -> bool:
    return act is Act.DENIAL or (clause.has("wrong") and not clause.has("correct"))


def replaced(drafts: Drafts, index: int, draft: Draft | None) -> Drafts | None:
    return None if draft is None else (*drafts[:index], draft, *drafts[index + 1 :])
