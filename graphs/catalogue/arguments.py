"""An action's arguments: their types, and filling them from a message's entities."""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from typing import Annotated, Any, NamedTuple, Self, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict

from config.commands.words import words_beside
from config.languages import LANGUAGES
from config.replies import Phrase, say, verbatim
from graphs import reading
from graphs.catalogue.periods import Period
from graphs.catalogue.request import Entity, Request, colleagues
from graphs.checks import MOST_CHOICES
from graphs.context import TurnContext
from graphs.findings import Choice, Missing
from graphs.reading.entities import qr
from ledger.drafts import Doubt, Draft
from ledger.store.lending import rounds

LONGEST_TEXT = 300  # characters of a reason


@dataclass(frozen=True)
class Slot:
    """Marks an argument that the sender gives. One with no slot is set by code."""

    kind: str  # of entity, from `request.KINDS`; or `TEXT` or `VARIANT`
    only_if_pointed: bool = False  # it takes a grammar or a model to tell it from another of its kind


TEXT, VARIANT = "text", "variant"
Variant = Slot(VARIANT)

# These are fields of the draft itself, and are `None` until they are known.
Borrower = Annotated[str | None, Slot("borrower")]
Sum = Annotated[Decimal | None, Slot("sum")]
PartOfSum = Annotated[Decimal | None, Slot("sum", only_if_pointed=True)]
Day = Annotated[dt.date | None, Slot("day")]
ComingDay = Annotated[dt.date | None, Slot("coming_day")]
Phone = Annotated[str | None, Slot("phone")]
Payee = Annotated[str | None, Slot("payee")]
Code = Annotated[str | None, Slot("code")]

# These are stored as text in the draft's details.
Officer = Annotated[str, Slot("officer")]
Somebody = Annotated[str, Slot("person")]
Group = Annotated[str, Slot("group")]
Branch = Annotated[str, Slot("branch")]
Language = Annotated[str, Slot("language")]
Number = Annotated[str, Slot("number")]
Text = Annotated[str, Slot(TEXT)]
PastPeriod = Annotated[Period | None, BeforeValidator(Period.parse), Slot("period")]
ComingPeriod = Annotated[Period | None, BeforeValidator(Period.parse), Slot("coming_period")]


class Argument(NamedTuple):
    name: str  # as it is stored
    slot: Slot | None
    is_required: bool
    variants: tuple[str, ...] = ()

    @property
    def is_a_detail(self) -> bool:
        return self.name not in Draft.model_fields

    @property
    def names_the_subject(self) -> bool:
        return self.is_required and self.is_a_detail and self.slot not in (None, Slot(TEXT))


class Arguments(BaseModel):
    """Each action declares a subclass. An argument with no default is asked for."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    @classmethod
    def of(cls, draft: Draft) -> Self:
        stored = draft.details | dict(draft)
        return cls.model_validate({name: stored[name] for name in declared(cls) if name in stored})


@cache
def declared(model: type[Arguments]) -> dict[str, Argument]:
    found = {}
    for name, field in model.model_fields.items():
        slot = next((one for one in field.metadata if isinstance(one, Slot)), None)
        variants = get_args(field.annotation) if slot == Variant else ()
        found[field.alias or name] = Argument(field.alias or name, slot, field.is_required(), variants)
    return found


def entities_for(argument: Argument, request: Request) -> list[Entity]:
    if argument.slot is None or argument.slot.kind in (TEXT, VARIANT):
        return []
    return request.of("figure" if argument.slot.kind == "sum" and argument.is_required else argument.slot.kind)


def filled(draft: Draft, model: type[Arguments], request: Request) -> Draft:
    """Each argument takes the entity of its kind, or the one that a model pointed at."""
    for argument in declared(model).values():
        if request.variant in argument.variants:
            draft = draft.with_details(**{argument.name: request.variant})
        elif request.pointed is not None:
            draft = _with(draft, argument, request.pointed.get(argument.name, []), request)
        elif argument.slot and not argument.slot.only_if_pointed:
            entities = entities_for(argument, request)
            if argument.name == "borrower" and not entities and "amount" not in declared(model):
                entities = _unknown_ids(request)
            draft = _with(draft, argument, entities, request)
    return draft


def _unknown_ids(request: Request) -> list[Entity]:
    """Where no sum is wanted, a number of an id's length is somebody whom the book lacks."""
    numbers = (
        one for one in request.of("sum") if one.text.isdigit() and request.note.scene.roster.has_ids_like(one.text)
    )
    return [one._replace(value=()) for one in numbers][:1]


