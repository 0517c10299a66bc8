"""A change of mind about an open card or question: "make it 4500", "no, yesterday", "Moraa 6000 not 6500"."""

from collections.abc import Sequence

from graphs.reading.entities.borrowers import Who
from graphs.reading.entities.numerals import Amount
from graphs.reading.note import Note
from graphs.reading.notes.speech_acts import Act
from graphs.reading.replies.reply import Drafts, Reply, replaced
from ledger.drafts import Draft

MOST_UNKNOWN_WORDS = 1
_FIELDS = {"sum": "amount", "target": "target", "date": "date", "borrower": "borrower", "reference": "reference"}
_CORRECTING_ACTS = {Act.FRAGMENT, Act.DENIAL, Act.PAID, Act.BOOK, Act.SEND, Act.PAY_LOAN}
_ASKS = ("loan_status", "policy_question", "request_human")


def is_a_second_thought(note: Note) -> bool:
    reply = Reply(note)
    is_a_part = any(token.has("out_of") for token in note.tokens)
    return reply.has("correction", "it_was", "wrong") or bool(reply.denied and not is_a_part)


def runs_on(note: Note) -> bool:
    """As in "and Grace 1650" or "Mary the same"."""
    return any(clause.joined_by("and") or clause.has("also") for clause in note.clauses[:1])


def is_pasted(note: Note) -> bool:
    return any(clause.has("sms") for clause in note.clauses)


def has_a_verb(note: Note) -> bool:
    return any(clause.verb for clause in note.clauses)


def corrects_itself(note: Note) -> bool:
    """As in "paid 3000, no sorry, 3500", which has no need of an earlier entry."""
    with_sums = [at for at, clause in enumerate(note.clauses) if clause.has("sum")]
    between = note.clauses[with_sums[0] + 1 : with_sums[-1] + 1] if with_sums else ()
    return any(clause.joined_by("correction") for clause in between)


def correct(note: Note, drafts: Sequence[Draft]) -> Drafts | None:
    """None unless the note plainly corrects one of the drafts."""
    reply = Reply(note)
    denies_a_fact = any(token.has("denied", *_FIELDS) for token in reply.denied)
    owns_up = bool(reply.denied) and not reply.is_a_note  # "wrong number, it's 0700…"
    return mended(reply, tuple(drafts)) if reply.has("correction", "it_was") or denies_a_fact or owns_up else None


def mended(reply: Reply, drafts: Drafts) -> Drafts | None:
    """The drafts with the one that the reply speaks of put right."""
    another_matter = reply.has("sms", "status", "policy", "also") or not reply.acts <= _CORRECTING_ACTS
    if another_matter or len(reply.all("unknown")) > MOST_UNKNOWN_WORDS:
        return None
    index = _line_meant(reply, drafts)
    field = next((field for tag, field in _FIELDS.items() if reply.all(tag)), None)
    if index is None or field is None:
        return None
    draft = drafts[index]
    denies_a_fact = any(isinstance(token.value, Who | Amount) for token in reply.denied)
    if not reply.names(draft) and not denies_a_fact and _is_about_another(reply, draft):
        return None
    merged = reply.merged(draft, field)
    unchanged = merged is None or (merged.public() == draft.public() and merged.doubts == draft.doubts)
    return None if unchanged else replaced(drafts, index, merged)


def _is_about_another(reply: Reply, draft: Draft) -> bool:
    """As in "sorry, Peter paid 300", which may as well be the next note of a burst."""
    if draft.type == "send_payment":
        return reply.is_a_note or Act.PAID in reply.acts
    return reply.is_a_note or (Act.SEND in reply.acts and not reply.from_borrower)


def _line_meant(reply: Reply, drafts: Drafts) -> int | None:
    lines = [at for at, draft in enumerate(drafts) if draft.type not in _ASKS]
    lines = [at for at in lines if drafts[at].type not in ("schedule_follow_up", "reverse_repayment")] or lines
    for token in reply.denied:
        if isinstance(token.value, Who):
            lines = [at for at in lines if drafts[at].borrower in token.value.ids]
        elif isinstance(token.value, Amount):
            lines = [at for at in lines if token.value.value in (drafts[at].amount, drafts[at].advance)]
    if len(lines) > 1:
        lines = [at for at in lines if reply.names(drafts[at])]
    return lines[0] if len(lines) == 1 else None
