"""The conversation's nodes, and the roads between them."""

from typing import Literal, Protocol

from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import interrupt

from graphs.conversation.answering import typed_verdict
from graphs.conversation.concluding import act, hand_over, refuse
from graphs.conversation.deciding import decide
from graphs.conversation.extracting import extract, preparse, reflect
from graphs.conversation.proposing import MOST_FRUITLESS_QUESTIONS, propose, question_due
from graphs.conversation.remembering import remembered
from graphs.conversation.state import State, Turn
from graphs.conversation.validating import validate

Conversation = CompiledStateGraph[State, Turn, State, State]
Rest = Literal["ask", "confirm", "__end__"]


class Node(Protocol):
    def __call__(self, state: State, runtime: Runtime[Turn]) -> State: ...


def build_conversation() -> Conversation:
    graph = StateGraph(State, context_schema=Turn)
    for step in (preparse, extract, validate, reflect):
        graph.add_node(step)
    for ending in (decide, propose, act, refuse, hand_over):
        graph.add_node(ending.__name__, _remembering(ending))
    for pause in ("ask", "confirm"):
        graph.add_node(pause, _wait)

    for start in (START, "ask", "confirm"):
        graph.add_conditional_edges(start, _on_message)
    graph.add_edge("preparse", "extract")
    graph.add_edge("extract", "validate")
    graph.add_conditional_edges("validate", _after_validation)
    graph.add_edge("reflect", "validate")
    graph.add_conditional_edges("decide", _after_decision)
    for name in ("propose", "act", "refuse", "hand_over"):
        graph.add_conditional_edges(name, _rest)
    return graph.compile(name="conversation")


def _wait(state: State) -> State:
    """Resuming runs a node again from its first line, so this one holds the interrupt and nothing else."""
    interrupt(state["paused_on"])
    return {}


def _remembering(node: Node) -> Node:
    def remember(state: State, runtime: Runtime[Turn]) -> State:
        update = node(state, runtime)
        return update | remembered(state, update["conclusion"], runtime.context) if "conclusion" in update else update

    return remember


def _on_message(state: State, runtime: Runtime[Turn]) -> Literal["decide", "preparse"]:
    desk, actions = runtime.context.desk, runtime.context.actions.values()
    is_verdict = typed_verdict(desk) and not any(action.takes_a_no(desk) for action in actions)
    return "decide" if desk.message.button is not None or is_verdict else "preparse"


def _after_validation(state: State) -> Literal["reflect", "refuse", "hand_over", "propose", "act"]:
    if state["misreads"]:
        return "reflect"
    case, vetting = state["case"], state["vetting"]
    step = vetting.next_step(case.consent, case.desk.approver)
    if step == "refuse" or (case.request and case.request.state != "open"):
        return "refuse"
    if step == "ask" and question_due(case, vetting)[0].number > MOST_FRUITLESS_QUESTIONS:
        return "hand_over"
    return "act" if step == "act" else "propose"


def _after_decision(state: State) -> Literal["validate", "ask", "confirm", "__end__"]:
    return _rest(state) if "conclusion" in state else "validate"


def _rest(state: State) -> Rest:
    newest = state["newest"]
    if newest is None:
        return "__end__"
    return "ask" if newest.kind == "question" else "confirm"
