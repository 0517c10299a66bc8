"""Exact commands: the forms in each language's `commands/exact.toml`, which need no guess."""

from collections.abc import Sequence
from dataclasses import replace

from config.commands import commands_in, heard_all
from graphs.catalogue.action import Catalogue
from graphs.catalogue.request import Request
from ledger.drafts import Draft

TOPIC = "exact"


def commanded(request: Request, actions: Catalogue) -> Sequence[Draft]:
    for label in commands_in(TOPIC):
        kind, _, variant = label.partition(".")
        for slots in heard_all(f"{TOPIC}.{label}", request.text):
            action = actions.get(kind)
            if action is None or not action.is_for(request.ctx.sender):
                continue
            is_a_question = "text" in slots and request.text.rstrip().endswith("?") and not action.passes_words_on
            fits = not is_a_question and all(_is_a(name, words, request) for name, words in slots.items())
            if fits and (drafts := action.drafts_for(replace(request, variant=variant))):
                return drafts
    return ()


def _is_a(kind: str, words: str, request: Request) -> bool:
    """A placeholder is named after a kind of entity, or is `{text}`. Digits stand for an id, known or not."""
    if kind == "text" or (kind == "borrower" and words.isdigit()):
        return True
    return any(entity.text.casefold() == words.casefold().lstrip("#") for entity in request.of(kind))
