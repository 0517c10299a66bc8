"""The graph: begin, then answer and review until an answer passes or tries or time run out, then finish."""

import logging
import math
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, TypedDict

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langchain_core.runnables.config import merge_configs
from langgraph.config import get_stream_writer
from langgraph.constants import TAG_NOSTREAM
from langgraph.errors import GraphBubbleUp
from langgraph.graph import END, START, StateGraph, add_messages
from langgraph.graph.state import CompiledStateGraph

from graphs.reflection.deadline import OutOfTime, acall, call
from graphs.reflection.verdicts import Rubric, Verdict, last_message

log = logging.getLogger("graphs.reflection")

FEEDBACK = "A reviewer did not accept that answer. {comment}\nAnswer the question again. Give only the new answer."


class Reflection(TypedDict):
    """One answer and its review. A plain mapping, so that any checkpointer can keep it."""

    iteration: int
    answer: str
    score: float | None
    comment: str
    passed: bool


class Question(TypedDict):
    messages: Annotated[list[AnyMessage], add_messages]


class Outcome(Question):
    response: str
    passed: bool
    iterations: int
    reflections: list[Reflection]
    timed_out: bool


class State(Outcome):
    draft: str | None  # the answer that waits for its review
    left_s: float | None


Update = dict[str, Any]


@dataclass(frozen=True)
class Loop:
    agent: Runnable[Any, Any]
    judge: Runnable[Any, Any]
    rubric: Rubric
    max_iterations: int
    max_execution_time: float | None
    show_reflections: bool
    verbose: bool

    def compile(self, name: str) -> CompiledStateGraph[State, None, Question, Outcome]:
        graph = StateGraph(State, input_schema=Question, output_schema=Outcome)
        graph.add_node("begin", self._begin)
        graph.add_node("answer", _node(self.agent, "draft", _for_agent, self._answered))
        graph.add_node("review", _node(self.judge, TAG_NOSTREAM, _for_judge, self._reviewed))
        graph.add_node("finish", _finish)
        graph.add_edge(START, "begin")
        graph.add_edge("begin", "answer")
        graph.add_conditional_edges("answer", _after_answer, ["review", "finish"])
        graph.add_conditional_edges("review", self._after_review, ["answer", "finish"])
        graph.add_edge("finish", END)
        return graph.compile(name=name)

    def _begin(self, state: State) -> Update:
        """Under a checkpointer the last run's keys are still there."""
        return {"reflections": [], "draft": None, "timed_out": False, "left_s": self.max_execution_time}

    def _answered(self, state: State, asked: list[AnyMessage], output: Any) -> Update:
        iteration = len(state["reflections"]) + 1
        if isinstance(output, OutOfTime):
            self._log("answer %d ran out of time", iteration)
            return {"draft": None}
        if isinstance(output, Exception):
            if not state["reflections"]:
                raise output
            log.warning("answer %d failed with %s, so an earlier one stands", iteration, type(output).__name__)
            return {"draft": None}
        message = last_message(output)
        if message is None:
            raise TypeError(f"the agent must answer with messages, a message or a string, not {output!r:.80}")
        # An agent that adds nothing ends on the feedback, and a weak model may recite it.
        draft = message.text.replace(asked[-1].text, "").strip() if state["reflections"] else message.text
        self._log("answer %d: %r", iteration, draft)
        get_stream_writer()({"type": "draft", "iteration": iteration, "text": draft})
        return {"draft": draft}

    def _reviewed(self, state: State, asked: list[AnyMessage], output: Any) -> Update:
        if isinstance(output, Exception):
            verdict = Verdict(None, f"The judge gave no verdict ({type(output).__name__}).")
        else:
            verdict = self.rubric.read(output, asked[-1])
        reflection = Reflection(
            iteration=len(state["reflections"]) + 1,
            answer=state["draft"] or "",
            score=verdict.score,
            comment=verdict.comment,
            passed=verdict.passed,
        )
        self._log("review %d: %s, from %r", reflection["iteration"], verdict, output)
        if self.show_reflections:
            print("Attempt {iteration}: {answer}\nScore: {score}. {comment}".format_map(reflection), flush=True)
            get_stream_writer()({"type": "reflection", **reflection})
        return {"reflections": [*state["reflections"], reflection], "draft": None}

    def _after_review(self, state: State) -> str:
        tries_spent = len(state["reflections"]) >= self.max_iterations
        return "finish" if state["reflections"][-1]["passed"] or tries_spent or state["timed_out"] else "answer"

    def _log(self, message: str, *values: object) -> None:
        if self.verbose:
            log.info(message, *values)


def _node(
    runnable: Runnable[Any, Any],
    tag: str,
    ask: Callable[[State], list[AnyMessage]],
    take: Callable[[State, list[AnyMessage], Any], Update],
) -> Runnable[State, Update]:
    """One call within the time that is left, for both `invoke` and `ainvoke`. `take` gets its output or its error."""

    def taken(state: State, asked: list[AnyMessage], output: Any, started: float) -> Update:
        if isinstance(output, GraphBubbleUp):  # an interrupt() belongs to whoever runs the graph
            raise output
        if state["left_s"] is None:
            return take(state, asked, output)
        left_s = state["left_s"] - (time.monotonic() - started)
        timed_out = left_s <= 0 or isinstance(output, OutOfTime)
        return take(state, asked, output) | {"left_s": left_s, "timed_out": timed_out}

    def run(state: State, config: RunnableConfig) -> Update:
        asked, started = ask(state), time.monotonic()
        try:
            output = call(runnable, {"messages": [*asked]}, merge_configs(config, {"tags": [tag]}), state["left_s"])
        except Exception as error:
            output = error
        return taken(state, asked, output, started)

    async def arun(state: State, config: RunnableConfig) -> Update:
        asked, started = ask(state), time.monotonic()
        tagged = merge_configs(config, {"tags": [tag]})
        try:
            output = await acall(runnable, {"messages": [*asked]}, tagged, state["left_s"])
        except Exception as error:
            output = error
        return taken(state, asked, output, started)

    return RunnableLambda(run, arun)


def _for_agent(state: State) -> list[AnyMessage]:
    messages = list(state["messages"])
    for reflection in state["reflections"]:
        comment = reflection["comment"] if reflection["score"] is not None else "Check it for mistakes."
        messages += [AIMessage(reflection["answer"]), HumanMessage(FEEDBACK.format(comment=comment))]
    return messages


def _for_judge(state: State) -> list[AnyMessage]:
    return [*state["messages"], AIMessage(state["draft"] or "", id=str(uuid.uuid4()))]


def _after_answer(state: State) -> str:
    return "finish" if state["draft"] is None else "review"


def _finish(state: State) -> Update:
    best = max(state["reflections"], key=_rank, default=None)
    response = best["answer"] if best else ""
    return {
        "messages": [AIMessage(response)],
        "response": response,
        "passed": bool(best and best["passed"]),
        "iterations": len(state["reflections"]),
    }


def _rank(reflection: Reflection) -> tuple[bool, float]:
    return reflection["passed"], -math.inf if reflection["score"] is None else reflection["score"]