def _with(draft: Draft, argument: Argument, entities: Sequence[Entity], request: Request) -> Draft:
    name, values = argument.name, list(dict.fromkeys(entity.value for entity in entities))
    if not entities:
        return draft
    if argument.is_a_detail:
        return draft.with_details(**{name: str(values[0])})
    if name == "borrower":
        return _with_borrower(draft, entities, request.ctx)
    if values == [None] or len(values) > 1:
        said, choices = " / ".join(entity.text for entity in entities), tuple(map(str, filter(None, values)))
        field = "amount" if name == "advance" else name
        doubt = Doubt(field=field, kind="ambiguous" if choices else "invalid", said=said, choices=choices)
        return draft.settled(doubts=(*draft.doubts, doubt))
    if name == "amount":
        return _with_sum(draft, entities[0], request)
    draft = draft.settled(**{name: values[0]})
    return _with_method(draft, request) if argument.slot == Slot("payee") else draft


def _with_borrower(draft: Draft, entities: Sequence[Entity], ctx: TurnContext) -> Draft:
    fields = borrower_fields(entities)
    if ctx.sender.is_staff:
        return draft.settled(**fields)
    # A borrower is told nothing of who else is in the book, not even as choices.
    ids = [one for entity in entities for one in entity.value]
    return draft.settled(borrower=ids[0]) if ids and ctx.sender.id not in ids else draft


def borrower_fields(named: Sequence[Any]) -> dict[str, Any]:
    """A draft's borrower from the entities or spans that name them, or the doubt that they leave."""
    if not named:
        return {}
    said = " ".join(span.text for span in named)
    fitting = [one for one in named[0].value if all(one in span.value for span in named)]
    if len(fitting) == 1:
        return {"borrower": fitting[0]}
    choices = tuple(fitting or dict.fromkeys(one for span in named for one in span.value))
    kind: Any = "ambiguous" if fitting else "disagree" if choices else "unknown"
    return {"doubts": (Doubt(field="borrower", kind=kind, said=said, choices=choices),)}


def _with_sum(draft: Draft, entity: Entity, request: Request) -> Draft:
    """With its currency, as the reader takes the answer to "How much?"."""
    asked = (Draft(type="record_repayment"),)
    (answered,) = reading.answer(request.within(entity.text).note, asked, 0, "amount") or asked
    return draft.settled(amount=entity.value, currency=answered.currency)


def _with_method(draft: Draft, request: Request) -> Draft:
    draft = draft.settled(method="qr_code" if "@" in str(draft.target) else "mobile")
    code = qr.find(request.text)
    if code is None or code.target != draft.target:
        return draft
    if code.amount is not None and draft.amount not in (None, code.amount):
        doubt = Doubt(field="amount", kind="disagree", choices=(str(draft.amount), str(code.amount)))
        return draft.settled(link=code.payload, amount=None, doubts=(*draft.doubts, doubt))
    return draft.settled(link=code.payload, amount=draft.amount or code.amount)


def missing(draft: Draft, model: type[Arguments], ctx: TurnContext) -> Iterator[Missing]:
    """A question for each required argument that the sender has not given."""
    for argument in declared(model).values():
        name = argument.name
        is_given = name in draft.details if argument.is_a_detail else getattr(draft, name) is not None
        if argument.slot and argument.is_required and not is_given:
            variants = [(say(f"ask.{name}_{variant}"), variant) for variant in argument.variants]
            offered = (variants or _choices(argument.slot.kind, ctx))[:MOST_CHOICES]
            choices = (Choice(label, {"details": {**draft.details, name: value}}) for label, value in offered)
            yield Missing(name, say(f"ask.{name}"), tuple(choices))


def _choices(kind: str, ctx: TurnContext) -> list[tuple[Phrase, str]]:
    match kind:
        case "officer":
            return [(verbatim(one), one.id) for one in colleagues(ctx) if one != ctx.sender and one.is_active]
        case "group":
            return [(verbatim(group), group) for group in sorted(rounds.groups_of(ctx.db, ctx.sender.branch))]
        case "language":
            return [(verbatim(say("common.language_name").render(code)), code) for code in LANGUAGES]
    return []


def answered(draft: Draft, argument: Argument, request: Request) -> Draft | None:
    """The draft with a typed answer about one of its details, or `None` if the message is no answer."""
    if argument.slot == Slot(TEXT):
        is_business = any(
            one.amount or one.borrower or one.target for one in reading.read_by_grammar(request.note).drafts
        )
        words = " ".join(request.text.split())[:LONGEST_TEXT]
        return draft.with_details(**{argument.name: words}) if words and not is_business else None
    entities = entities_for(argument, request)
    if argument.slot == Slot("group") and words_beside(request.text, entities, "group.kind", "memory.around"):
        return None  # "Tumaini all paid" is a note of its own
    has_a_sum = any(not one.overlaps(entities) for one in request.of("sum"))
    return _with(draft, argument, entities, request) if entities and not has_a_sum else None
