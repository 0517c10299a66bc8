"""The words and figures that cannot change a booking, in whatever clause they stand."""

from graphs.reading.notes.clauses import Clause
from graphs.reading.notes.partial_drafts import PartialDraft
from graphs.reading.tokens import Row, Token


def tag_set(names: str) -> frozenset[str]:
    return frozenset(names.split())


# Words that leave the sum, the day and the payer as they were read, wherever they stand.
HARMLESS = tag_set("""
    word phrase guessed conjugated last_in_clause stem light shy same_day counted some_time home point numeral scale
    day_of_month_before attendance times noun past present filler determiner article i they me my their you given_me
    to_me applied passive for_someone relative_clause that title human somebody anybody relative name_too doer source
    recipient owner of from to for purpose with via via_before behalf behalf_before at within locative locative_before
    auxiliary copula it_was only already now please greeting thanks okay dash colon equals slash pay send get book
    come do leave loan instalment payment money whole all channel sends prompt till paybill account id number code
    label place lender entry ordinal clock link also correct each timing deadline day_of_month reason star is slip
    banking complaint summary banknote cents pointing
""")
THINGS = ("unknown", "stranger", "elsewhere", "other_business", "unit")  # harmless in the name of a place


def names_a_place(row: Row, at: int) -> bool:
    """As in "at her Gikomba stall", "Mominpura wali" or "Kadzo wa viazi"."""
    before, following = row[at - 1], row[at + 1]
    lead = row[row.skip(at - 1, *THINGS, "their", "determiner", "article", "count", "of", step=-1)]
    tail = row[row.skip(at + 1, "unknown", "count", most=2)]
    if (
        lead.has("locative", "place", "via")
        or (lead.has("timing") and lead.has("within"))
        or (before.has("locative_before", "of") and not row[at - 2].has("sum"))
    ):
        return True
    if before.has("sum") or following.has("sum") or row[at].has("elsewhere"):
        return False
    is_proper = row[at].text.istitle() and not before.has("edge", "for", "to") and not following.has("borrower")
    return tail.has("locative_before", "place") or is_proper


def is_its_day(day: Token, entry: PartialDraft, row: Row) -> bool:
    if day is entry.day or (day.has("today") and any(token.has("past", "book", "trade", "come") for token in row)):
        return True
    if entry.day is None:
        return day.has("today")  # "paid for Monday"
    return day.has("of_instalment") or day.value.past == entry.day.value.past or was_corrected(day, entry.day, entry)


def was_corrected(fact: Token, by: Token, entry: PartialDraft) -> bool:
    return fact.start < by.start and bool(entry.corrections)


def precedes(remark: Clause, entry: PartialDraft) -> bool:
    return remark.start < (entry.sum or entry.clause.tokens[0]).start


def counts_something(row: Row, at: int) -> bool:
    """A time, an ordinal, or a number beside the word for what it counts."""
    token, before, following = row[at], row[at - 1], row[at + 1]
    after_a_fact = before.has("sum", "target")
    if not token.has("quantity"):
        return not (after_a_fact and token.key[-1].isdigit() and ":" not in token.key)
    multiplies_ahead = following.has("banknote", "instalment", "payment", "times") and row[at + 2].has("of", "sum")
    if multiplies_ahead or (before.has("times") and row[at - 2].has("sum")) or before.key == "on":
        return False  # "3 notes of 1000", "500 x 2"; "on 5" may be a day
    label = row[row.skip(at - 1, "of", step=-1, most=1)]
    if label.has("count", "label", "place", "number", "code", "principal", "at"):
        return True
    return following.has("loan", "owner", "unit", "clock") or (following.has("word") and not after_a_fact)
