"""Turning what the model pointed at into drafts. A value counts only if it is a span of the right kind."""

from collections.abc import Iterator
from typing import Any

from graphs.findings import Misread
from graphs.model.schema import ExtractedAction, Extraction
from graphs.reading import preparse
from graphs.reading.entities import qr
from graphs.reading.note import Note, Span, SpanKind
from ledger.drafts import Doubt, Draft

_TYPES = {
    "promise": "schedule_follow_up",
    "send_money": "send_payment",
    "pay_my_loan": "pay_loan",
    "undo": "reverse_repayment",
    "balance": "loan_status",
    "policy": "policy_question",
    "human": "request_human",
}
_FIELDS = {
    "repayment": ("borrower", "amount", "advance", "date", "reference"),
    "promise": ("borrower", "amount", "date"),
    "send_money": ("amount", "payee"),
    "pay_my_loan": ("amount",),
    "undo": ("borrower", "amount"),
    "balance": ("borrower",),
    "policy": ("borrower",),
    "human": (),
}
_KINDS: dict[str, tuple[SpanKind, ...]] = {
    "borrower": ("borrower",),
    "amount": ("sum",),
    "advance": ("sum",),
    "date": ("date",),
    "payee": ("phone", "address"),
    "reference": ("reference",),
}
_NEEDED = {"repayment": ("borrower", "amount"), "send_money": ("amount", "payee"), "undo": ("borrower", "amount")}


def ground(extraction: Extraction, note: Note) -> tuple[list[Draft], list[Misread]]:
    drafts, faults = [], []
    for extracted in dict.fromkeys(extraction.actions):
        if extracted.intent == "none":
            continue
        draft = Draft(type=_type_of(extracted, note), quote=note.text)
        for found in _resolve(extracted, note):
            if isinstance(found, Misread):
                faults.append(found)
            else:
                draft = _with_span(draft, *found, note)
        drafts.append(draft)
    return drafts, faults


def _type_of(extracted: ExtractedAction, note: Note) -> str:
    if extracted.intent == "repayment":
        return "claim_repayment" if note.scene.borrower else "record_repayment"
    return _TYPES[extracted.intent]


def _resolve(extracted: ExtractedAction, note: Note) -> Iterator[tuple[str, Span] | Misread]:
    if extracted.intent == ("undo" if note.scene.borrower else "pay_my_loan"):
        yield Misread("intent", f"this sender cannot mean {extracted.intent}")
        return
    for field in _FIELDS[extracted.intent]:
        quote: str | None = getattr(extracted, field)
        spans = [span for kind in _KINDS[field] for span in note.of(kind)]
        options = ", ".join(f'"{span.text}"' for span in spans)
        if field == "borrower" and note.scene.borrower and not _matching(quote or "", spans, note):
            continue  # a borrower speaks of their own loan
        if not quote:
            if spans and field in _NEEDED.get(extracted.intent, ()):
                yield Misread(field, f"it is null, but the message has {options}")
        elif span := _matching(quote, spans, note):
            yield field, span
        else:
            yield Misread(
                field, f'"{quote}" is not the {field} in the message. Use {options + " or " if spans else ""}null'
            )


def _matching(quote: str, spans: list[Span], note: Note) -> Span | None:
    """By its words, or by its value, since a model writes 5000 for "5k"."""
    words = quote.casefold().strip()
    values = [span.value for span in preparse(quote[:200], note.scene).spans if span.value]
    for span in spans:
        if words in (span.text.casefold(), str(span.value).casefold()) or (
            len(values) == 1 and span.value == values[0]
        ):
            return span
    return None


def _with_span(draft: Draft, field: str, span: Span, note: Note) -> Draft:
    name = {"payee": "target"}.get(field, field)
    if field == "borrower" and len(span.value or ()) != 1:
        return _doubted(draft, name, "ambiguous" if span.value else "unknown", span, span.value or ())
    if span.value is None:
        return _doubted(draft, "amount" if field == "advance" else name, "invalid", span)
    if field == "payee":
        draft = draft.settled(method="mobile" if span.kind == "phone" else "qr_code", target=span.value)
        return _with_link(draft, note)
    return draft.settled(**{name: span.value[0] if field == "borrower" else span.value})


def _with_link(draft: Draft, note: Note) -> Draft:
    code = qr.find(note.text)
    if code is None or code.target != draft.target:
        return draft
    if code.amount is not None and draft.amount not in (None, code.amount):
        doubt = Doubt(field="amount", kind="disagree", choices=(str(draft.amount), str(code.amount)))
        return draft.settled(link=code.payload, amount=None, doubts=(*draft.doubts, doubt))
    return draft.settled(link=code.payload, amount=draft.amount or code.amount)


def _doubted(draft: Draft, field: str, kind: Any, span: Span, choices: tuple[str, ...] = ()) -> Draft:
    return draft.settled(doubts=(*draft.doubts, Doubt(field=field, kind=kind, said=span.text, choices=choices)))
