"""Writes a small book of the current format, with something of each kind left open: python -m tests.formats.writing"""

import json
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from bot.core.reception import receive
from bot.messages import Incoming
from ledger.store.maintenance.formats import FORMATS
from tests.conftest import fill_demo_book
from tests.lender import NOW, Lender
from tests.transcript import Stage

BEFORE = """
amina: 8630 paid 1,650 code TCA9GF4S1L
amina: 4539 paid 400
amina taps Undo
amina taps Confirm
amina: Peter will pay 2,200 on Friday
amina: send 500 to 0700 000 512
amina: handed in 1,000
amina taps Confirm
9305: I paid 700
7490: I want to talk to a person
deepa: Sunita paid 300
ravi: pay 60,000 to john@paytm
ravi taps Confirm
= approval
amina: 8832 brought 12k
= confirm
"""


def write(book):
    with tempfile.TemporaryDirectory() as folder:
        fill_demo_book(home=Path(folder))
        with closing(Lender(Path(folder))) as lender:
            Stage(lender).play(BEFORE)
            receive(
                lender.app, [Incoming(channel="api", key="unread", sent_at=NOW, person="ravi", text="4390 paid 90")]
            )
        with closing(sqlite3.connect(Path(folder) / "hesabu.db")) as written:
            written.execute("PRAGMA page_size = 1024")
            written.execute("VACUUM INTO ?", [str(book)])  # it refuses a file that exists
    on_their_phones = [{key: reply[key] for key in ("to", "buttons")} for reply in lender.replies if reply["buttons"]]
    book.with_suffix(".json").write_text(json.dumps(on_their_phones, indent=1) + "\n")


if __name__ == "__main__":
    write(Path(__file__).with_name(f"{FORMATS[-1]}.db"))
