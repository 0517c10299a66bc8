"""The next message, while a card or a question is open: a verdict, an answer, a correction, or none of them."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from graphs.reading.actions import read
from graphs.reading.borrowers import VERBS, Who
from graphs.reading.clauses import Clause
from graphs.reading.entries import borrower_fields, day_fields, target_fields
from graphs.reading.names import Roster, shared
from graphs.reading.note import Note
from graphs.reading.parts import is_for_later
from graphs.reading.spans import preparse
from graphs.reading.speech import Act, act_of
from graphs.reading.tokens import Token
from graphs.reading.verdicts import verdict
from ledger.drafts import Doubt, Draft

Drafts = tuple[Draft, ...]

MOST_UNKNOWN_IN_A_CORRECTION = 1  # words
_REPAYMENTS = ("record_repayment", "claim_repayment")
_OTHER_REQUESTS = ("loan_status", "policy_question", "request_human")


class _Said:
    """The facts that a reply states, and those that it denies: "6000, not 6500"."""

    def __init__(self, note: Note) -> None:
        self.note = note
        self.acts = [act_of(clause, note.scene.borrower is not None) for clause in note.clauses]
        self.clauses = [clause for clause, act in zip(note.clauses, self.acts, strict=True) if not _denies(clause, act)]
        self.denied = [
            token
            for clause, act in zip(note.clauses, self.acts, strict=True)
            if _denies(clause, act)
            for token in clause.tokens
        ]
        self.tags = {tag for clause in note.clauses for tag in clause.tags | clause.joint}

    def all(self, *tags: str) -> list[Token]:
        """Without what a later "sorry" replaced."""
        found: list[Token] = []
        for clause in self.clauses:
            if (tokens := clause.all(*tags)) and clause.joined_by("correction"):
                self.denied += found
                found = []
            found += tokens
        return found

    def last(self, *tags: str) -> Token | None:
        return next(reversed(self.all(*tags)), None)

    @property
    def is_a_note(self) -> bool:
        """It says by itself who paid what, or what to pay to whom."""
        if "sms" in self.tags:
            return False
        whose = self.all("borrower", "stranger") and self.note.scene.borrower is None
        return bool(self.all("sum") and (whose or self.all("target")))


def _denies(clause: Clause, act: Act) -> bool:
    return act is Act.DENIAL or (clause.has("wrong") and not clause.has("correct"))


def answer(note: Note, drafts: Sequence[Draft], index: int, field: str) -> Drafts | None:
    drafts, said = tuple(drafts), _Said(note)
    draft = drafts[index]
    if field == "intent":
        return _replaced(drafts, index, _answer_intent(said, draft))
    if field in ("amount", "currency", "total"):
        said = _with_ids_as_sums(said)
    if field == "total":
        return _answer_total(said, drafts)
    if _is_another_matter(said, drafts, draft):
        return None
    if field in ("amount", "currency") and (shared_out := _answer_for_several(said, drafts, index)):
        return shared_out
    if said.is_a_note and not _restates(said, draft, field):
        return None
    merged = _merged(said, draft, field)
    if merged is None:
        tries = (
            Act.DENIAL in said.acts
            or "hedge" in said.tags
            or ("unknown" in said.tags and len(note.clauses) == 1 and len(note.clauses[0].tokens) <= 3)
        )
        return drafts if tries and not said.all("sum", "borrower") else None
    return _replaced(drafts, index, merged)


def _with_ids_as_sums(said: _Said) -> _Said:
    """Asked how much, a lone number is a sum, although it is somebody's id as well."""
    if said.all("sum") or len(said.all("by_id")) != 1 or said.tags & {"id", "status", *VERBS}:
        return said
    return _Said(preparse(said.note.text, replace(said.note.scene, roster=Roster(()))))


def _replaced(drafts: Drafts, index: int, draft: Draft | None) -> Drafts | None:
    return None if draft is None else (*drafts[:index], draft, *drafts[index + 1 :])


def _is_another_matter(said: _Said, drafts: Drafts, draft: Draft) -> bool:
    for clause, act in zip(said.note.clauses, said.acts, strict=True):
        if act is Act.QUESTION and (clause.has("ask") or clause.has("status")) and not said.all("sum", "target"):
            return True
        if clause.has("status", "human") and not said.all("sum", "target") and not clause.has("wrong"):
            return True
        if act is Act.DENIAL and clause.does(*VERBS) and clause.has("borrower"):
            return True
        fitting = {Act.PROMISE: ("schedule_follow_up",), Act.REVERSE: ("reverse_repayment",)}.get(act)
        if (
            fitting
            and not clause.has("present")
            and draft.type not in fitting
            and not said.tags & {"correction"}
            and len(said.acts) == 1
        ):
            return True
        if act is Act.PAID and draft.type in ("send_payment", "schedule_follow_up") and clause.has("sum"):
            return True
        if act in (Act.SEND, Act.PAY_LOAN) and draft.type in _REPAYMENTS and clause.has("target", "wish"):
            return True
    return False


