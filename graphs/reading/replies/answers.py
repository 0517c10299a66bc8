"""The answer to a question of the bot's. Officers send notes in bursts, so the next message is often no answer."""

from collections.abc import Sequence
from decimal import Decimal

from graphs.reading.entities.borrowers import VERBS
from graphs.reading.entities.names import shared
from graphs.reading.note import Note
from graphs.reading.notes.clauses import Clause
from graphs.reading.notes.drafting import read_by_grammar
from graphs.reading.notes.fields import REPAYMENTS, Fields
from graphs.reading.notes.speech_acts import Act
from graphs.reading.replies.corrections import mended
from graphs.reading.replies.reply import Drafts, Reply, replaced
from graphs.reading.replies.yes_no import verdict
from ledger.drafts import Doubt, Draft

LONGEST_FAILED_ANSWER = 3  # tokens; a message this short that means nothing else is an attempt to answer


def answer(note: Note, drafts: Sequence[Draft], index: int, field: str) -> Drafts | None:
    """The drafts with the answer merged, as they were if the answer is no good, or None if it is no answer."""
    drafts, reply = tuple(drafts), Reply(note)
    draft = drafts[index]
    if field == "intent":
        return replaced(drafts, index, _with_intent(reply, draft))
    if field == "total":
        return _with_total_checked(reply.with_id_as_sum(), drafts)
    if field == "borrower":
        reply = reply.with_sum_as_id()
    elif field in ("amount", "advance", "currency"):
        reply = reply.with_id_as_sum()
    if any(_is_another_matter(reply, clause, act, draft) for clause, act in reply.told):
        return None
    if field in ("amount", "currency") and (shared_out := _for_several(reply, drafts, draft)):
        return shared_out
    if _is_another_note(reply, draft, field) or (field != "currency" and _says_more_than_the_draft(note, draft)):
        return None
    if merged := reply.merged(draft, field) or _picked(reply, draft, field):
        return replaced(drafts, index, merged)
    return drafts if _is_a_failed_answer(reply) else None


def _is_another_matter(reply: Reply, clause: Clause, act: Act, draft: Draft) -> bool:
    only_a_name = clause.has("borrower") and len(clause.tokens) == 2 and clause.has("yes_or_no")  # "are Savitri"
    if not reply.all("sum", "target") and clause.has("ask", "status", "human") and not clause.has("wrong"):
        return not only_a_name
    if act is Act.DENIAL:
        return (clause.does(*VERBS) or clause.has("nothing")) and clause.has("borrower") and len(reply.told) == 1
    if act is Act.PROMISE:
        return (
            draft.type not in ("schedule_follow_up", "pay_loan")
            and clause.has("future", "remind")
            and len(reply.told) == 1
        )
    if act is Act.REVERSE:
        return draft.type != "reverse_repayment" and clause.has("sum", "borrower") and len(reply.told) == 1
    if act is Act.PAID:
        return draft.type in ("send_payment", "schedule_follow_up") and clause.has("sum")
    if act is Act.ASIDE:
        gives_the_figure = clause.does("owe") and any(doubt.kind in ("balance", "instalment") for doubt in draft.doubts)
        return not gives_the_figure and clause.does("trade", "owe") and clause.has("sum") and len(reply.all("sum")) == 1
    return act in (Act.SEND, Act.PAY_LOAN) and draft.type in REPAYMENTS and clause.has("target", "wish")


def _is_another_note(reply: Reply, draft: Draft, field: str) -> bool:
    """A message that could stand alone is an answer only if it agrees with all that the draft holds."""
    sum_, who = reply.last("sum"), None if reply.from_borrower else reply.last("borrower", "stranger", "payer")
    if (
        who
        and who.has("stranger")
        and not any(clause.has("stranger") and clause.has("sum") for clause in reply.clauses)
    ):
        who = None
    other_sum = sum_ is not None and draft.amount is not None and sum_.value.value != draft.amount
    if field == "target":
        return other_sum and reply.is_a_note and not reply.has("correction")
    if field != "borrower":
        about_another = (who is not None or (reply.is_a_note and draft.type == "send_payment")) and not reply.names(
            draft
        )
        not_known_yet = draft.type != "send_payment" and draft.borrower is None and not reply.is_a_note
        return (about_another and not not_known_yet) or (field == "date" and other_sum and reply.is_a_note)
    doubt = draft.doubt_about("borrower")
    offered = who is not None and doubt is not None and bool(shared(doubt.choices, who.value.ids))
    refers_back = reply.has("correction", "it_was", "that", "beneficiary", "they") or bool(reply.denied)
    stands_alone = sum_ is not None or any(act is Act.PAID and clause.has("borrower") for clause, act in reply.told)
    stands_alone |= bool(who and doubt and doubt.choices and reply.misfits)  # "8832 is sick"
    return other_sum or (stands_alone and not offered and not refers_back)


def _says_more_than_the_draft(note: Note, draft: Draft) -> bool:
    """A list, or a whole note of another sum, is never an answer: the rest of it would be lost."""
    notes = [one for one in read_by_grammar(note).drafts if one.amount and one.type in REPAYMENTS and one.borrower]
    is_about_money = draft.type in (*REPAYMENTS, "reverse_repayment")
    return len(notes) > 1 or any(not is_about_money or draft.amount not in (None, one.amount) for one in notes)


def _is_a_failed_answer(reply: Reply) -> bool:
    if reply.all("sum", "borrower"):
        return False
    short = sum(len(clause.tokens) for clause in reply.note.clauses) <= LONGEST_FAILED_ANSWER
    return Act.DENIAL in reply.acts or reply.has("hedge") or (short and reply.has("unknown", "count", "instalment"))


