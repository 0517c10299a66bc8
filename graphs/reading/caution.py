"""Reasons not to trust a reading. Each of them costs the sender a tap or an answer, and saves a wrong booking."""

from graphs.reading.borrowers import SMALLEST_PLAIN_SUM, VERBS
from graphs.reading.clauses import Clause
from graphs.reading.entries import Entry
from graphs.reading.speech import Act

MOST_UNKNOWN_WORDS = 3  # in a clause that is booked with no tap
# What may follow "paid for" or "paid to" in a repayment.
_FIT_PURPOSES = (
    "loan", "instalment", "payment", "status", "penalty", "advance", "borrower", "date", "month", "next", "last",
    "that", "weeks", "months", "count", "quantity", "me", "my", "their", "article", "you", "title", "human", "prompt",
    "channel", "account", "target", "lender", "now", "later", "label", "ordinal", "determiner", "whole", "part",
    "rest", "money", *VERBS,
)  # fmt: skip

# In the clause of a repayment, these change its sum or its day in a way that the rules do not work out.
_UNSETTLING = ("half", "less", "currency", "penalty", "owe", "ago", "total")


def is_for_something_else(clause: Clause) -> bool:
    """As in "paid 3000 for school fees", but not "paid 3000 from her salary"."""
    if clause.has("loan", "instalment", "sms", "given_me"):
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
            row[at + 1].has("recipient")
            or (
                lead.has("to", *VERBS)
                and not lead.has("from", "get")
                and not (lead.has("conjugated") and lead.has("send"))
            )
        ):
            return True
    return False


def casts_doubt(clause: Clause) -> bool:
    """Whether a remark that follows a payment may be about that payment: "but…", "will confirm", "in dollars"."""
    if clause.has("status", "policy", "penalty", "rest", "borrower") and not clause.has("wrong"):
        return False
    unchecked = clause.does("show") and clause.has("future", "intends")
    about_it = clause.has("that", "ago") and clause.does("past", "trade") and not clause.does("book")
    short = clause.does("owe") and not clause.joint and not clause.has("sum")
    return (
        unchecked
        or about_it
        or short
        or clause.has("wrong", "currency", "vague_day", "timing")
        or clause.joined_by("contrast", "or")
    )


def is_far_fetched(entry: Entry) -> bool:
    """A name and a sum with no verb are a repayment, but not in "Lucy's instalment is 500" or amid unknown words."""
    if entry.act is not Act.PAID or entry.has("reference", "channel") or entry.sum is None:
        return False
    if not entry.implied and _is_paid_by_another(entry.clause):
        return True
    if not entry.implied:
        return not entry.has("loan", "instalment", "giver", "get", "given_me") and _has_odd_purpose(entry.clauses[0])
    unknown = sum(
        len(clause.all("unknown", "stranger")) for clause in entry.clauses if entry.who and entry.who.has("borrower")
    )
    stated = entry.clauses[0].has("auxiliary", "wish", "copula", "other_business") and not entry.has(
        "pay", "get", "giver"
    )
    return stated or unknown > 1


def _is_paid_by_another(clause: Clause) -> bool:
    """As in "the creamery paid Ezekiel 18,400"."""
    row = clause.row
    paid_to = any(token.has("pay", "send") and at > 0 and row[at + 1].has("borrower") for at, token in enumerate(row))
    return (
        paid_to and not clause.does("conjugated", "last_in_clause") and clause.has("unknown", "stranger", "determiner")
    )


