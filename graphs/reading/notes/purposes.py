"""Money that changed hands, but not for the loan, or not from the borrower."""

from graphs.reading.entities.borrowers import SMALLEST_PLAIN_SUM, VERBS
from graphs.reading.note import Note
from graphs.reading.notes.clauses import Clause
from graphs.reading.notes.partial_drafts import PartialDraft
from graphs.reading.notes.speech_acts import Act

NEARBY_CLAUSES = 20  # how much of a message is searched for signs of what it is about
_TROUBLES = ("not", "wrong", "ask", "duty", "rest", "trade", "complaint")
_TIES = ("loan", "instalment", "reference", "prompt", "sms")

# What may follow "paid for" or "paid to" in a repayment.
_FIT_PURPOSES = (
    "loan", "instalment", "payment", "status", "penalty", "advance", "borrower", "date", "month", "next", "last",
    "that", "days", "weeks", "months", "count", "quantity", "me", "my", "their", "article", "you", "title", "human",
    "prompt", "channel", "account", "target", "lender", "now", "later", "ordinal", "determiner", "whole", "part",
    "rest", "money", *VERBS,
)  # fmt: skip


def is_for_something_else(clause: Clause) -> bool:
    """As in "paid 3000 for school fees", but not "paid 3000 from her salary"."""
    if clause.has("loan", "instalment", "sms", "given_me"):
        return False
    row = clause.row
    for at, token in enumerate(row):
        lead = row[row.skip(at - 1, "my", "their", "filler", "owner", "relative", "elsewhere", "unknown", step=-1)]
        if token.has("elsewhere") and not row[at - 1].has("at") and not row[at + 1].has("source"):
            purpose = (
                lead.has("for", "to", "of", "sum", *VERBS)
                and not (lead.has("from") and (clause.does("get") or not lead.has("to")))
                and row[at - 1].key != "in"
            )
            if (
                purpose
                or row[at + 1].has("owner", "recipient", "behalf_before", "sum", "last_in_clause")
                or row[at + 1].key in ("me", "mein", "में")
            ):
                return True
        if (
            token.has("relative")
            and not row[at + 1].has("with")
            and (
                row[at + 1].has("recipient")
                or (
                    lead.has("to", *VERBS)
                    and not lead.has("from", "get")
                    and not (lead.has("conjugated") and lead.has("send"))
                )
            )
        ):
            return True
    return False


def is_other_business(entry: PartialDraft, note: Note) -> bool:
    """As in "my card payment of 20 went through twice": nothing ties it to a loan, and something points elsewhere."""
    if entry.has(*_TIES) or (entry.who and entry.who.value.ids) or (entry.target and entry.act is not Act.PAID):
        return False
    nearby = note.clauses[:NEARBY_CLAUSES]
    tags = {tag for clause in nearby for tag in clause.tags}
    small = entry.amount is not None and entry.amount < SMALLEST_PLAIN_SUM and not entry.has("priced")
    says_no_more = len(nearby) == 1 and entry.act is Act.PAID and tags.isdisjoint(("unknown", "everyday", *_TROUBLES))
    if "other_business" in tags or (small and entry.act is not Act.FRAGMENT and not says_no_more):
        return True
    from_borrower = note.scene.borrower is not None
    if from_borrower and entry.act is not Act.SEND and entry.has("wrong", "elsewhere", "policy"):
        return True
    if tags & {*_TIES, "sends", "lender"} or ("title" in tags and not entry.has("my")):
        return False
    complains = not tags.isdisjoint(_TROUBLES) or any(clause.query for clause in nearby)
    if "banking" in tags and (complains or _is_own_account(entry, from_borrower)):
        return True
    if entry.act is Act.SEND:
        return (complains and not entry.sum) or entry.has("given_me")
    if not from_borrower:  # "a lady paid 500, I did not get her name" is a repayment
        is_their_own = not tags.isdisjoint(("not", "wrong", "duty", "complaint")) or entry.has("my", "you")
        return (
            is_their_own and entry.act is not Act.REVERSE and not entry.who and tags.isdisjoint(("somebody", "entry"))
        )
    if entry.act is Act.PAY_LOAN:
        return not tags.isdisjoint(("complaint", "hedge", "cancel", "banking")) or (
            complains and not entry.sum and "not" in tags
        )
    taken = entry.clause.does("get") and entry.has("from") and entry.has("me")
    undone = not tags.isdisjoint(("wrong", "complaint")) or any(
        clause.does("cancel", "reverse") and not clause.does("past") for clause in nearby
    )
    of_another = entry.has("somebody") or (entry.has("my") and entry.has("human"))
    return taken or undone or of_another or (complains and not entry.sum and not entry.has("pay"))


def _is_own_account(entry: PartialDraft, from_borrower: bool) -> bool:
    """As in "transfer 500 to my account". A borrower who paid may well ask for their account to be updated."""
    if from_borrower and entry.act is Act.PAID:
        return False
    is_own = (entry.has("my") and entry.has("account")) or (entry.has("i") and entry.has("wish") and not from_borrower)
    return is_own or (entry.act is Act.REVERSE and entry.has("my", "i", "send"))