def _picked(reply: Reply, draft: Draft, field: str) -> Draft | None:
    """As in "the second one", "paybill" or "the link is right"."""
    doubt = draft.doubt_about(field)
    if doubt is None or not doubt.choices:
        return None
    named = [choice for choice in doubt.choices if reply.all(choice)]
    if field == "amount" and doubt.kind == "disagree" and reply.has("prompt"):
        named = [doubt.choices[-1] if reply.all("prompt") else doubt.choices[0]]
    elif place := reply.last("ordinal") or reply.last("count"):
        number = place.tags.get("ordinal") or place.text.rstrip("stndrh")
        named = [choice for at, choice in enumerate(doubt.choices, 1) if str(at) == number]
    return draft.settled(**{field: named[0]}) if len(named) == 1 else None


def _for_several(reply: Reply, drafts: Drafts, asked: Draft) -> Drafts | None:
    """As in "Esther 3,150 Halima 2,450" or "2,800 each", for a sum that they paid between them."""
    lines = [at for at, draft in enumerate(drafts) if draft.amount is None and draft.type == asked.type]
    if len(lines) < 2:
        return None
    if reply.all("borrower"):
        stated = {
            draft.borrower: draft.amount for draft in read_by_grammar(reply.note).drafts if draft.type == asked.type
        }
        given = {at: stated.pop(drafts[at].borrower) for at in lines if drafts[at].borrower in stated}
        given = {} if stated else given
    else:
        values = [token.value.value for token in reply.all("sum")] * (len(lines) if reply.has("each") else 1)
        given = dict(zip(lines, values, strict=True)) if len(values) == len(lines) else {}
    settled = tuple(draft.settled(amount=given[at]) if given.get(at) else draft for at, draft in enumerate(drafts))
    return settled if settled != drafts else None


def _with_intent(reply: Reply, draft: Draft) -> Draft | None:
    if not reply.from_borrower and draft.borrower is None and draft.target is None:
        reply = (
            reply.with_sum_as_id() if any(token.key in reply.note.scene.roster for token in reply.all("sum")) else reply
        )
    sum_, who = reply.last("sum"), reply.last("borrower")
    if sum_ and len(reply.note.tokens) == 1 and draft.borrower and sum_.value.value not in (None, draft.amount):
        mended_sum = draft.settled(type=REPAYMENTS[reply.from_borrower], amount=sum_.value.value, doubts=())
        return mended_sum.flagged("unsure")  # the sum was the trouble: "paid 500 less than usual"
    if (sum_ and sum_.value.value != draft.amount) or (who and draft.borrower and not reply.names(draft)):
        return None
    kind = _type_meant(reply, draft)
    if kind is None:
        return draft if verdict(reply.note.text) == "yes" else None
    fields = Fields(reply.note.scene)
    if kind == "send_payment":
        fields.values |= dict.fromkeys(("borrower", "date", "reference"))
        fields.target(reply.last("target"))
    else:
        fields.values |= dict.fromkeys(("target", "method", "link"))
        fields.borrower(who)
        fields.day(reply.last("date"), ahead=kind == "schedule_follow_up")
        fields.reference(reply.last("reference"))
    doubts = tuple(doubt for doubt in draft.doubts if doubt.field != "intent")
    return fields.put_into(draft.settled(type=kind, doubts=doubts))


def _type_meant(reply: Reply, draft: Draft) -> str | None:
    repayment = REPAYMENTS[reply.from_borrower]
    to_another = not reply.from_borrower or (bool(draft.target or reply.all("target")) and not reply.has("loan"))
    types = {Act.PAID: repayment, Act.PROMISE: "schedule_follow_up", Act.REVERSE: "reverse_repayment"}
    types |= dict.fromkeys((Act.SEND, Act.PAY_LOAN), "send_payment" if to_another else "pay_loan")
    if meant := next((types[act] for _, act in reply.told if act in types and not reply.has("status")), None):
        return meant
    if reply.has("status", "policy", "human", "ask"):
        return None
    whose = not reply.from_borrower and reply.all("borrower", "payment", "instalment")
    if whose or Act.BOOK in reply.acts or reply.all("reference") or reply.has("already"):
        return repayment
    doubt = draft.doubt_about("intent")
    if doubt and len(doubt.choices) == 1 and verdict(reply.note.text) == "yes":
        return doubt.choices[0]
    return "pay_loan" if reply.from_borrower and reply.has("now", "prompt") else None


def _with_total_checked(reply: Reply, drafts: Drafts) -> Drafts | None:
    """A line is mended or added, the total is given again, or the lines are said to be right."""
    stated = Decimal(next((doubt.said for draft in drafts if (doubt := draft.doubt_about("total"))), 0))
    if reply.all("borrower"):
        longer = (*drafts, *read_by_grammar(reply.note).drafts)
        lines = longer if _sum_of(longer) == stated else mended(reply, drafts)
        return _against(stated, lines) if lines else None
    if (sum_ := reply.last("sum")) and sum_.value.value:
        return None if reply.is_a_note else _against(sum_.value.value, drafts)
    lines_stand = (
        verdict(reply.note.text) == "yes" or reply.has("correct") or (reply.has("total") and reply.has("wrong"))
    )
    return _against(_sum_of(drafts), drafts) if lines_stand else None


def _sum_of(drafts: Drafts) -> Decimal:
    return sum((draft.amount for draft in drafts if draft.amount and draft.type in REPAYMENTS), Decimal(0))


def _against(total: Decimal, drafts: Drafts) -> Drafts:
    lines = [draft.settled(doubts=tuple(doubt for doubt in draft.doubts if doubt.field != "total")) for draft in drafts]
    if _sum_of(drafts) != total:
        lines[0] = lines[0].settled(doubts=(*lines[0].doubts, Doubt(field="total", kind="total", said=str(total))))
    return tuple(lines)
