"""The conversation's nodes, and the edges between them."""

from typing import Literal, Protocol

from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from graphs.conversation.closing import completed
from graphs.conversation.memory import remembered
from graphs.conversation.nodes.conclude import act, hand_over, refuse
from graphs.conversation.nodes.decide import decide
from graphs.conversation.nodes.extract import extract, preparse, reflect
from graphs.conversation.nodes.listen import ask, begin, confirm
from graphs.conversation.nodes.propose import MOST_FRUITLESS_QUESTIONS, propose, question_due
from graphs.conversation.nodes.validate import validate
from graphs.conversation.state import State, Turn

Conversation = CompiledStateGraph[State, Turn, State, State]
Rest = Literal["ask", "confirm", "__end__"]


class Node(Protocol):
    def __call__(self, state: State) -> State: ...


def build_conversation() -> Conversation:
    graph = StateGraph(State, context_schema=Turn)
    for step in (begin, ask, confirm):
        graph.add_node(step)
    for node in (preparse, extract, validate, reflect):
        graph.add_node(node)
    for ending in (decide, propose, act, refuse, hand_over):
        graph.add_node(ending.__name__, _concluding(ending))

    graph.add_edge(START, "begin")
    graph.add_edge("preparse", "extract")
    graph.add_edge("extract", "validate")
    graph.add_conditional_edges("validate", _after_validation)
    graph.add_edge("reflect", "validate")
    graph.add_conditional_edges("decide", _after_decision)
    for name in ("propose", "act", "refuse", "hand_over"):
        graph.add_conditional_edges(name, _rest)
    return graph.compile(name="conversation")


def _concluding(node: Node) -> Node:
    def conclude(state: State) -> State:
        update = node(state)
        if "conclusion" not in update:
            return update
        conclusion = completed(update["conclusion"], state | update)
        return update | {"conclusion": conclusion} | remembered(state, conclusion, state["turn"])

    return conclude


def _after_validation(state: State) -> Literal["reflect", "refuse", "hand_over", "propose", "act"]:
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
