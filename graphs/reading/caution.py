"""Reasons not to trust a reading. Each of them costs the sender a tap or an answer, and saves a wrong booking."""

from graphs.reading.borrowers import SMALLEST_PLAIN_SUM, VERBS
from graphs.reading.clauses import Clause
from graphs.reading.entries import Entry
from graphs.reading.speech import Act

MOST_UNKNOWN_WORDS = 2  # in a clause that is booked with no tap
# What may follow "paid for" or "paid to" in a repayment.
_FIT_PURPOSES = (
    "loan", "instalment", "payment", "status", "penalty", "advance", "borrower", "date", "month", "next", "last", "that",
    "weeks", "months", "count", "quantity", "me", "my", "their", "article", "you", "title", "human", "prompt", "channel",
    "account", "target", "lender", "now", "later", "label", "ordinal", *VERBS,
)  # fmt: skip


def is_for_something_else(clause: Clause) -> bool:
    """As in "paid 3000 for school fees", but not "paid 3000 from her salary"."""
    if clause.has("loan", "instalment", "sms", "me"):
        return False
    row = clause.row
    for at, token in enumerate(row):
        lead = row[row.skip(at - 1, "my", "their", "filler", "owner", "relative", "elsewhere", "unknown", step=-1)]
        if token.has("elsewhere") and not row[at - 1].has("at") and not row[at + 1].has("source"):
            purpose = lead.has("for", "to", "of", "sum", *VERBS) and not lead.has("from") and row[at - 1].key != "in"
            if (
                purpose
                or row[at + 1].has("owner", "recipient", "behalf_before", "sum", "last_in_clause")
                or row[at + 1].key in ("me", "mein", "में")
            ):
                return True
        if token.has("relative") and (
            row[at + 1].has("recipient") or (lead.has("to", *VERBS) and not lead.has("from", "get", "conjugated"))
        ):
            return True
    return False


def is_far_fetched(entry: Entry) -> bool:
    """A name and a sum with no verb are a repayment, but not in "Lucy's instalment is 500" or amid unknown words."""
    if not entry.implied or entry.act is not Act.PAID or entry.has("reference", "channel"):
        return False
    unknown = sum(
        len(clause.all("unknown", "stranger")) for clause in entry.clauses if entry.who and entry.who.has("borrower")
    )
    stated = entry.clauses[0].has("auxiliary", "wish", "copula", "other_business") and not entry.has(
        "pay", "get", "giver"
    )
    return stated or unknown > 1


def is_doubtful(entry: Entry) -> bool:
    who, sum_ = entry.who or entry.first("payer"), entry.sum
    if who and (who.value.near or who.has("doubtful")):
        return True
    if sum_ and not sum_.has("priced") and entry.amount is not None and entry.amount < SMALLEST_PLAIN_SUM / 2:
        return True  # "paid 5" may well be 5,000
    if (payer := entry.first("payer")) and entry.who and payer.value.ids and payer.value.ids != entry.who.value.ids:
        return True
    if entry.act is Act.PAY_LOAN:
        return sum(len(clause.all("unknown")) for clause in entry.clauses) > entry.has("intends", "now")
    if entry.act is Act.SEND:
        return any(_has_loose_number(clause) or clause.has("said", "wrong", "already") for clause in entry.clauses)
    return entry.act is Act.PAID and any(_is_murky(clause, entry) for clause in entry.clauses)


def _has_loose_number(clause: Clause) -> bool:
    row = clause.row
    return any(
        token.has("count") and row[at - 1].has("target", "sum") and not row[at + 1].has("word")
        for at, token in enumerate(row)
    )


def _is_murky(clause: Clause, entry: Entry) -> bool:
    if clause.has("sms") or not clause.has("sum", *VERBS):
        return False
    if clause.has(
        "elsewhere", "other_business", "taker", "wrong", "shared", "or", "either", "habit"
    ) or _has_loose_number(clause):
        return True
    if (
        clause.has("of_instalment")
        and not entry.day
        and any(day.has("of_instalment") and not day.has("today") for day in clause.tokens)
    ):
        return True
    if len({day.value.past for day in clause.all("date") if not day.has("of_instalment")}) > 1 and not clause.has(
        "today"
    ):
        return True
    if (said := clause.first("said")) and entry.sum and said.start < entry.sum.start and clause is entry.clauses[0]:
        return True  # the officer passes on what they were told
    if clause.does("unknown_verb") and not clause.has("me", "loan", "instalment"):
        return True
    unknown = clause.all("unknown") + (clause.all("stranger") if clause.has("borrower") else [])
    if len(unknown) > (0 if entry.implied else MOST_UNKNOWN_WORDS):
        return True
    row, first_verb = clause.row, clause.first("sum", *VERBS) or clause.tokens[0]
    for at, token in enumerate(row):
        lead = row[row.skip(at - 1, "their", "article", step=-1)]
        if token.has("unknown") and (
            lead.has("to", "sum", *VERBS) or lead.key == "for" or row[at + 1].has(*VERBS, "recipient", "sum")
        ):
            return True
        if (
            lead.key in ("for", "to")
            and lead.start > first_verb.start
            and not token.has(*_FIT_PURPOSES)
            and token.key != "the"
        ):
            return True
        if token.has("borrower") and not token.has("giver", "beneficiary") and _is_given_money(clause, at):
            return True
    return clause.does("come") and clause.does("pay")


def _is_given_money(clause: Clause, at: int) -> bool:
    """As in "Lucy received 500" or "gave Lucy 500", which are also a hurried way to say that she paid."""
    row = clause.row
    verb = row[row.skip(at + 1, "auxiliary", "filler", "only")]
    if verb.has("get") and not verb.has("last_in_clause", "conjugated") and not clause.has("payment", "instalment"):
        return any(token.has("sum") and token.start > verb.start for token in row)
    return row[at - 1].has("pay", "send") and not row[at - 1].has("conjugated", "last_in_clause")
