"""A message with its entities: those that the reader found, and those that take the book to recognise."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

import regex

from config.commands.words import mentions
from config.languages import LANGUAGES
from config.replies import say
from graphs import reading
from graphs.catalogue.groups import group_in
from graphs.catalogue.periods import Period, periods_in
from graphs.context import TurnContext
from graphs.reading.note import Note
from graphs.reading.router import Sender
from graphs.reading.router.features import Mask, masks_of
from ledger.people import Person
from ledger.store.identity import people

_NUMBER = regex.compile(r"(?<![\w,/]|\d\.)D?\d{1,12}(?![\w%/]|[.,]\d)", regex.IGNORECASE)


class Entity(NamedTuple):
    start: int
    end: int
    text: str
    value: Any  # `None` where the words are of that kind, but not valid

    def overlaps(self, others: Iterable["Entity"]) -> bool:
        return any(self.start < other.end and other.start < self.end for other in others)


@dataclass
class Request:
    note: Note
    ctx: TurnContext
    variant: str = ""  # of the action, as in `loan_status.statement`
    pointed: Mapping[str, list[Entity]] | None = None  # what a model chose for each argument
    found: dict[str, list[Entity]] = field(default_factory=dict, repr=False)

    @property
    def text(self) -> str:
        return self.note.text

    @property
    def sender(self) -> Sender:
        return "staff" if self.ctx.sender.is_staff else "borrower"

    def of(self, kind: str) -> list[Entity]:
        if kind not in self.found:
            self.found[kind] = list(KINDS[kind](self))
        return self.found[kind]

    def within(self, text: str) -> "Request":
        """Some of its words, as a request of their own."""
        return Request(reading.preparse(text, self.note.scene), self.ctx, self.variant)

    @property
    def masks(self) -> list[Mask]:
        """A name that a borrower and a colleague share is the borrower's."""
        officers = [one for one in self.of("officer") if not one.overlaps(self.of("borrower"))]
        periods = [one for one in self.of("period") if not one.overlaps(self.of("day"))]
        branches = [one for one in self.of("branch") if not one.overlaps(self.of("officer"))]
        named = {"group": self.of("group"), "officer": officers, "branch": branches, "period": periods}
        return [(one.start, one.end, kind) for kind, found in named.items() for one in found] + masks_of(self.note)


def _spans(note: Note, *kinds: str) -> Iterator[Entity]:
    return (Entity(span.start, span.end, span.text, span.value) for span in note.spans if span.kind in kinds)


def _named(text: str, names: Mapping[str, Any]) -> Iterator[Entity]:
    """Where these names stand as whole words. Of "Ravi Kumar" and "Ravi", the longer counts."""
    folded, found = text.casefold(), list[Entity]()
    for name in sorted((name for name in names if name.casefold() in folded), key=len, reverse=True):
        for match in regex.finditer(rf"(?i)(?<!\w){regex.escape(name)}(?!\w)", text):
            if not (entity := Entity(*match.span(), match[0], names[name])).overlaps(found):
                found.append(entity)
    return iter(sorted(found))


def _borrowers(request: Request) -> Iterator[Entity]:
    """A mere likeness of a name gives way to a group or a colleague, and an unknown name to a known one."""
    roster, taken = request.note.scene.roster, request.of("group")
    named = [one for one in _spans(request.note, "borrower") if not one.overlaps(taken)]
    exact = [one for one in named if one.text in roster or any(map(roster.has_name, one.text.casefold().split()))]
    if not request.ctx.sender.is_staff:
        return iter(exact)
    named = [one for one in named if one in exact or not one.overlaps(request.of("officer"))]
    ids = [one._replace(value=(one.text,)) for one in request.of("number") if one.text in roster]
    return iter(exact or ids[:1] or [one for one in named if one.value] or named)


def _sums(request: Request) -> Iterator[Entity]:
    return (one for one in _spans(request.note, "sum") if not one.overlaps(request.of("borrower")))


