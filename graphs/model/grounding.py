"""Turning what the model pointed at into drafts. A value counts only if it is an entity of the right kind."""

from collections.abc import Sequence
from dataclasses import replace

from graphs.catalogue.action import ActionRules, Catalogue
from graphs.catalogue.arguments import LONGEST_TEXT, TEXT, VARIANT, Argument, declared, entities_for
from graphs.catalogue.request import Entity, Request
from graphs.findings import Misread
from graphs.model.tools import OTHER, Call
from graphs.reading.router import NONE
from ledger.drafts import Draft


def ground(calls: Sequence[Call], request: Request, actions: Catalogue) -> tuple[list[Draft], list[Misread]]:
    drafts, faults = list[Draft](), list[Misread]()
    for call in {repr(call): call for call in calls}.values():
        intent = call.get("intent") or ""
        action = actions.get(intent)
        if intent == OTHER:
            faults.append(Misread("intent", "every tool is now listed: choose one of them, or none"))
        elif action and action.description and action.is_for(request.ctx.sender):
            drafts += action.drafts_for(_pointed(call, action, request, faults))
        elif intent != NONE:
            faults.append(Misread("intent", f"this sender cannot mean {intent[:40]}"))
    return drafts, faults


def _pointed(call: Call, action: ActionRules, request: Request, faults: list[Misread]) -> Request:
    pointed, variant = {}, ""
    for name, argument in declared(action.arguments).items():
        quote, entities = call.get(name), entities_for(argument, request)
        options = ", ".join(f'"{entity.text}"' for entity in entities)
        if argument.slot is None or (name == "borrower" and not request.ctx.sender.is_staff and not entities):
            continue  # a borrower speaks of their own loan
        if argument.slot.kind == VARIANT:
            variant = quote or ""
        elif not quote:
            if entities and argument.is_required:
                faults.append(Misread(name, f"it is null, but the message has {options}"))
        elif entity := _matching(quote, argument, request):
            pointed[name] = [entity]
        else:
            advice = f"Use {options + ' or ' if entities else ''}null"
            faults.append(Misread(name, f'"{quote[:LONGEST_TEXT]}" is not the {name} in the message. {advice}'))
    return replace(request, variant=variant, pointed=pointed)


def _matching(quote: str, argument: Argument, request: Request) -> Entity | None:
    """By its words, or by its value, since a model writes 5000 for "5k"."""
    words = quote.casefold().strip()[:LONGEST_TEXT]
    if argument.slot and argument.slot.kind == TEXT:
        start = request.text.casefold().find(words)
        said = request.text[start : start + len(words)]
        return Entity(start, start + len(words), said, said) if start >= 0 else None
    values = [entity.value for entity in entities_for(argument, request.within(words)) if entity.value]
    for entity in entities_for(argument, request):
        if words in (entity.text.casefold(), str(entity.value).casefold()) or values == [entity.value]:
            return entity
    return None