def _restates(said: _Said, draft: Draft, field: str) -> bool:
    """A whole note is an answer only if it agrees with everything that the draft already holds."""
    sum_, who, target = said.last("sum"), said.last("borrower"), said.last("target")
    assert sum_ is not None
    same_sum = draft.amount is not None and sum_.value.value == draft.amount
    if draft.type == "send_payment":
        return target is not None and (same_sum if field == "target" else _target_of(target) == draft.target)
    if who is None:
        return False
    if field != "borrower":
        return draft.borrower in who.value.ids and (field in ("amount", "currency") or same_sum)
    doubt = draft.doubt_about("borrower")
    offered = doubt is not None and bool(shared(doubt.choices, who.value.ids))
    has_verb = any(act is Act.PAID for act in said.acts)
    return same_sum and (offered or "correction" in said.tags or not has_verb)


def _target_of(token: Token) -> Any:
    return target_fields(token, []).get("target")


def _merged(said: _Said, draft: Draft, field: str) -> Draft | None:
    doubts: list[Doubt] = []
    found = {
        "amount": _sum_said(said, draft, doubts),
        "borrower": _borrower_said(said, draft, doubts, asked=field == "borrower"),
        "date": day_fields(said.last("date"), draft.type == "schedule_follow_up", doubts),
        "target": target_fields(target, doubts)
        if (target := said.last("target")) and draft.type == "send_payment"
        else {},
    }
    asked = "amount" if field in ("currency", "advance") else field
    if field == "currency" and not found["amount"] and (named := said.last("currency")):
        found["amount"] = {"currency": named.tags["currency"].replace("local", said.note.scene.country.currency)}
    if not found.get(asked) and not any(doubt.field == asked for doubt in doubts):
        return _picked(said, draft, field)
    fields = {name: value for part in found.values() for name, value in part.items()}
    if draft.type in _REPAYMENTS and (reference := said.last("reference")):
        fields["reference"] = reference.value
    merged = draft.settled(**fields | {doubt.field: None for doubt in doubts})
    merged = merged.settled(doubts=(*merged.doubts, *doubts))
    who = said.last("borrower")
    if "hedge" in said.tags and asked == "amount":
        merged = merged.flagged("hedged")
    changed = [
        name
        for name in ("borrower", "amount", "target")
        if name != asked and getattr(draft, name) not in (None, getattr(merged, name))
    ]
    if changed or (who and who.value.near) or (asked == "amount" and len(said.all("sum")) > 1 and not merged.advance):
        merged = merged.flagged("unsure")
    return merged


def _picked(said: _Said, draft: Draft, field: str) -> Draft | None:
    """As in "the second one", or "the link is right"."""
    doubt = draft.doubt_about(field)
    if doubt is None or not doubt.choices:
        return None
    if doubt.kind == "disagree" and field == "amount" and said.all("prompt", "sms_word"):
        return draft.settled(amount=Decimal(doubt.choices[-1]))
    if doubt.kind == "disagree" and field == "amount" and any(token.has("prompt") for token in said.denied):
        return draft.settled(amount=Decimal(doubt.choices[0]))
    ordinal = said.last("ordinal")
    place = int(ordinal.tags["ordinal"]) if ordinal else 0
    return draft.settled(**{field: doubt.choices[place - 1]}) if 0 < place <= len(doubt.choices) else None


def _sum_said(said: _Said, draft: Draft, doubts: list[Doubt]) -> dict[str, Any]:
    sums = said.all("sum")
    if not sums:
        return {}
    later = [
        token
        for clause in said.clauses
        if is_for_later(clause)
        for token in clause.all("sum")
        if draft.type in _REPAYMENTS
    ]
    home = said.note.scene.country.currency
    whole = [token for token in sums if token not in later]
    whole = [token for token in whole if token.value.currency in (None, home)] or whole
    totals = [token for clause in said.clauses if clause.has("total") for token in clause.all("sum")]
    fields: dict[str, Any] = {"advance": later[-1].value.value} if later else {}
    if not whole:
        return fields
    if (
        later
        and not totals
        and (parts := read(preparse("paid " + said.note.text, said.note.scene)).drafts)
        and parts[0].advance
    ):
        return {"amount": parts[0].amount, "advance": parts[0].advance}
    token = (totals or whole)[-1]
    if token.value.value is None:
        kind: Any = "ambiguous" if token.has("either") else "invalid"
        doubts.append(Doubt(field="amount", kind=kind, said=token.text, choices=token.choices))
    return fields | {"amount": token.value.value, "currency": token.value.currency or home}


