"""Running one turn of a person's thread."""

from typing import cast

from langchain_core.runnables import RunnableConfig
from langgraph.types import Command

from graphs.conversation.effects import Conclusion
from graphs.conversation.graph import Conversation
from graphs.conversation.nodes.listen import turn_of
from graphs.conversation.state import Memory, Said, State, Turn
from ledger.store.checkpoints import HeldSaver

STEPS_BESIDE_TRIES = 10


def run_turn(conversation: Conversation, turn: Turn, saver: HeldSaver) -> Conclusion:
    """Nothing is stored: the saver holds the new checkpoint until the turn's transaction flushes it."""
    most_steps = STEPS_BESIDE_TRIES + 2 * turn.ctx.settings.model.max_tries
    config = RunnableConfig(configurable={"thread_id": turn.ctx.thread}, recursion_limit=most_steps)
    said = Said(text=turn.ctx.message.text, button=turn.ctx.message.button)
    memory = cast(Memory, saver.remembered())
    state = conversation.copy({"checkpointer": saver}).invoke(
        # Plain input to a paused thread would drop its interrupt.
        Command(resume=said) if memory.get("paused_on") else State(turn=turn_of(turn, memory, said)),
        config,
        context=turn.with_words(Said(text="", button=None)),
        durability="exit",
    )
    conclusion: Conclusion = state["conclusion"]
    return conclusion
