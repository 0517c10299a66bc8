"""Weighing the model's reading against the one made without it. The model may never make a turn worse."""

from collections.abc import Collection, Sequence

from graphs.catalogue.action import Catalogue
from graphs.findings import Misread
from graphs.reading.note import Note, Reading
from graphs.reading.router import NONE
from ledger.drafts import UNCLEAR, Doubt, Draft

_ASKED_AS = {"borrower": "borrower", "amount": "amount", "advance": "amount", "target": "target", "date": "date"}
_EASILY_MISSED = ("date", "reference", "advance")


def weigh(
    note: Note,
    rules: Reading,
    drafts: Sequence[Draft],
    faults: Sequence[Misread],
    actions: Catalogue,
    likely: Collection[str] = (),
) -> tuple[Draft, ...]:
    """The model's reading can add a card or a question, and never removes one.

    Where the rules are plain, it takes the router's support: `likely` holds the actions that it thinks likely.
    """
    moves_money = any(actions[draft.type].moves_money for draft in drafts)
    is_supported = not faults and {draft.type for draft in drafts} <= set(likely) and (drafts or NONE in likely)
    may_be_overruled = is_supported and len(note.clauses) > 1  # "the first try failed, but the second went"
    if rules.sure and not rules.drafts and (moves_money or rules.remark != "other") and not may_be_overruled:
        return ()
    if is_supported and not drafts and (doubted := as_a_question(rules.drafts)):
        return doubted
    if faults:
        return _with_a_card(rules.drafts) or _with_a_question(note, drafts, faults)
    if rules.sure and any(actions[draft.type].moves_money for draft in rules.drafts):
        agree = sorted(map(_comparable, drafts)) == sorted(map(_comparable, rules.drafts))
        return rules.drafts if agree else _with_a_card(rules.drafts)
    moves_less = _with_sums(drafts, actions) < _with_sums(rules.drafts, actions)
    if not drafts or (moves_less and (moves_money or not is_supported)):
        return rules.drafts
    guessed = (_with_what_the_rules_saw(draft, rules, note).flagged("model_only") for draft in drafts)
    # An answer costs nothing, so one that the model passed over is given all the same.
    passed_over = (draft for draft in rules.drafts if all(draft.type != other.type for other in drafts))
    return *guessed, *(draft for draft in passed_over if actions[draft.type].is_harmless and not moves_money)


def _with_a_card(drafts: Sequence[Draft]) -> tuple[Draft, ...]:
    return tuple(draft if draft.flags else draft.flagged("unsure") for draft in drafts)


def _with_sums(drafts: Sequence[Draft], actions: Catalogue) -> tuple[int, int]:
    """How many sums would move, and how many are used at all."""
    used = [draft for draft in drafts if draft.amount and draft.type != UNCLEAR]
    return sum(actions[draft.type].moves_money for draft in used), len(used)


def _comparable(draft: Draft) -> str:
    return repr((draft.type, draft.amount and draft.amount.normalize(), draft.target))


def _with_what_the_rules_saw(draft: Draft, rules: Reading, note: Note) -> Draft:
    """The model has no field for a currency, a hedge or a contradiction, and its null is no proof of an absence."""
    for seen in rules.drafts:
        if seen.amount == draft.amount:
            flags = tuple(flag for flag in seen.flags if flag.kind not in ("not_understood", "routed"))
            draft = draft.settled(currency=seen.currency, flags=flags, doubts=draft.doubts)
        if draft.advance and draft.advance == seen.amount and not seen.advance:  # it pointed at one sum twice
            draft = draft.settled(advance=None)
        if seen.amount == draft.amount and (whose := draft.doubt_about("borrower")) and seen.borrower in whose.choices:
            draft = draft.settled(borrower=seen.borrower)  # it pointed at the name that namesakes share
        if (seen.type, seen.amount) == (draft.type, draft.amount) and seen.borrower in (None, draft.borrower):
            unsaid = [
                field for field in _EASILY_MISSED if getattr(draft, field) is None and not draft.doubt_about(field)
            ]
            doubts = (*draft.doubts, *(doubt for doubt in seen.doubts if doubt.field in unsaid))
            draft = draft.settled(**{field: getattr(seen, field) for field in unsaid}, doubts=doubts)
        for doubt in (one for one in seen.doubts if not _is_for_lack_of_words(one, seen, note)):
            if doubt.kind in ("ambiguous", "disagree") and str(getattr(draft, doubt.field, "")) in doubt.choices:
                draft = draft.settled(**{doubt.field: None}, doubts=(*draft.doubts, doubt))
    return draft


def _is_for_lack_of_words(doubt: Doubt, seen: Draft, note: Note) -> bool:
    """Two sums or days compete only because the words between them were not understood, as a model may do."""
    is_unread = any(flag.kind == "not_understood" for flag in seen.flags)
    is_left_open = any(token.has("or", "hedge") for token in note.tokens)
    return doubt.field in ("amount", "date") and doubt.kind == "ambiguous" and is_unread and not is_left_open


def as_a_question(drafts: Sequence[Draft]) -> tuple[Draft, ...]:
    """For a payment with words that were not understood, in which a second reader sees no payment."""
    match drafts:
        case [draft] if draft.type in ("record_repayment", "claim_repayment", "pay_loan") and draft.amount:
            for flag in (one for one in draft.flags if one.kind == "not_understood"):
                doubt = Doubt(field="intent", kind="unknown", said=flag.said, choices=(draft.type,))
                return (draft.settled(type=UNCLEAR, doubts=(*draft.doubts, doubt)),)
    return ()


def _with_a_question(note: Note, drafts: Sequence[Draft], faults: Sequence[Misread]) -> tuple[Draft, ...]:
    """The tries are spent. Keep what was understood, and ask about the field that the model kept getting wrong."""
    field = next((_ASKED_AS[fault.field] for fault in faults if fault.field in _ASKED_AS), None)
    if field is None or not (drafts and note.sums):
        return ()
    first, *rest = (draft.flagged("model_only") for draft in drafts)
    if first.doubts:
        return (first, *rest)
    candidates = note.sums if field == "amount" else filter(None, [getattr(first, field)])
    doubt = Doubt(field=field, kind="misread", choices=tuple(dict.fromkeys(map(str, candidates))))
    return (first.settled(**{field: None}, doubts=(doubt,)), *rest)
