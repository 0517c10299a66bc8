"""A turn must not slow down as the book grows, so what it asks of SQLite goes by an index that narrows."""

import re
import sqlite3
from contextlib import closing

from sqlalchemy import event

from tests.formats.writing import BEFORE
from tests.transcript import Stage

# Every receipt leaves an open offer for three days, so the state alone narrows nothing.
WIDE = re.compile(r"SCAN (?!audit_head|branches|CONSTANT|\()|SEARCH proposals .*\(state=\?(?! AND kind)")


def test_no_query_of_a_turn_reads_a_whole_table_or_every_open_offer(lender):
    asked = {}

    def note(conn, cursor, statement, parameters, context, is_many):
        if statement.startswith(("SELECT", "UPDATE", "DELETE")) and not is_many:
            asked[statement] = parameters

    for engine in lender.app.db.engines:
        event.listen(engine, "before_cursor_execute", note)
    Stage(lender).play(f"{BEFORE}amina: yes\namina: make it 500\namina: today\n8832: balance\nwekesa: /pending")
    with closing(sqlite3.connect(lender.home / "hesabu.db")) as db:
        plans = [row[3] for query, values in asked.items() for row in db.execute(f"EXPLAIN QUERY PLAN {query}", values)]
    assert len(plans) > 30
    assert [plan for plan in plans if WIDE.match(plan)] == []