def _borrower_said(said: _Said, draft: Draft, doubts: list[Doubt], asked: bool) -> dict[str, Any]:
    scene = said.note.scene
    named = said.all("borrower")
    if draft.type == "send_payment" or scene.borrower is not None:
        return {}
    if not named and asked:
        named = _ids_in(said)
    if not named:
        return {}
    who = next((token for token in named if token.has("beneficiary")), named[-1])
    ids = who.value.ids
    for other in named:
        ids = shared(ids, other.value.ids) or ids
    doubt = draft.doubt_about("borrower")
    if doubt and len(ids) > 1:
        earlier = [span.value for span in preparse(doubt.said, scene).of("borrower")]
        ids = shared(ids, doubt.choices + (earlier[0] if earlier else ())) or ids
    narrowed = Token(
        who.start,
        who.end,
        who.text,
        value=Who(ids, (who.value.disagree and len(ids) > 1) or (ids == who.value.ids and who.value.disagree)),
    )
    return borrower_fields(narrowed, scene, doubts)


def _ids_in(said: _Said) -> list[Token]:
    """Asked whose it is, a bare number is an id, however much it looks like a sum."""
    roster = said.note.scene.roster
    bare = [token for token in said.all("bare") if roster.has_ids_like(token.key)]
    if any(act is Act.PAID for act in said.acts):
        return []
    return [
        Token(token.start, token.end, token.text, value=Who((token.key,) if token.key in roster else ()))
        for token in bare
    ]


def _answer_for_several(said: _Said, drafts: Drafts, index: int) -> Drafts | None:
    """As in "Esther 3,150 Halima 2,450" or "2,800 each", for a sum that they paid between them."""
    open_ = [at for at, draft in enumerate(drafts) if draft.amount is None and draft.type == drafts[index].type]
    sums = said.all("sum")
    if len(open_) < 2 or not sums:
        return None
    if not said.all("borrower"):
        values = [token.value.value for token in sums] * (len(open_) if "each" in said.tags else 1)
        given = dict(zip(open_, values, strict=True)) if len(values) == len(open_) else {}
    else:
        stated = {draft.borrower: draft.amount for draft in read(said.note).drafts if draft.amount}
        given = {at: stated.pop(drafts[at].borrower) for at in open_ if drafts[at].borrower in stated}
        given = {} if stated else given
    return (
        tuple(draft.settled(amount=given[at]) if at in given else draft for at, draft in enumerate(drafts))
        if given
        else None
    )


def _answer_intent(said: _Said, draft: Draft) -> Draft | None:
    scene, sum_ = said.note.scene, said.last("sum")
    who = said.last("borrower")
    if (
        draft.borrower is None
        and who is None
        and scene.borrower is None
        and sum_
        and sum_.key in scene.roster
        and len(said.note.spans) == 1
    ):
        return _as(draft, "record_repayment").settled(borrower=sum_.key)
    if sum_ and sum_.value.value != draft.amount:
        return None
    if who and draft.borrower and draft.borrower not in who.value.ids:
        return None
    kind = _type_meant(said, draft)
    if kind is None:
        return draft if verdict(said.note.text) == "yes" else None
    doubts: list[Doubt] = []
    fields = (
        day_fields(said.last("date"), kind == "schedule_follow_up", doubts)
        if kind not in ("pay_loan", "send_payment")
        else {}
    )
    if kind == "send_payment":
        fields |= target_fields(target, doubts) if (target := said.last("target")) else {}
    else:
        fields |= borrower_fields(who, scene, doubts)
    if kind in _REPAYMENTS and (reference := said.last("reference")):
        fields["reference"] = reference.value
    settled = _as(draft, kind).settled(**fields)
    return settled.settled(doubts=(*settled.doubts, *doubts))


def _as(draft: Draft, kind: str) -> Draft:
    unused = ("borrower", "date", "reference") if kind == "send_payment" else ("target", "method", "link")
    doubts = tuple(doubt for doubt in draft.doubts if doubt.field not in ("intent", *unused))
    return draft.settled(type=kind, **dict.fromkeys(unused)).settled(doubts=doubts)


