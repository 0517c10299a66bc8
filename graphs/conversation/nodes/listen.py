"""Where a message enters: at the start of an idle thread, and through `ask` or `confirm` on a paused one.

Resuming runs a node again from its first line, so a pause holds its interrupt and has no side effect.
"""

from typing import Literal, TypedDict

from langgraph.runtime import Runtime
from langgraph.types import Command, interrupt

from config.replies import render
from graphs.conversation.open_items import typed_verdict
from graphs.conversation.state import Memory, Said, State, Turn

First = Literal["decide", "extract"]


class Shown(TypedDict):
    """An interrupt's value: the card or question, as its reader sees it."""

    kind: str
    token: str
    text: str
    buttons: dict[str, str]  # each label, by what its tap sends


def ask(state: State, runtime: Runtime[Turn]) -> Command[First]:
    answer: Said = interrupt(_shown(state))
    return _enter(runtime.context, state, answer)


def confirm(state: State, runtime: Runtime[Turn]) -> Command[First]:
    decision: Said = interrupt(_shown(state))
    return _enter(runtime.context, state, decision)


def _shown(state: State) -> Shown | None:
    """`None` on resuming, when the value has been handed out already."""
    item = state.get("newest")
    if item is None:
        return None
    language = state["turn"].ctx.sender.language
    buttons = {data: label.render(language) for label, data in item.buttons()}
    return Shown(kind=item.kind, token=item.token, text=render(item.text, language), buttons=buttons)


def _enter(context: Turn, memory: Memory, said: Said) -> Command[First]:
    entered = State(turn=turn_of(context, memory, said))
    return Command(update=entered, goto=first_step(entered))


def turn_of(context: Turn, memory: Memory, said: Said) -> Turn:
    """A number that is typed just after a menu is a tap on that button."""
    numbered = {str(number): data for number, data in enumerate(memory.get("offered") or (), 1)}
    if button := numbered.get(said["text"].strip()):
        said = Said(text="", button=button)
    return context.with_words(said)


def first_step(state: State) -> First:
    """Whatever the thread waits for, the sender may tap an older card or start something new."""
    ctx, actions = state["turn"].ctx, state["turn"].actions.values()
    is_verdict = typed_verdict(ctx) and not any(action.takes_a_no(ctx) for action in actions)
    return "decide" if ctx.message.button is not None or is_verdict else "extract"