def is_far_fetched(entry: PartialDraft) -> bool:
    """A name and a sum with no verb are a repayment, but not in "Lucy's instalment is 500" or amid unknown words."""
    if entry.act is Act.PAID and entry.sum and entry.has("wrong") and not entry.replaced:
        return True  # "Lucy's 500 bounced"
    by_a_channel = entry.has("channel") and not (
        entry.implied and entry.clause.has("auxiliary") and entry.clause.has("unknown")
    )
    if entry.act is not Act.PAID or entry.has("reference") or by_a_channel or entry.sum is None:
        return False
    if not entry.implied and (_is_paid_by_another(entry.clause) or _goes_elsewhere(entry.clause)):
        return True
    if not entry.implied:
        return not entry.has("loan", "instalment", "giver", "get", "given_me") and has_odd_purpose(entry.clauses[0])
    unknown = sum(
        len(clause.all("unknown", "stranger")) for clause in entry.clauses if entry.who and entry.who.has("borrower")
    )
    clause = entry.clause
    if entry.replaced and entry.who and entry.who.has("beneficiary") and not entry.has(*VERBS):
        return True  # "Lucy's 500 should be 5000" speaks of an earlier booking
    stated = clause.has("auxiliary", "wish", "copula", "other_business", "elsewhere", "taker", "i")
    a_paying_verb = clause.has("me") or (clause.has("do", "light", *VERBS) and not clause.has("conjugated"))
    return (
        (stated and not entry.has("pay", "get", "giver", "book"))
        or unknown > 1
        or (clause.has("past") and not a_paying_verb)
    )


def _is_paid_by_another(clause: Clause) -> bool:
    """As in "the creamery paid Ezekiel 18,400"."""
    row = clause.row
    verbs = [at for at, token in enumerate(row) if token.has("pay", "send")]
    to_her = any(row[at + 1].has("their") and row[at + 2].has("sum") for at in verbs)
    if to_her and row[0].has("borrower") and row[1].has("owner"):
        return True  # "Lucy's son sent her 3000"
    paid_to = any(at > 0 and row[at + 1].has("borrower") for at in verbs)
    return (
        paid_to and not clause.does("conjugated", "last_in_clause") and clause.has("unknown", "stranger", "determiner")
    )


def has_odd_purpose(clause: Clause) -> bool:
    """As in "paid 4500 for a tyre" or "dalal ko 6000 diye"."""
    row, first = clause.row, clause.first("sum", *VERBS) or clause.tokens[0]
    for at, token in enumerate(row):
        lead = row[row.skip(at - 1, "their", "article", "determiner", step=-1)]
        directed = lead.key == "for" or (
            lead.key in ("to", "ya") and not row[at - 2].has("filler", "unknown", "loan", "instalment")
        )
        named = row[row.skip(at, "filler", "count", "relative", "owner", "their", "everyday", most=3)]
        fits = named.has("loan", "instalment", "payment") or (
            token.has(*_FIT_PURPOSES) and not (token.has("count") and row[at + 1].has("unknown", "human"))
        )
        for_the_borrower = token.has("relative") and row[0].has("relative") and clause.has("beneficiary")  # "ya mamake"
        if directed and lead.start > first.start and not (fits or for_the_borrower):
            return True
        if token.has("to_another") and token.has("pay") and not clause.has("beneficiary", "i"):
            return True  # "amewalipa": has paid them
        if token.has("unknown") and (row[at + 1].key in ("ko", "को") or row[at + 1].has("behalf_before")):
            return True
    return False


def _goes_elsewhere(clause: Clause) -> bool:
    """As in "paid the driver 500", "sent 500 home" or "put 500 in her business"."""
    row = clause.row
    if clause.does("send") and clause.has("home") and not clause.has("from", "source", "at"):
        return True
    for at, token in enumerate(row):
        verb = row[row.skip(at - 1, "determiner", "their", "my", step=-1, most=1)]
        a_noun = token.has("everyday", "relative") or (token.has("filler") and verb is not row[at - 1])
        if a_noun and verb.has("pay", "send") and not verb.has("last_in_clause") and row[at + 1].has("sum"):
            return True
        if (
            token.has("sum")
            and row[at + 1].key != "'s"
            and row[at + 1].has("owner")
            and row[at + 2].has("edge", "unknown", "get")
        ):
            return True  # "2600 ka" is a price
        put_in = token.key in ("in", "into") and row[at - 1].has("sum") and row[at - 2].has("book")
        if put_in and row[at + 1].has("their", "my", "determiner") and not row[at + 2].has("loan", "account", "prompt"):
            return True
    return False


def is_given_money(clause: Clause) -> bool:
    """As in "Lucy received 500" or "gave Lucy 500", which are also a hurried way to say that she paid."""
    row, sum_ = clause.row, clause.first("sum")
    for at, token in enumerate(row):
        if not token.has("borrower") or token.has("giver", "beneficiary"):
            continue
        verb = row[row.skip(at + 1, "auxiliary", "filler", "only")]
        if (
            verb.has("get")
            and not verb.has("last_in_clause", "conjugated")
            and not clause.has("payment", "instalment", "channel")
            and not token.has("by_id")
        ):
            return sum_ is not None and sum_.start > verb.start
        if row[at - 1].has("pay", "send") and not row[at - 1].has("conjugated", "last_in_clause"):
            return True
    return False