def is_doubtful(entry: Entry) -> bool:
    who, sum_ = entry.who or entry.first("payer"), entry.sum
    if who and (who.value.near or who.has("doubtful")):
        return True
    if sum_ and not sum_.has("priced") and entry.amount is not None and entry.amount < SMALLEST_PLAIN_SUM / 2:
        return True  # "paid 5" may well be 5,000
    if (payer := entry.first("payer")) and entry.who and payer.value.ids and payer.value.ids != entry.who.value.ids:
        return True
    if (
        entry.act is Act.PAID
        and entry.has("relative")
        and not (who or entry.has("loan", "instalment", "me", "behalf", "i", "reference"))
    ):
        return True  # a borrower's "my neighbour paid 3000"
    if entry.act is Act.PAID and entry.has("wrong"):
        return True
    if entry.act is Act.PAY_LOAN:
        return sum(len(clause.all("unknown")) for clause in entry.clauses) > entry.has("intends", "now")
    if entry.act is Act.SEND:
        return any(
            _has_loose_number(clause)
            or clause.has("said", "wrong", "already", "timing", "you")
            or clause.joined_by("timing")
            for clause in entry.clauses
        )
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
    if (clause.has("taker") and not clause.does("book")) or clause.has(
        "elsewhere", "wrong", "shared", "or", "either", *_UNSETTLING
    ):
        return True
    if entry.who and any(
        who.has("go_between") and not who.has("agent") and len(who.value.ids) == 1 for who in clause.all("borrower")
    ):
        return True  # "Kamau's neighbour Lucy paid"
    if not clause.does("past", "book") and clause.does("pay") and entry.implied:
        return True
    said = clause.first("said")
    hearsay = said and entry.sum and said.start < entry.sum.start and clause is entry.clauses[0]
    guessed_verb = clause.does("unknown_verb") and not clause.has("me", "loan", "instalment")
    came_to_pay = clause.does("come") and clause.does("pay")
    if hearsay or guessed_verb or came_to_pay:
        return True
    checks = (_has_loose_number, _has_odd_purpose, _is_given_money)
    return (
        any(check(clause) for check in checks) or _has_doubtful_day(clause, entry) or _has_unknown_words(clause, entry)
    )


def _has_doubtful_day(clause: Clause, entry: Entry) -> bool:
    days = [day for day in clause.all("date") if not day.has("today")]
    if not entry.day:
        return bool(days)  # "paid for Monday"
    return entry.day.has("uncertain") or (len({day.value.past for day in days if not day.has("of_instalment")}) > 1)


def _has_unknown_words(clause: Clause, entry: Entry) -> bool:
    """One beside the verb may be a mistyped "not", and one beside the sum a part of the numeral or a currency."""
    unknown = clause.all("unknown") + (clause.all("stranger") if clause.has("borrower") else [])
    if len(unknown) > (0 if entry.implied else MOST_UNKNOWN_WORDS):
        return True
    row = clause.row
    for at, token in enumerate(row):
        before, following = row[at - 1], row[at + 1]
        if token.has("count") and before.key == "on" and token.has("bare"):
            return True  # "on 5" may be a day
        if token.has("unknown") and following.has("borrower", "colon") and before.has("edge", "i"):
            return True  # "I dreamt Kamau paid"
        if token.has("somebody") and following.key == "who":
            return True
        if token.has("habit") and (following.has(*VERBS, "weeks", "months", "days") or before.has("sum", "doer")):
            return True
        before_verb = following.has(*VERBS) and not following.has("conjugated")
        if token.has("unknown") and (before_verb or before.has("sum", *VERBS) or following.has("sum")):
            return True
    return False


def _has_odd_purpose(clause: Clause) -> bool:
    """As in "paid 4500 for a tyre" or "dalal ko 6000 diye"."""
    row, first = clause.row, clause.first("sum", *VERBS) or clause.tokens[0]
    for at, token in enumerate(row):
        lead = row[row.skip(at - 1, "their", "article", "determiner", step=-1)]
        directed = lead.key == "for" or (lead.key in ("to", "ya") and not row[at - 2].has("filler", "unknown"))
        if directed and lead.start > first.start and not token.has(*_FIT_PURPOSES):
            return True
        if token.has("to_another") and token.has("pay") and not clause.has("beneficiary", "i"):
            return True  # "amewalipa": has paid them
        if token.has("unknown") and (row[at + 1].key in ("ko", "को") or row[at + 1].has("behalf_before")):
            return True
    return False


def _is_given_money(clause: Clause) -> bool:
    """As in "Lucy received 500" or "gave Lucy 500", which are also a hurried way to say that she paid."""
    row, sum_ = clause.row, clause.first("sum")
    for at, token in enumerate(row):
        if not token.has("borrower") or token.has("giver", "beneficiary"):
            continue
        verb = row[row.skip(at + 1, "auxiliary", "filler", "only")]
        if verb.has("get") and not verb.has("last_in_clause", "conjugated") and not clause.has("payment", "instalment"):
            return sum_ is not None and sum_.start > verb.start
        if row[at - 1].has("pay", "send") and not row[at - 1].has("conjugated", "last_in_clause"):
            return True
    return False
