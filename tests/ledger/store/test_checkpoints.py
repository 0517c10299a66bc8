"""What `checkpoints.py` relies on beyond LangGraph's public interface."""

import sqlite3

import pytest
from langgraph.checkpoint.base import empty_checkpoint

from ledger.store.checkpoints import saver_on

CONFIG = {"configurable": {"thread_id": "somebody", "checkpoint_ns": ""}}


@pytest.mark.both_databases
def test_the_saver_commits_nothing_while_SqliteSaver_cursor_is_overridden(lender):
    db = lender.app.db
    with pytest.raises(sqlite3.Error), db.transaction() as conn:
        saver = saver_on(conn)
        saver.delete_thread("somebody")
        saved = saver.put(CONFIG, empty_checkpoint(), {}, {})
        saver.put_writes(saved, [("paused_on", "token")], "task")
        assert saver.get_tuple(CONFIG).pending_writes == [("task", "paused_on", "token")]
        raise sqlite3.Error("the turn fails after its checkpoint was written")
    with db.reading() as conn:
        assert saver_on(conn).get_tuple(CONFIG) is None
