"""Running one turn of a person's thread."""

from langchain_core.runnables import RunnableConfig
from langgraph.types import Command

from graphs.conversation.commands import Conclusion
from graphs.conversation.graph import Conversation
from graphs.conversation.state import Turn
from ledger.store.checkpoints import HeldSaver

STEPS_BESIDE_TRIES = 10


def run_turn(conversation: Conversation, turn: Turn, saver: HeldSaver) -> Conclusion:
    """Nothing is stored: the saver holds the new checkpoint until the turn's transaction flushes it."""
    most_steps = STEPS_BESIDE_TRIES + 2 * turn.desk.settings.model.max_tries
    config = RunnableConfig(configurable={"thread_id": turn.desk.thread}, recursion_limit=most_steps)
    # By id, since plain input would drop the interrupt, and a bare resume could land on a later one.
    pause = saver.interrupt_id()
    state = conversation.copy({"checkpointer": saver}).invoke(
        Command(resume={pause: True}) if pause else {"paused_on": None}, config, context=turn, durability="exit"
    )
    conclusion: Conclusion = state["conclusion"]
    return conclusion
