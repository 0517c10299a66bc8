"""Playing a conversation that is written as people would see it.

# A title starts a scene, on a fresh copy of the demo's book
amina: 8832 brought 12k             a message; further lines of it are indented
bot: Book KES 12,000 ... [Confirm]  a reply to the last speaker holds these pieces, in order
bot to 8832: Receipt                the same, to somebody else
bot never: Booked                   no reply to the last speaker holds this; also `bot to 8832 never:`
amina taps Confirm                  the newest such button; `taps first Confirm` is the oldest
-- restart --
-- 2 hours later --                 minutes, hours or days pass, and the scheduled jobs run
-- set cards.payment_from = 500 --  a restart with this setting
= confirm                           the last turn's outcome
= booked 8832 12000                 on top of the demo's history
= sent mobile +254700000512 500     the gateway's last payment; `= sent nothing` for none at all
"""

import re
import tomllib
from decimal import Decimal
from pathlib import Path

import pytest

from config.replies import say

FOLDER = Path(__file__).parent / "transcripts"
CRASHED = say("refuse.error").render("en")


def scenes(pattern="*.chat"):
    for path in sorted(FOLDER.glob(pattern)):
        for scene in re.split(r"^# ", path.read_text("utf-8"), flags=re.MULTILINE)[1:]:
            title, _, script = scene.partition("\n")
            yield pytest.param(script, id=f"{path.stem}: {title}")


class Stage:
    """Plays a script on anything with a `Lender`'s methods."""

    def __init__(self, lender):
        self.lender = lender
        self.speaker, self.outcome, self.replies = None, None, []

    def play(self, script):
        for line in re.split(r"\n(?![ \t])", script.strip()):
            if line.strip():
                self.step(re.sub(r"\n[ \t]+", "\n", line.strip()))

    def step(self, line):
        if found := re.fullmatch(r"bot(?: to (\S+?))?( never)?:\s*(.*)", line, re.DOTALL):
            self.expect_reply(found[1] or self.speaker, found[3], wanted=not found[2])
        elif found := re.fullmatch(r"(\S+) taps (first )?(.*)", line):
            self.heard(found[1], self.lender.tap(found[1], found[3], 0 if found[2] else -1))
        elif found := re.fullmatch(r"(\S+):\s*(.*)", line, re.DOTALL):
            self.heard(found[1], self.lender.say(found[1], found[2]))
        elif found := re.fullmatch(r"-- (\d+) (minute|hour|day)s? later --", line):
            self.lender.wait(**{f"{found[2]}s": int(found[1])})
            self.replies = self.lender.run_scheduled_jobs()
        elif found := re.fullmatch(r"-- (?:restart|set (.*)) --", line):
            self.lender.restart(**tomllib.loads(found[1] or ""))
        elif line.startswith("= "):
            self.expect_fact(*line.split()[1:])
        else:
            raise ValueError(f"not a line of a transcript: {line}")

    def heard(self, speaker, answer):
        self.speaker, self.outcome, self.replies = speaker, answer.outcome, answer.replies
        assert not any(CRASHED in reply["text"] for reply in self.replies), "the turn raised"

    def expect_reply(self, reader, pieces, wanted):
        pattern = ".*".join(re.escape(" ".join(piece.split())) for piece in pieces.split("..."))
        shown = [
            " ".join([*reply["text"].split(), *(f"[{button['label']}]" for button in reply["buttons"])])
            for reply in self.replies
            if reply["to"] == reader
        ]
        assert any(re.search(pattern, text) for text in shown) == wanted, f"{pieces!r} in {shown}"

    def expect_fact(self, fact, *values):
        if fact == "booked":
            assert self.lender.booked(values[0]) == Decimal(values[1])
        elif fact == "sent":
            sent = [(payment.method, payment.target, payment.amount.major) for payment in self.lender.payments()]
            assert sent[-1:] == ([] if values == ("nothing",) else [(*values[:2], Decimal(values[2]))])
        else:
            assert self.outcome == fact, f"{self.outcome}, with {self.replies}"
