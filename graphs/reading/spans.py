"""Pre-parsing: from text to tokens with values, and from those to spans and clauses."""

from collections.abc import Iterator
from functools import partial

from graphs.reading.context import apply_rules
from graphs.reading.entities import numerals, pasted
from graphs.reading.entities.alternatives import alternatives
from graphs.reading.entities.arithmetic import banknotes, difference
from graphs.reading.entities.borrowers import Names, Who, name_with_id
from graphs.reading.entities.dates import Calendar, time_of_day
from graphs.reading.entities.figures import sort_numbers
from graphs.reading.entities.payees import Payees, lender_name
from graphs.reading.lexicon import Lexicon, lexicon_for
from graphs.reading.note import Note, ParseContext, Span, SpanKind
from graphs.reading.notes.clauses import Clause, clauses_of
from graphs.reading.tokens import Row, Token, cut, with_meanings, words_of


def preparse(text: str, scene: ParseContext) -> Note:
    lexicon = lexicon_for(words_of(text), scene.country.code)
    row, language = _tokens(text, scene, lexicon), lexicon.local.code
    row = row.rewritten(numerals.dictated_digits, partial(lender_name, names=scene.lender_names))
    apply_rules(row, language, "spelling")
    payees, calendar = Payees(scene.country.code, scene.roster, row), Calendar(scene.today, scene.roster)
    row = row.rewritten(payees.find, calendar.find, time_of_day, numerals.number)
    row = row.rewritten(difference, banknotes, Names(scene.roster).find)
    apply_rules(row, language, "words")
    sort_numbers(row, scene.roster, scene.borrower)
    row = Row(text, [part for token in row for part in _unpasted(token, scene)])
    found = list(row)
    row = row.rewritten(name_with_id).rewritten(alternatives)
    apply_rules(row, language, "facts")
    clauses = clauses_of(row)
    return Note(text, scene, tuple(_spans(found, clauses)), tuple(clauses), tuple(row), language)


def _tokens(text: str, scene: ParseContext, lexicon: Lexicon) -> Row:
    tokens: list[Token] = []
    start = 0
    for block in pasted.pasted_in(text, scene):
        tokens += [*cut(text, start, block.start, lexicon, scene.roster), block]
        start = block.end
    tokens += cut(text, start, len(text), lexicon, scene.roster)
    return with_meanings(Row(text, tokens), lexicon, scene.roster)


def _unpasted(token: Token, scene: ParseContext) -> Iterator[Token]:
    yield from pasted.spelt_out(token, scene) if token.has("pasted") else (token,)


def _spans(tokens: list[Token], clauses: list[Clause]) -> Iterator[Span]:
    ahead = _dates_ahead(clauses)
    for token in tokens:
        if token.has("payment_code"):
            yield _span("address", token, token.value.target if token.value.valid else None)
            if token.value.amount is not None:
                yield _span("sum", token, token.value.amount)
        elif token.has("sum") or (token.has("denied") and isinstance(token.value, numerals.Amount)):
            yield _span("sum", token, token.value.value)
        elif token.has("date"):
            yield _span("date", token, token.value.future if token.start in ahead else token.value.past)
        elif token.has("borrower", "payer") or (token.has("denied") and isinstance(token.value, Who)):
            yield _span("borrower", token, () if token.value.disagree and not token.has("by_id") else token.value.ids)
        else:
            kinds: tuple[SpanKind, ...] = ("phone", "address", "reference")
            yield from (_span(kind, token, token.value) for kind in kinds if token.has(kind))


def _dates_ahead(clauses: list[Clause]) -> set[int]:
    """Where the dates start that are meant in the future. A clause with no tense takes that of the message."""
    only_ahead = any(clause.looks_ahead for clause in clauses) and not any(clause.does("past") for clause in clauses)
    return {token.start for clause in clauses if only_ahead or clause.looks_ahead for token in clause.all("date")}


def _span(kind: SpanKind, token: Token, value: object) -> Span:
    return Span(kind, token.start, token.end, token.text, value)
