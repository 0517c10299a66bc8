"""The catalogue's actions, as tools for a model.

Every argument can be null, since a model that must give a number makes one up. There are no patterns either: a server
that enforces one has the model invent digits to fit it.
"""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from graphs.catalogue.action import ActionRules, Catalogue
from graphs.catalogue.arguments import declared
from graphs.reading.router import NONE, Guess
from ledger.drafts import Draft
from ledger.people import Person

MOST_TOOLS = 5  # beside those of the grammar's own reading
OTHER = "other"

Call = dict[str, str | None]  # the `intent`, and the sender's words for each of its arguments


class Tool(NamedTuple):
    name: str
    description: str
    arguments: dict[str, tuple[str, ...]]  # each with its only values, if it is a variant

    @classmethod
    def of(cls, action: ActionRules) -> "Tool":
        arguments = {one.name: one.variants for one in declared(action.arguments).values() if one.slot}
        return cls(action.type, action.description, arguments)

    @property
    def schema(self) -> dict[str, Any]:
        properties: dict[str, Any] = {"intent": {"type": "string", "enum": [self.name]}}
        for name, values in self.arguments.items():
            properties[name] = {"type": ["string", "null"]} | ({"enum": [*values, None]} if values else {})
        return _object(properties) | {"description": self.description}

    def __str__(self) -> str:
        arguments = (f"{name}: {'|'.join(values)}" if values else name for name, values in self.arguments.items())
        return f"{self.name}({', '.join(arguments)}): {self.description}"


NO_TOOL = Tool(NONE, "It asks for nothing: small talk, a missed payment, a what-if, an order not to pay", {})
OTHER_TOOL = Tool(OTHER, "It asks the lender for something that is not listed", {})


def tools_for(
    guesses: Sequence[Guess], read: Sequence[Draft], actions: Catalogue, sender: Person, *, every: bool
) -> list[Tool]:
    likeliest = list(dict.fromkeys(guess.action for guess in guesses if guess.label != NONE))
    theirs = [kind for kind, action in actions.items() if sender.role in action.roles]
    kinds = [*(draft.type for draft in read), *likeliest[:MOST_TOOLS], *(theirs if every else ())]
    tools = [Tool.of(actions[kind]) for kind in dict.fromkeys(kinds) if actions[kind].description]
    return [*tools, NO_TOOL] if every else [*tools, NO_TOOL, OTHER_TOOL]


def schema_of(tools: Sequence[Tool]) -> dict[str, Any]:
    calls = {"type": "array", "items": {"anyOf": [tool.schema for tool in tools]}}
    return _object({"actions": calls}) | {"title": "Actions"}


def as_json(calls: Sequence[Call]) -> str:
    return json.dumps({"actions": calls}, ensure_ascii=False)


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
