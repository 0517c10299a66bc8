"""Which words name a borrower."""

from dataclasses import dataclass

from graphs.reading.entities.names import Fit, Match, Roster, shared
from graphs.reading.phonetics import consonants, is_devanagari, plain, romanised
from graphs.reading.tokens import Found, Row, Token

LONGEST_NAME = 4  # words
MOST_NAMESAKES = 100  # that an initial is tried against
LONG_NAME = 6  # letters
SMALLEST_PLAIN_SUM = 100  # a smaller number is a count unless it stands where only a sum can
TINY_SUM = SMALLEST_PLAIN_SUM // 2  # "paid 5" may be 5,000
VERBS = ("pay", "send", "get")
_AFTER_A_NAME = ("doer", "source", "recipient", "owner")
_NEVER_A_NAME = (*VERBS, *_AFTER_A_NAME, "not", "and", "from", "to", "of", "i", "they", "my", "their", "phrase")


@dataclass(frozen=True, slots=True)
class Who:
    ids: tuple[str, ...]  # everyone who fits; for an id and a name that disagree, both
    disagree: bool = False
    near: bool = False  # matched only by a spelling that may be somebody else's name
    surname_fits: tuple[str, ...] = ()  # though the first name does not, which may be a nickname


class Names:
    def __init__(self, roster: Roster) -> None:
        self.roster = roster

    def find(self, row: Row, at: int) -> Found | None:
        if row[at].has("lettered_id"):
            id_ = self.roster.id_written(row[at].text)
            return row.join(at, at + 1, "borrower by_id", Who((id_,) if id_ else ()))
        match = self._first_word(row, at)
        if not match.ids:
            return self._stranger(row, at)
        ids, best, stop = match.ids, match.fit, at + 1
        while stop - at < LONGEST_NAME and (part := self._next_word(row, stop, ids)).ids:
            ids, best, stop = part.ids, max(best, part.fit), stop + 1
        for place in (stop, at - 1):
            ids = self._with_initial(row[place], ids)
        if stop == at + 1 and self._is_other_surname(row, stop):
            others = self.roster.called(row[stop].key).ids
            return row.join(at, stop + 1, "borrower", Who(ids + others if others else (), disagree=bool(others)))
        is_near = best is Fit.NEAR and stop == at + 1 and not self._is_misspelt(row[at].key, ids[0])
        return row.join(at, stop, "borrower", Who(ids, near=is_near or self._swaps_a_consonant(row, at, stop)))

    def _first_word(self, row: Row, at: int) -> Match:
        token = row[at]
        if not token.has("word"):
            return Match()
        if not token.has("unknown", "guessed"):  # a word such as "more" is a name beside the rest of that name
            match = self.roster.called(token.key) if token.has("on_roster") and row[at + 1].has("word") else Match()
            return match if match.ids and shared(match.ids, self.roster.called(row[at + 1].key).ids) else Match()
        match = self.roster.called(token.key)
        placed = _stands_as_name(row, at) or _is_capitalised(token)
        if token.has("guessed"):
            return match if _stands_as_name(row, at) and not token.has(*_NEVER_A_NAME) else Match()
        if match.ids and (match.fit is Fit.EXACT or placed or len(token.key) > (2 if is_devanagari(token.key) else 4)):
            return match
        may_be = placed or row[at + 1].has("unknown")
        near = match if match.ids else self.roster.nearly_called(token.key) if may_be else Match()
        return near if placed or (near.ids and self._next_word(row, at + 1, near.ids).ids) else Match()

    def _next_word(self, row: Row, at: int, ids: tuple[str, ...]) -> Match:
        token = row[at]
        if not token.has("word") or (token.has(*_NEVER_A_NAME) and not _is_capitalised(token)):
            return Match()
        match = self.roster.called(token.key)
        if not match.ids and token.has("unknown", "guessed"):
            match = self.roster.nearly_called(token.key)
        return Match(shared(ids, match.ids), match.fit)

    def _is_other_surname(self, row: Row, at: int) -> bool:
        """In "Peter Kariuki paid", where the only Peter is Peter Otieno, somebody else paid."""
        token = row[at]
        if not token.has("unknown") or len(token.key) < 3 or (token.has("everyday") and not _is_capitalised(token)):
            return False
        same_style = _is_capitalised(row[at - 1]) == _is_capitalised(token)
        is_subject = row[at + 1].has("doer", "source") or (row[at + 1].has("pay") and row[at + 1].has("past"))
        return self.roster.has_name(token.key) or token.has("capitalised") or (same_style and is_subject)

    def _with_initial(self, token: Token, ids: tuple[str, ...]) -> tuple[str, ...]:
        """As in "Mary W." or "J. Kamau"."""
        if len(token.text) != 1 or not token.text.isupper() or token.has("i") or len(ids) > MOST_NAMESAKES:
            return ids
        fitting = tuple(id_ for id_ in ids if f" {token.key}" in f" {plain(self.roster.name(id_))}")
        if fitting:
            token.tags = {"word": "", "title": ""}
        return fitting or ids

    def _is_misspelt(self, word: str, id_: str) -> bool:
        """A long name with only an inner vowel wrong, or two letters swapped, is hardly another name."""
        parts = plain(self.roster.name(id_)).split()
        alike = (part for part in parts if consonants(part) == consonants(word) or sorted(part) == sorted(word))
        return len(word) >= LONG_NAME and any(part[-1] == romanised(word)[-1] for part in alike)

    def _swaps_a_consonant(self, row: Row, at: int, stop: int) -> bool:
        """Rakesh Kumar is not a misspelling of Ramesh Kumar."""
        words = [row[place].key for place in range(at, stop)]
        return any(self.roster.swaps_a_consonant(word) for word in words if len(words) == 1 or len(word) <= LONG_NAME)

    def _stranger(self, row: Row, at: int) -> Found | None:
        """Words that stand where a borrower's name would, and fit nobody."""
        if not row[at].has("unknown") or len(row[at].key) < 3 or row[at - 1].has("my", "their", "article", "at"):
            return None
        stop = at + 1 + row[at + 1].has("unknown")
        is_a_subject = row[stop].has(*VERBS, "quantity") and row[at - 1].has("stop", "comma", "and", "title")
        is_a_giver = _is_capitalised(row[at]) and row[at - 1].has("from") and not row[at - 1].has("to")
        if not (is_a_subject or is_a_giver or row[stop].has("doer")):
            return None
        if stop > at + 1 and self.roster.called(row[at + 1].key).ids:
            if not (_is_capitalised(row[at]) and _is_capitalised(row[at + 1])) or self._next_is_name(row, at + 1):
                return None
            return row.join(at, stop, "borrower", Who((), surname_fits=self.roster.called(row[at + 1].key).ids))
        return row.join(at, stop, "stranger", Who(()))

    def _next_is_name(self, row: Row, at: int) -> bool:
        return bool(self._next_word(row, at + 1, self.roster.called(row[at].key).ids).ids)


