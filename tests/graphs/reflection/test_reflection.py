import asyncio
import logging
import threading
from pathlib import Path

import pytest
from langchain_core.language_models import FakeListChatModel
from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import BaseTool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command, interrupt
from pydantic import BaseModel

from graphs.reflection import ReflectionAgent

PASS = {"score": 1, "comment": "Good."}
FAIL = {"score": 0, "comment": "Name the capital."}


def scripted(*outputs, seen=None):
    """Gives each output in turn. An exception is raised, and an event is waited for."""
    remaining = iter(outputs)

    def step(given):
        if seen is not None:
            seen.append([message.text for message in given["messages"]])
        output = next(remaining)
        if isinstance(output, Exception):
            raise output
        return output.wait() if isinstance(output, threading.Event) else output

    return RunnableLambda(step)


def graph_of(node, checkpointer=None):
    return StateGraph(MessagesState).add_node("only", node).add_edge(START, "only").compile(checkpointer)


@pytest.fixture
def hang():
    event = threading.Event()
    yield event
    event.set()


@pytest.fixture(params=["invoke", "ainvoke"])
def run(request):
    if request.param == "invoke":
        return lambda agent: agent.invoke("Capital of Kenya?")
    return lambda agent: asyncio.run(agent.ainvoke("Capital of Kenya?"))


def test_the_comment_goes_back_until_an_answer_passes(run):
    asked, judged = [], []
    result = run(ReflectionAgent(scripted("A city.", "Nairobi.", seen=asked), scripted(FAIL, PASS, seen=judged)))
    assert (result.response, result.passed, result.iterations) == ("Nairobi.", True, 2)
    assert [(each["answer"], each["score"]) for each in result.reflections] == [("A city.", 0), ("Nairobi.", 1)]
    assert asked[1][:2] == ["Capital of Kenya?", "A city."]
    assert "Name the capital." in asked[1][2]
    assert judged[1] == ["Capital of Kenya?", "Nairobi."]


def test_with_no_pass_the_best_answer_is_given_not_the_last(run):
    judge = scripted("?", {"mark": -2}, {"mark": 6, "why": "Close."}, {"mark": 3})
    keys = {"score_key": "mark", "comment_key": "why", "threshold": 8}
    result = run(ReflectionAgent(scripted("a", "b", "c", "d"), judge, max_iterations=4, **keys))
    assert (result.response, result.passed, result.iterations) == ("c", False, 4)
    assert result.reflections[2]["comment"] == "Close."


class Marks(BaseModel):
    score: bool


@pytest.mark.parametrize(
    "verdict",
    [
        {"score": True},
        {"score": "7.5"},
        '{"score": 7}',
        AIMessage('Here {it} is:\n```json\n{"score": true, "comment": "a } b"}\n```'),
        AIMessage([{"type": "text", "text": '{"score": 9}'}]),
        {"messages": [("ai", "thinking"), ("ai", '```\n{"score": "True"}\n```')]},
        {"messages": [], "structured_response": Marks(score=True)},
        Marks(score=True),
    ],
)
def test_a_verdict_is_read_in_any_shape(verdict):
    assert ReflectionAgent(scripted("a"), scripted(verdict), threshold=7).invoke("q").passed


@pytest.mark.parametrize(
    "verdict",
    [
        None,
        1,
        [],
        [3],
        "Looks fine",
        {"comment": "Fine"},
        {"score": None},
        {"score": "high"},
        {"score": [1]},
        {"score": float("nan")},
        '{"score": Infinity}',
        '{"score": 1, "comment": "cut sh',
        'It claims {"score": 1}, but I say {"score": 0}',
        RuntimeError("down"),
    ],
)
def test_an_unreadable_verdict_fails_even_at_a_threshold_of_nought(verdict):
    result = ReflectionAgent(scripted("a"), scripted(verdict), threshold=0, max_iterations=1).invoke("q")
    assert (result.response, result.passed, result.reflections[0]["score"]) == ("a", False, None)


def test_an_answer_cannot_mark_itself_through_a_silent_judge():
    agent = ReflectionAgent(scripted('{"score": 1}'), graph_of(lambda state: {}), max_iterations=1)
    assert not agent.invoke("q").passed


@pytest.mark.parametrize("answer", ["a", AIMessage("a"), [AIMessage("a")], {"messages": [("ai", "a")]}])
def test_an_answer_is_read_in_any_shape(answer):
    assert ReflectionAgent(scripted(answer), scripted(PASS)).invoke([("user", "q")]).response == "a"


def test_recited_feedback_is_kept_out_of_the_response():
    parrot = RunnableLambda(lambda given: given["messages"][-1].text + " Nairobi.")
    assert ReflectionAgent(parrot, scripted(FAIL, PASS)).invoke("q").response == "Nairobi."


def test_a_hanging_agent_leaves_the_best_answer_so_far(run, hang):
    result = run(ReflectionAgent(scripted("a", hang), scripted(FAIL), max_execution_time=0.5))
    assert (result.response, result.passed, result.timed_out) == ("a", False, True)