def _figures(request: Request) -> Iterator[Entity]:
    """Where a sum must be, a bare number will do, though the reader passed it over."""
    taken = [*request.of("borrower"), *_spans(request.note, "date", "phone", "reference")]
    bare = (one for one in request.of("number") if one.text.isdigit() and not one.overlaps(taken))
    return iter(request.of("sum") or [one._replace(value=Decimal(one.text)) for one in bare])


def _numbers(request: Request) -> Iterator[Entity]:
    return (Entity(*found.span(), found[0], found[0].upper()) for found in _NUMBER.finditer(request.text))


def _days(request: Request, ahead: bool) -> Iterator[Entity]:
    for token in (token for clause in request.note.clauses for token in clause.all("date")):
        yield Entity(token.start, token.end, token.text, token.value.future if ahead else token.value.past)


def _periods(request: Request, ahead: bool) -> Iterator[Entity]:
    """Days that are named go before a week or a month, and two of them are the ends of a period."""
    ahead = ahead and not any(clause.does("past") for clause in request.note.clauses)
    if days := [one for one in _days(request, ahead) if one.value]:
        period = Period(min(one.value for one in days), max(one.value for one in days))
        found = [(days[0].start, days[-1].end, period)]
    else:
        found = list(periods_in(request.note, ahead=ahead))
    for start, end, period in found:
        is_open_ended = len(days) < 2 and mentions("period.since", request.text)
        until = max(period.last, request.note.scene.today) if is_open_ended else period.last
        yield Entity(start, end, request.text[start:end], Period(period.first, until))


def colleagues(ctx: TurnContext) -> list[Person]:
    return [one for one in people.staff(ctx.db) if ctx.sender.may_see(one)] if ctx.sender.is_staff else []


def _officers(request: Request) -> Iterator[Entity]:
    """Of any branch, so that one outside the sender's rights is refused rather than passed over."""
    staff = people.staff(request.ctx.db)
    first_names = [one.id.split()[0] for one in staff]
    short = {name: one.id for name, one in zip(first_names, staff, strict=True) if first_names.count(name) == 1}
    return _named(request.text, short | {one.id: one.id for one in staff})


def _people(request: Request) -> Iterator[Entity]:
    borrowers = (one._replace(value=one.value[0]) for one in request.of("borrower") if len(one.value) == 1)
    return iter(request.of("officer") or list(borrowers))


def _groups(request: Request) -> Iterator[Entity]:
    if request.ctx.sender.is_staff and (named := group_in(request.text, request.ctx)):
        yield Entity(named.start, named.end, request.text[named.start : named.end], named.group)


def _branches(request: Request) -> Iterator[Entity]:
    """The one that is named, or else that of the group or the officer that is."""
    ctx = request.ctx
    if not ctx.sender.is_staff:
        return
    yield from _named(request.text, {name: name for name in people.countries_of_branches(ctx.db)})
    if request.of("group") and (named := group_in(request.text, ctx)):
        yield request.of("group")[0]._replace(value=named.branch)
    yield from (one._replace(value=people.get(ctx.db, one.value).branch) for one in request.of("officer"))


def _languages(request: Request) -> Iterator[Entity]:
    names = {name: code for code in LANGUAGES for name in say("common.language_names").render(code).split(", ")}
    # "en" and "hi" are also words, so they count only by themselves or last.
    return (one for one in _named(request.text, names) if len(one.text) > 2 or one.start > 0)


KINDS: dict[str, Callable[[Request], Iterable[Entity]]] = {
    "borrower": _borrowers,
    "sum": _sums,
    "figure": _figures,
    "number": _numbers,
    "day": lambda request: _days(request, ahead=False),
    "coming_day": lambda request: _days(request, ahead=True),
    "period": lambda request: _periods(request, ahead=False),
    "coming_period": lambda request: _periods(request, ahead=True),
    "phone": lambda request: _spans(request.note, "phone"),
    "payee": lambda request: _spans(request.note, "phone", "address"),
    "code": lambda request: _spans(request.note, "reference"),
    "officer": _officers,
    "person": _people,
    "group": _groups,
    "branch": _branches,
    "language": _languages,
}