def _is_capitalised(token: Token) -> bool:
    return token.text[:1].isupper()


def _stands_as_name(row: Row, at: int) -> bool:
    if row[at + 1].has(*_AFTER_A_NAME, "title") or row[at - 1].has("from", "title", "id"):
        return True
    if is_devanagari(row[at].key):
        return row[at - 1].has("stop") and row[at + 1].has("quantity", "dash", "edge")
    ends_a_short_message = row[at + 1].has("edge") and len(row) <= LONGEST_NAME
    return ends_a_short_message or row[at + 1].has(*VERBS, "quantity", "auxiliary", "future", "dash")


def name_with_id(row: Row, at: int) -> Found | None:
    """A name and an id side by side are one borrower, or a disagreement. So are "James (Kibet)"."""
    first = row[at]
    if not first.has("borrower"):
        return None
    place = row.skip(at + 1, "bracket", "dash", "comma", "id", "number", "title", "loan")
    second = row[place]
    if not second.has("borrower"):
        return None
    agreed, stop = shared(first.value.ids, second.value.ids), place + 1 + (row[place + 1].key == ")")
    if first.has("by_id") == second.has("by_id"):
        return row.join(at, stop, "borrower", Who(agreed)) if 0 < len(agreed) < len(first.value.ids) else None
    if nicknamed := shared(first.value.surname_fits, second.value.ids):
        return row.join(at, stop, "borrower by_id", Who(nicknamed, near=True))
    listed = any(row[between].key == "," for between in range(at, place)) and not row[place - 1].has("id", "number")
    if listed and not agreed:
        return None
    who = Who(agreed) if agreed else Who(first.value.ids + second.value.ids, disagree=True)
    return row.join(at, stop, "borrower by_id", who)