def test_a_hanging_judge_leaves_the_answer_unpassed(run, hang):
    result = run(ReflectionAgent(scripted("a"), scripted(hang), max_execution_time=0.3))
    assert (result.response, result.passed, result.timed_out) == ("a", False, True)


def test_a_hanging_coroutine_is_given_up():
    async def never(given):
        await asyncio.Event().wait()

    agent = ReflectionAgent(RunnableLambda(never), scripted(), max_execution_time=0.05)
    result = asyncio.run(agent.ainvoke("q"))
    assert (result.response, result.iterations, result.timed_out) == ("", 0, True)


def test_an_agents_error_is_raised_only_when_there_is_no_answer_to_give(run):
    assert run(ReflectionAgent(scripted("a", OSError()), scripted(FAIL))).response == "a"
    with pytest.raises(TimeoutError):
        run(ReflectionAgent(scripted(TimeoutError()), scripted(), max_execution_time=30))


def test_drafts_are_marked_in_both_streams():
    def agent():
        return ReflectionAgent(scripted("a", "b"), scripted(FAIL, PASS))

    async def gather():
        return [event async for event in agent().astream("q")]

    events = list(agent().stream("q"))
    assert [(event["type"], event["text"]) for event in events] == [("draft", "a"), ("draft", "b"), ("final", "b")]
    assert asyncio.run(gather()) == events


def test_reflections_are_shown_as_they_happen(capsys, caplog):
    agent = ReflectionAgent(scripted("a", "b"), scripted(FAIL, PASS), show_reflections=True, verbose=True)
    with caplog.at_level(logging.INFO):
        assert [event["type"] for event in agent.stream("q")] == ["draft", "reflection"] * 2 + ["final"]
    assert "Attempt 1: a\nScore: 0.0. Name the capital." in capsys.readouterr().out
    assert "answer 2: 'b'" in caplog.text


def test_as_a_subgraph_it_adds_one_message_and_starts_each_turn_afresh():
    agent = ReflectionAgent(scripted("a", "b", "c", "d"), scripted(FAIL, PASS, FAIL, PASS), max_iterations=2)
    parent, thread = graph_of(agent.graph, InMemorySaver()), {"configurable": {"thread_id": "1"}}
    parent.invoke({"messages": [("user", "one")]}, thread)
    messages = parent.invoke({"messages": [("user", "two")]}, thread)["messages"]
    assert [message.text for message in messages] == ["one", "b", "two", "d"]


def test_a_parents_token_stream_has_drafts_tagged_and_no_word_of_the_judge():
    writer, judge = FakeListChatModel(responses=["a"]), FakeListChatModel(responses=['{"score": 1}'])
    parent = graph_of(ReflectionAgent(model=writer, judge=judge, max_execution_time=30).graph)
    chunks = [chunk for _, chunk in parent.stream({"messages": "q"}, stream_mode="messages", subgraphs=True)]
    assert [(token.text, "draft" in about.get("tags", [])) for token, about in chunks] == [("a", True), ("a", False)]


def test_a_judge_can_pause_for_a_person():
    agent = ReflectionAgent(scripted("a"), RunnableLambda(lambda given: interrupt("Good?")), max_execution_time=30)
    parent, thread = graph_of(agent.graph, InMemorySaver()), {"configurable": {"thread_id": "1"}}
    assert parent.invoke({"messages": "q"}, thread)["__interrupt__"][0].value == "Good?"
    assert parent.invoke(Command(resume=PASS), thread)["messages"][-1].text == "a"


def test_as_a_tool():
    class Trip(BaseModel):
        town: str
        days: int

    echo, judge = RunnableLambda(lambda given: given["messages"][0].text), RunnableLambda(lambda given: PASS)
    plain = ReflectionAgent(echo, judge).as_tool()
    assert isinstance(plain, BaseTool)
    assert plain.invoke("q") == asyncio.run(plain.ainvoke({"question": "q"})) == "q"
    tool = ReflectionAgent(echo, judge, name="plan", description="Plans.", tool_schema=Trip).as_tool()
    assert (tool.name, tool.description, list(tool.args)) == ("plan", "Plans.", ["town", "days"])
    assert tool.invoke({"town": "Pune", "days": 2}) == '{"town": "Pune", "days": 2}'


@pytest.mark.parametrize(
    "wrong", [{"agent": None}, {"judge": None}, {"model": scripted()}, {"max_iterations": 0}, {"max_execution_time": 0}]
)
def test_a_setup_that_cannot_work_is_refused(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        ReflectionAgent(**{"agent": scripted(), "judge": scripted()} | wrong)


def test_the_manuals_example_runs():
    page = (Path(__file__).parents[3] / "docs" / "reflection.md").read_text()
    names = {}
    exec(page.split("```python")[1].split("```")[0], names)
    assert names["result"].passed
