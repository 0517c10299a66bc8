"""The conversation's nodes, and the edges between them."""

from collections.abc import Callable
from typing import Any, Literal, Protocol, get_args

from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

from graphs.conversation.closing import completed
from graphs.conversation.memory import remembered
from graphs.conversation.nodes.conclude import act, hand_over, refuse
from graphs.conversation.nodes.decide import decide
from graphs.conversation.nodes.extract import extract, reflect
from graphs.conversation.nodes.listen import ask, confirm, first_step
from graphs.conversation.nodes.propose import MOST_FRUITLESS_QUESTIONS, propose, question_due
from graphs.conversation.nodes.validate import validate
from graphs.conversation.state import State, Turn

Conversation = CompiledStateGraph[State, Turn, State, State]
Checked = Literal["reflect", "refuse", "hand_over", "propose", "act"]
Rest = Literal["ask", "confirm", "__end__"]


class Node(Protocol):
    def __call__(self, state: State) -> State: ...


class Step(Protocol):
    def __call__(self, state: State) -> Command[Any]: ...


def build_conversation() -> Conversation:
    """Each node names the next in a `Command`, which costs half of what a conditional edge does."""
    graph = StateGraph(State, context_schema=Turn)
    graph.add_conditional_edges(START, first_step)
    graph.add_node(ask)
    graph.add_node(confirm)
    for reader in (extract, reflect):
        graph.add_node(reader).add_edge(reader.__name__, "validate")
    graph.add_node("validate", _then(validate, _after_validation), destinations=get_args(Checked))
    graph.add_node("decide", _then(_concluding(decide), _after_decision), destinations=("validate", *get_args(Rest)))
    for ending in (propose, act, refuse, hand_over):
        graph.add_node(ending.__name__, _then(_concluding(ending), _rest), destinations=get_args(Rest))
    return graph.compile(name="conversation")


def _then(node: Node, following: Callable[[State], str]) -> Step:
    def step(state: State) -> Command[Any]:
        update = node(state)
        return Command(update=update, goto=following(state | update))

    return step


def _concluding(node: Node) -> Node:
    def conclude(state: State) -> State:
        update = node(state)
        if "conclusion" not in update:
            return update
        conclusion = completed(update["conclusion"], state | update)
        return update | {"conclusion": conclusion} | remembered(state, conclusion, state["turn"])

    return conclude


def _after_validation(state: State) -> Checked:
    if state["misreads"]:
        return "reflect"
    case, validation = state["case"], state["validation"]
    step = validation.next_step(case.consent, case.ctx.approver)
    if step == "refuse" or (case.request and case.request.state != "open"):
        return "refuse"
    if step == "ask" and question_due(case, validation)[0].number > MOST_FRUITLESS_QUESTIONS:
        return "hand_over"
    return "act" if step == "act" else "propose"


def _after_decision(state: State) -> Literal["validate", "ask", "confirm", "__end__"]:
    return _rest(state) if "conclusion" in state else "validate"


def _rest(state: State) -> Rest:
    newest = state["newest"]
    if newest is None:
        return "__end__"
    return "ask" if newest.kind == "question" else "confirm"
