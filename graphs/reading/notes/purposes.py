"""Money that changed hands, but perhaps not for the loan."""

from graphs.reading.entities.borrowers import VERBS
from graphs.reading.note import Note
from graphs.reading.notes.partial_drafts import PartialDraft
from graphs.reading.notes.speech_acts import Act

NEARBY_CLAUSES = 20  # how much of a message is searched for signs of what it is about
_TROUBLES = ("not", "wrong", "ask", "duty", "rest", "trade", "complaint")
_TIES = ("loan", "instalment", "reference", "prompt", "sms", "lender_name")


def is_other_business(entry: PartialDraft, note: Note) -> bool:
    """As in "my card payment of 20 went through twice": nothing ties it to a loan, and something points elsewhere."""
    if entry.has(*_TIES) or (entry.who and entry.who.value.ids) or (entry.target and entry.act is not Act.PAID):
        return False
    tags = {tag for clause in note.clauses[:NEARBY_CLAUSES] for tag in clause.tags}
    if "other_business" in tags:
        return True
    if tags & {*_TIES, "sends", "lender"}:
        return False
    is_a_claim = note.scene.borrower is not None and entry.act is Act.PAID
    complains = not tags.isdisjoint(_TROUBLES)
    is_own_account = (entry.has("my") and entry.has("account")) or (entry.act is Act.REVERSE and entry.has("my"))
    if "banking" in tags and (complains or (is_own_account and not is_a_claim)):
        return True
    if is_a_claim:
        taken = entry.clause.does("get") and entry.has("from") and entry.has("me")
        is_anothers = entry.has("somebody") or (entry.has("my") and entry.has("human"))
        return taken or is_anothers or bool(tags & {"wrong", "complaint"})
    if entry.act is Act.PAID:  # "a lady paid 500, I did not get her name" is a repayment
        is_their_own = bool(tags & {"not", "wrong", "duty", "complaint"}) or entry.has("my", "you")
        return is_their_own and not entry.who and tags.isdisjoint(("somebody", "entry"))
    return complains and not entry.sum and entry.act is not Act.REVERSE and "not" in tags


def is_doubtful_repayment(entry: PartialDraft, note: Note) -> bool:
    """It gets a question and not a card, since people confirm cards unread."""
    if entry.sum is None or entry.has("sms"):
        return False
    if entry.disputed or (entry.has("wrong") and not entry.replaced):
        return True  # "Lucy's 500 bounced"
    doubts = (clause for clause in note.clauses if clause.has("casts_doubt"))
    if any(clause not in entry.clauses or not entry.has("loan", "giver", "me") for clause in doubts):
        return not entry.has("reference")
    if not entry.implied or entry.has("reference", "channel"):
        return False
    # A name and a sum with no verb are a repayment, but not in "Lucy's instalment is 500" or amid unknown words.
    clause = entry.clause
    unknown = sum(len(part.all("unknown", "stranger")) for part in entry.clauses) if entry.has("borrower") else 0
    stated = clause.has("auxiliary", "wish", "copula", "other_business", "elsewhere", "taker", "i")
    is_another_verb = clause.has("past") and not clause.has("me") and (clause.has("conjugated") or not clause.verb)
    is_an_earlier_booking = bool("sum" in entry.replaced and entry.who and entry.who.has("beneficiary"))
    said_to_be_paid = entry.has(*VERBS, "giver", "book")
    return unknown > 1 or is_another_verb or ((stated or is_an_earlier_booking) and not said_to_be_paid)
