"""What a LangGraph bot costs before it does anything: six empty nodes on AsyncSqliteSaver, with default settings."""

import asyncio
from typing import TypedDict

from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, StateGraph

from benchmarks.made_up_lender import Stopwatch


class State(TypedDict):
    text: str


async def nothing(state: State) -> dict:
    return {}


async def turn_ms(path, senders, turns_each):
    graph = StateGraph(State).add_sequence([(f"node{number}", nothing) for number in range(6)]).add_edge(START, "node0")
    async with AsyncSqliteSaver.from_conn_string(str(path)) as saver:
        bot = graph.compile(checkpointer=saver)

        async def send(sender, turns):
            for _ in range(turns):
                await bot.ainvoke({"text": "8832 paid 500"}, {"configurable": {"thread_id": str(sender)}})

        await send("warm-up", 3)
        stopwatch = Stopwatch()
        await asyncio.gather(*(send(sender, turns_each) for sender in range(senders)))
        return stopwatch.each_ms(senders * turns_each)
