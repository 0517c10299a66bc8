"""Which numbers are ids, which are sums, and which only count something."""

from graphs.reading.entities.borrowers import SMALLEST_PLAIN_SUM, VERBS, Who
from graphs.reading.entities.names import Roster
from graphs.reading.lexicon import VERB_TAGS
from graphs.reading.tokens import Row, Token

POSTCODE_DIGITS = 6  # in India


def sort_numbers(row: Row, roster: Roster, sender: str | None) -> None:
    """Tags each number as a borrower's id, a sum or a count."""
    named = False  # this stretch of the message has its borrower already
    anyone = False  # so has the message
    for at, token in enumerate(row):
        if token.has("stop", "comma", "and", "but") and not token.has("bracket"):
            named = False
        if token.has("quantity"):
            if _is_id(row, at, roster, sender, named, anyone):
                token.tags = dict.fromkeys(("borrower", "by_id", *token.tags.keys() & {"doubtful"}), "")
                token.value = Who((token.key,) if token.key in roster else ())
            else:
                token.tag("count" if token.has("count") or _is_count(row, at) else "sum")
        named = (named and not token.has("sum")) or token.has("borrower")
        anyone = anyone or named


def _is_id(row: Row, at: int, roster: Roster, sender: str | None, named: bool, anyone: bool) -> bool:
    token, following = row[at], row[at + 1]
    if token.has("count") or not token.has("bare") or not token.key.isdigit():
        return False
    known = token.key in roster
    cue = row[row.skip(at - 1, "number", "dash", step=-1, most=2)]
    announced = cue.has("id") or (row[at - 1].has("number") and known and not cue.has("label"))
    if announced and (known or (len(token.key) > 2 and not row[at - 2].has("my", "to", "their"))):
        return True
    if not known and not roster.has_ids_like(token.key) and not (len(token.key) > 2 and _is_subject(row, at)):
        return False
    if following.has("unit") or (row[at - 1].has("label") and len(token.key) < 3):
        return False
    if sender is not None:
        of_another = following.has("doer", "owner") or row[at - 1].has("for", "of", "status") or _is_subject(row, at)
        is_their_own = token.key == sender and not _follows_verb(row, at)
        return is_their_own or (known and of_another and not _is_round(token))
    name = _name_beside(row, at, "comma", "only")
    if name and token.key in name.value.ids and (_sum_is_near(row, at) or not _follows_verb(row, at)):
        return True
    if _name_beside(row, at) and (named or not known):
        return (known or not _is_round(token)) and _sum_follows(row, at, roster)
    return (known or not named) and _id_score(row, at, roster, named, anyone) > 0


def _id_score(row: Row, at: int, roster: Roster, named: bool, anyone: bool) -> int:
    """Weighs the signs. In a large book most sums are also somebody's id, so there the place alone must decide."""
    token, before, following = row[at], row[at - 1], row[at + 1]
    known = token.key in roster
    crowded = roster.is_crowded_at(token.key)
    score = (-1 - anyone if crowded else 3) if known else -2
    score -= _is_round(token) * (1 if known else 2)
    score += 6 * following.has("doer") + 4 * following.has("source", "possessive")
    score += (1 + crowded) * following.has("owner", "recipient")
    score += 4 * (before.has("from", "behalf") and not before.has("to"))
    is_an_object = before.has("for", "to", "of", "remind", "show", "owe") or (before.has("status") and not anyone)
    score += 3 * (is_an_object and known)
    score += 2 * following.has("status", "not", "owe", "penalty")
    score += 5 * _is_subject(row, at) + 2 * _opens(row, at)
    score += 2 * (_opens(row, at) and row[row.skip(at + 1, "dash", "comma")].has("quantity"))
    score -= 5 * _follows_verb(row, at) + 2 * named
    leads_to_a_sum = before.has("hedge", "hedge_near", "part", "extra", "total", "doer", "source", "only")
    score -= 3 * (leads_to_a_sum and not _is_subject(row, at))
    score -= 2 * following.has("part", "money", "advance", "from", "each") + 5 * (following.has("rest") and anyone)
    paired = row[row.skip(at + 1, "dash", "comma")]
    if paired.has("bare") and not roster.is_crowded_at(paired.key) and paired.key in roster and not known:
        score -= 0 if not _is_round(token) and _is_round(paired) else 9  # "2900 3236"
    if crowded and paired.has("bare") and _is_round(token) and not _is_round(paired):
        token.tag("doubtful")
    return score


