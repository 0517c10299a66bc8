"""The reflection loop as an object to call, stream, nest in a graph or hand to a model as a tool."""

import json
import logging
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import HumanMessage, MessageLikeRepresentation
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langchain_core.runnables.base import coerce_to_runnable
from langchain_core.tools import BaseTool, StructuredTool
from pydantic import BaseModel, Field

from graphs.reflection.loop import Loop, Reflection, log
from graphs.reflection.verdicts import Rubric

Asked = str | Sequence[MessageLikeRepresentation] | Mapping[str, Any]
Event = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Result:
    response: str  # empty if time ran out before the first answer
    passed: bool
    iterations: int
    reflections: list[Reflection]
    timed_out: bool

    def __str__(self) -> str:
        return self.response


class ToolQuestion(BaseModel):
    question: str = Field(description="The question or task, in full.")


class ReflectionAgent:
    """An agent answers, a judge scores, and the judge's comment goes back to the agent until an answer passes.

    The result is the first answer that passes, or else the best-scored one, marked as not passed.
    """

    def __init__(
        self,
        agent: Runnable[Any, Any] | None = None,
        judge: Runnable[Any, Any] | None = None,
        *,
        model: Runnable[Any, Any] | None = None,
        score_key: str = "score",
        comment_key: str = "comment",
        threshold: float = 1,
        max_iterations: int = 3,
        max_execution_time: float | None = None,
        name: str = "reflection_agent",
        description: str = "Answers a question, and has the answer reviewed and improved before giving it.",
        tool_schema: type[BaseModel] = ToolQuestion,
        show_reflections: bool = False,
        verbose: bool = False,
    ) -> None:
        if agent is not None and model is not None:
            raise ValueError("give an agent or a model, not both")
        writer = agent if model is None else _on_messages(model)
        if writer is None or judge is None:
            raise ValueError("a ReflectionAgent needs an agent or a model, and a judge")
        if max_iterations < 1:
            raise ValueError("max_iterations must be at least 1")
        if max_execution_time is not None and max_execution_time <= 0:
            raise ValueError("max_execution_time must be more than 0 seconds, or None")
        if verbose:
            _show_log()
        self.name, self.description, self.tool_schema = name, description, tool_schema
        self.graph = Loop(
            agent=_runnable(writer),
            judge=_runnable(judge),
            rubric=Rubric(score_key, comment_key, threshold),
            max_iterations=max_iterations,
            max_execution_time=max_execution_time,
            show_reflections=show_reflections,
            verbose=verbose,
        ).compile(name)

    def invoke(self, asked: Asked, config: RunnableConfig | None = None) -> Result:
        return _result(self.graph.invoke(_input(asked), config))

    async def ainvoke(self, asked: Asked, config: RunnableConfig | None = None) -> Result:
        return _result(await self.graph.ainvoke(_input(asked), config))

    def stream(self, asked: Asked, config: RunnableConfig | None = None) -> Iterator[Event]:
        """Each draft as it is written, each reflection if they are shown, and last the final response."""
        state: Any = None
        for mode, chunk in self.graph.stream(_input(asked), config, stream_mode=["custom", "values"]):
            if mode == "values":
                state = chunk
            elif isinstance(chunk, dict):
                yield chunk
        yield _final(state)

    async def astream(self, asked: Asked, config: RunnableConfig | None = None) -> AsyncIterator[Event]:
        state: Any = None
        async for mode, chunk in self.graph.astream(_input(asked), config, stream_mode=["custom", "values"]):
            if mode == "values":
                state = chunk
            elif isinstance(chunk, dict):
                yield chunk
        yield _final(state)

    def as_tool(self) -> BaseTool:
        """The calling model sees only the response. The whole `Result` is the tool message's artifact."""

        def run(*text: str, **arguments: Any) -> tuple[str, Result]:
            result = self.invoke(_question(text, arguments))
            return result.response, result

        async def arun(*text: str, **arguments: Any) -> tuple[str, Result]:
            result = await self.ainvoke(_question(text, arguments))
            return result.response, result

        return StructuredTool(
            name=self.name,
            description=self.description,
            args_schema=self.tool_schema,
            func=run,
            coroutine=arun,
            response_format="content_and_artifact",
        )


def _runnable(given: Runnable[Any, Any]) -> Runnable[Any, Any]:
    return _on_messages(given) if isinstance(given, BaseChatModel) else coerce_to_runnable(given)


def _on_messages(model: Runnable[Any, Any]) -> Runnable[Any, Any]:
    """A chat model takes the list of messages, where a graph takes the mapping that holds it."""
    return RunnableLambda(itemgetter("messages")) | model


def _input(asked: Asked) -> Any:
    if isinstance(asked, str):
        return {"messages": [HumanMessage(asked)]}
    return asked if isinstance(asked, Mapping) else {"messages": list(asked)}


def _question(text: tuple[str, ...], arguments: dict[str, Any]) -> str:
    values = [*text, *arguments.values()]
    if len(values) == 1 and isinstance(values[0], str):
        return values[0]
    return json.dumps(arguments, ensure_ascii=False, default=str)


def _result(state: Mapping[str, Any]) -> Result:
    return Result(state["response"], state["passed"], state["iterations"], state["reflections"], state["timed_out"])


def _final(state: Mapping[str, Any]) -> Event:
    return {"type": "final", "text": state["response"], "passed": state["passed"], "iterations": state["iterations"]}


def _show_log() -> None:
    """Whoever asks for detail should see it, also in a program that has set up no logging."""
    log.setLevel(logging.INFO)
    if not log.hasHandlers():
        log.addHandler(logging.StreamHandler())