def _type_meant(said: _Said, draft: Draft) -> str | None:
    from_borrower = said.note.scene.borrower is not None
    repayment = _REPAYMENTS[from_borrower]
    types = {
        Act.PAID: repayment, Act.PROMISE: "schedule_follow_up", Act.REVERSE: "reverse_repayment",
        Act.PAY_LOAN: "send_payment" if draft.target and "loan" not in said.tags else "pay_loan",
        Act.SEND: "send_payment" if draft.target or not from_borrower or "target" in said.tags else "pay_loan",
    }  # fmt: skip
    if meant := next((types[act] for act in said.acts if act in types), None):
        return meant
    if said.tags & {"status", "policy", "human", "ask"}:
        return None
    if (
        Act.BOOK in said.acts
        or said.all("reference")
        or (not from_borrower and said.all("borrower", "payment", "instalment"))
    ):
        return repayment
    doubt = draft.doubt_about("intent")
    if doubt and verdict(said.note.text) == "yes" and len(doubt.choices) == 1:
        return doubt.choices[0]
    return "pay_loan" if from_borrower and said.tags & {"now", "prompt"} else None


def _answer_total(said: _Said, drafts: Drafts) -> Drafts | None:
    """The lines were right after all, or one of them is mended."""
    stated = next((doubt.said for draft in drafts if (doubt := draft.doubt_about("total"))), "0")
    sum_ = said.last("sum")
    if said.all("borrower"):
        mended = correct(said.note, drafts, plainly=True)
        if mended is None:
            extra = read(said.note).drafts
            mended = (*drafts, *extra) if extra and _sum_of((*drafts, *extra)) == Decimal(stated) else None
        return mended and _with_total(mended, Decimal(stated))
    if sum_ and sum_.value.value:
        return _with_total(drafts, sum_.value.value)
    if verdict(said.note.text) == "yes" or ("total" in said.tags and "wrong" in said.tags) or "correct" in said.tags:
        return _with_total(drafts, _sum_of(drafts))
    return None


def _sum_of(drafts: Drafts) -> Decimal:
    return sum((draft.amount or Decimal(0) for draft in drafts if draft.type in _REPAYMENTS), Decimal(0))


def _with_total(drafts: Drafts, total: Decimal) -> Drafts:
    clear = [draft.settled(doubts=tuple(doubt for doubt in draft.doubts if doubt.field != "total")) for draft in drafts]
    if _sum_of(drafts) != total:
        clear[0] = clear[0].settled(doubts=(*clear[0].doubts, Doubt(field="total", kind="total", said=str(total))))
    return tuple(clear)


def correct(note: Note, drafts: Sequence[Draft], *, plainly: bool = False) -> Drafts | None:
    """`plainly` says that a correction is expected, so that it needs no "sorry" or "make it"."""
    drafts, said = tuple(drafts), _Said(note)
    if not said.all("sum", "date", "borrower", "target", "reference") or "sms" in said.tags:
        return None
    if any(act not in (Act.FRAGMENT, Act.DENIAL, Act.PAID, Act.BOOK, Act.SEND, Act.PAY_LOAN) for act in said.acts):
        return None
    if said.tags & {"status", "policy", "also"} or len(said.all("unknown")) > MOST_UNKNOWN_IN_A_CORRECTION:
        return None
    denied = [token for token in said.denied if token.has("sum", "borrower", "date", "target")]
    denied += [token for clause in note.clauses for token in clause.all("denied")]
    marked = bool(said.tags & {"correction", "instead", "it_was"} or denied) or (
        bool(said.denied) and not said.is_a_note
    )
    index = _line_meant(said, drafts, denied)
    if index is None or not (marked or plainly):
        return None
    draft = drafts[index]
    if said.is_a_note and not denied and not _shares_a_fact(said, draft):
        return None
    field = next(
        name
        for name, tag in (
            ("amount", "sum"),
            ("target", "target"),
            ("date", "date"),
            ("borrower", "borrower"),
            ("reference", "reference"),
        )
        if said.all(tag)
    )
    if field == "reference":
        return _replaced(drafts, index, draft.settled(reference=said.all("reference")[-1].value))
    merged = _merged(said, draft, field)
    return _replaced(drafts, index, merged if merged != draft else None)


def _shares_a_fact(said: _Said, draft: Draft) -> bool:
    same_borrower = any(draft.borrower in who.value.ids for who in said.all("borrower"))
    same_target = any(_target_of(target) == draft.target for target in said.all("target"))
    return same_borrower or same_target


def _line_meant(said: _Said, drafts: Drafts, denied: list[Token]) -> int | None:
    lines = [at for at, draft in enumerate(drafts) if draft.type not in _OTHER_REQUESTS]
    if len(lines) > 1:
        lines = [at for at in lines if drafts[at].type != "schedule_follow_up"] or lines
    for token in denied:
        if isinstance(token.value, Who):
            lines = [at for at in lines if drafts[at].borrower in token.value.ids]
        elif (value := getattr(token.value, "value", None)) is not None:
            lines = [at for at in lines if value in (drafts[at].amount, drafts[at].advance)]
    if len(lines) > 1:
        lines = [at for at in lines if _shares_a_fact(said, drafts[at])]
    return lines[0] if len(lines) == 1 else None