def _is_round(token: Token) -> bool:
    return token.key.endswith(("00", "50"))


def _opens(row: Row, at: int) -> bool:
    before = row[row.skip(at - 1, "filler", "date", "count", "dash", "greeting", "please", step=-1)]
    return before.has("stop", "comma", "and", "but", "sum", "auxiliary", "ask", "if", "correction")


def _is_subject(row: Row, at: int) -> bool:
    """As in "8832 paid 500" or "8832 will bring", but not in "500 paid by Lucy" or "500 diye"."""
    helpers = ("auxiliary", "filler", "only", "already", "not", "future", "date", "dash", "said", "they")
    place = next((i for i in range(at + 1, at + 5) if row[i].has(*VERB_TAGS) or not row[i].has(*helpers)), at + 1)
    verb = row[place]
    is_an_object = _follows_verb(row, at) or row[at - 1].has("owe", "instalment")  # "due 3580 paid 3000"
    if not verb.has(*VERBS, "promise", "owe", "come", "wish") or verb.has("last_in_clause") or is_an_object:
        return False
    between = ("filler", "me", "date", "only", "hedge", "hedge_near", "their", "dash", "money", "comma")
    return row[row.skip(place + 1, *between)].has("quantity") or row[place + 1].has("me")


def _follows_verb(row: Row, at: int) -> bool:
    place = row.skip(at - 1, "me", "only", "hedge", "hedge_near", "filler", "extra", step=-1, most=3)
    return row[place].has(*VERBS) and not row[place].has("last_in_clause")


def _name_beside(row: Row, at: int, *across: str) -> Token | None:
    for step in (-1, 1):
        beside = row[row.skip(at + step, "bracket", "dash", "title", *across, step=step, most=2)]
        if beside.has("borrower") and not beside.has("by_id"):
            return beside
    return None


def _sum_is_near(row: Row, at: int) -> bool:
    return any(row[place].has("quantity") for place in range(at - 6, at + 7) if place != at)


def _sum_follows(row: Row, at: int, roster: Roster) -> bool:
    """As in "Grace 8968 brought 3,500", where the first number cannot be the sum."""
    place = row.skip(at + 1, "bracket", "dash", "borrower", "doer", "source", "auxiliary", "date", *VERBS, "me", most=6)
    verb_between = any(row[between].has(*VERBS, "doer", "source") for between in range(at + 1, place))
    following = row[place]
    if not following.has("quantity") or (following.value.value or SMALLEST_PLAIN_SUM) < SMALLEST_PLAIN_SUM:
        return row[at - 1].key == "(" and row[at + 1].key == ")" and _sum_is_near(row, at)
    if any(row[between].has("borrower") for between in range(at + 1, place)):
        return False  # "Lucy 2130 Peter 500"
    return verb_between or (row[at].key in roster and not roster.is_crowded_at(row[at].key))


def _is_count(row: Row, at: int) -> bool:
    token, before, following = row[at], row[at - 1], row[at + 1]
    value = token.value.value
    if token.has("priced") or (value is None and token.key != "0" and _follows_verb(row, at)):
        return False
    if following.has("clock") and (value or 0) > 24 and not row.touches(at + 1):
        return False  # "2500 am not sure"
    is_its_size = following.has("instalment", "payment", "money", "banknote") and (value or 0) >= SMALLEST_PLAIN_SUM
    if following.has("unit", "clock") and not is_its_size:
        return value is None or value < 1000 or not following.has("days", "weeks", "months", "label")
    is_numbered = token.has("bare") and before.has("number") and not before.has("weak")
    if is_numbered or (value is not None and following.has("unknown") and row.touches(at + 1)):  # "KMFX 218T"
        return True
    if value is None or value >= SMALLEST_PLAIN_SUM:
        is_a_postcode = token.has("bare") and len(token.key) == POSTCODE_DIGITS and before.has("unknown", "stranger")
        is_a_year = before.has("month") and token.key.startswith("202")
        return is_a_year or (is_a_postcode and not _is_round(token)) or (len(token.key) == 4 and token.key[0] == "0")
    if before.has("label") or following.has("unknown", "instalment", "relative", "of", "label", "quantity"):
        return True
    alone = before.has("edge", "correction") and following.has("edge")
    beside_verb = _follows_verb(row, at) or (following.has("last_in_clause") and value >= 10)
    listed = before.has("borrower", "dash", "target") and following.has("stop", "comma") and value >= 10
    return not (alone or beside_verb or listed)
