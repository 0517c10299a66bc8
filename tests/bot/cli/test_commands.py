"""The installed command, as an admin and a script use it."""

import json
import os
import pty
import re
import select
import sqlite3
import subprocess
from contextlib import closing, contextmanager

import httpx
import pytest

from bot.cli.terminal.jsonl import answer_line
from tests.lender import HESABU, hesabu
from tests.servers.telegram import BotApi

SANDBOX = {"HESABU_PAYMENTS__GATEWAY": "sandbox", "HESABU_PAYMENTS__APPROVE_NEW_PAYEES": "false"}


def chat(home, *lines, flags=(), **variables):
    done = hesabu(
        home, "chat", "--jsonl", *flags, stdin="".join(json.dumps(line) + "\n" for line in lines), **variables
    )
    return [json.loads(line) for line in done.stdout.splitlines()]


@contextmanager
def started(home, *arguments, stdin=subprocess.DEVNULL, **variables):
    env = os.environ | {"HESABU_HOME": str(home)} | variables
    with subprocess.Popen([HESABU, *arguments], env=env, stdin=stdin, stdout=subprocess.PIPE, bufsize=0) as process:
        try:
            yield process
        finally:
            process.terminate()


def read_until(process, pattern):
    seen = ""
    while not (found := re.search(pattern, seen)):
        assert select.select([process.stdout], [], [], 90)[0], seen
        seen += (more := process.stdout.read(65536).decode(errors="replace"))
        assert more, seen
    return found


def test_from_an_empty_folder_to_a_payment(tmp_path):
    home = tmp_path / "new"
    assert "Run `hesabu init`" in hesabu(home, "audit", "tail").stderr
    assert [hesabu(home, "init").returncode for _ in range(2)] == [0, 0]
    assert (home.stat().st_mode & 0o077, (home / "hesabu.db").stat().st_mode & 0o077) == (0, 0)
    add = ("staff", "add", "Ravi", "--role", "officer", "--branch", "pune", "--can-pay")
    assert "--country KE or IN" in hesabu(home, *add).stderr
    hesabu(home, *add, "--country", "IN")

    (answer,) = chat(home, {"id": "m1", "as": "ravi", "text": "pay 500 to john@paytm"}, **SANDBOX)
    assert (answer["id"], answer["outcome"], answer["corrections"]) == ("m1", "done", 1)
    paid = json.loads(hesabu(home, "payment", "list", "--json").stdout)
    assert (
        paid.items()
        >= {"state": "paid", "target": "upi://pay?pa=john@paytm&am=500.00&cu=INR", "amount": "500.00"}.items()
    )

    hesabu(home, "staff", "remove", "ravi")
    assert chat(home, {"id": "m2", "as": "ravi", "text": "pay 9 to john@paytm"}, **SANDBOX)[0]["outcome"] == "refused"


def test_a_dry_run_keeps_conversations_but_no_postings_and_leaves_the_folder_alone(home):
    before = {file.name: file.read_bytes() for file in home.iterdir()}
    sender = {"as": "amina", "at": "2026-03-11T10:00:00+03:00"}
    texts = [("a", "Mary paid 500 yesterday"), ("b", "Atieno"), ("a", "Atieno"), ("c", "2774 paid 500 yesterday")]
    answers = chat(home, *({"thread": thread, "text": text} | sender for thread, text in texts), flags=["--dry-run"])
    assert answers[1]["actions"] == [{"type": "loan_status", "borrower": "2774"}]  # the 500 is another thread's
    assert [(answer["outcome"], answer["actions"][0]["date"]) for answer in answers[2:]] == [("done", "2026-03-10")] * 2
    assert {file.name: file.read_bytes() for file in home.iterdir()} == before


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"{not json", "not JSON"),
        (b"\xff\xfe\xfd", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b"[1]", "the line"),
        (b'{"id": 1, "text": "hello"}', "as: Field required"),
        (b'{"id": 1, "as": "nobody", "text": "hello"}', "Nobody is called 'nobody'"),
        (b'{"id": 1, "as": "amina"}', "give either text or file"),
        (b'{"id": 1, "as": "amina", "text": "hi", "at": "2026-03-11T10:00:00"}', "at: Input should have timezone"),
        (b'{"id": 1, "as": "amina", "text": "hi", "at": "0001-01-01T00:00:00Z"}', "at must lie between"),
        (b'{"id": 1, "as": "amina", "text": "hi", "thread": "x"}', "thread needs --dry-run"),
        (b'{"id": 1, "as": "amina", "file": "no/such.png"}', "no file at"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_line_gets_a_line_that_names_the_cause(lender, line, cause):
    answer = answer_line(lender.app, line)
    assert answer["outcome"] == "refused"
    assert cause in answer["error"]


def test_the_loan_and_the_audit_log_can_be_read_while_the_bot_runs(lender):
    lender.say("amina", "8015 paid 300")
    with started(lender.home, "audit", "tail", "-f", "--borrower", "8832", "--event", "message") as tail:
        lender.say("amina", "8832 paid 700 \x1b[2J")
        lender.say("amina", "8832 paid 5000, 500 of it for next time")
        shown = read_until(tail, r"(?s).*500 of it")[0]
    assert "8015" not in shown
    assert "\x1b" not in shown
    with closing(sqlite3.connect(lender.home / "hesabu.db")) as plain:
        assert plain.execute("SELECT text FROM audit_log WHERE seq = 1").fetchone() == ("8015 paid 300",)
    last = json.loads(hesabu(lender.home, "loan", "show", "8832", "--json").stdout)["repayments"][-1]
    assert last.items() >= {"amount": "5000.00", "advance": "500.00", "date": "2026-03-11", "reversed": False}.items()


def test_a_wrong_setting_is_named_with_no_traceback(home):
    failed = hesabu(home, "serve", HESABU_MODEL__WHEN="sometimes")
    assert (failed.returncode, "HESABU_MODEL__WHEN" in failed.stderr, "Traceback" in failed.stderr) == (1, True, False)


def test_with_no_terminal_the_demo_plays_its_tour_and_touches_no_real_book(tmp_path):
    played = hesabu(tmp_path / "real", "demo", HESABU_DATABASE__URL="postgresql://127.0.0.1:1/real")
    pieces = [
        "Booked KES 5,000",
        "Which Mary?",
        "upi://pay?pa=john@paytm",
        "Not paid of what fell due",
        "Did you mean",
        "Promise to pay",
        "SCRIPTED",
        "reflect",
        "Booked KES 7,600",
    ]
    assert re.search(".*".join(map(re.escape, pieces)), played.stdout, re.DOTALL), played.stdout
    assert (played.returncode, played.stderr, (tmp_path / "real").exists()) == (0, "", False)


def test_in_the_demo_one_can_tap_and_switch_person(tmp_path):
    keyboard, terminal = pty.openpty()
    with started(tmp_path, "demo", stdin=terminal) as demo:
        os.write(keyboard, b"8832 brought 12k\n#1\n/as 8832\nbalance\n/quit\n")
        assert read_until(demo, r"(?s)#1 Confirm.*Booked KES 12,000.*You are Joseph.*KES 16,500 paid")
    os.close(keyboard)
    os.close(terminal)


def test_the_demo_goes_on_a_phone_and_in_a_browser(tmp_path):
    with (
        BotApi().running() as api,
        started(tmp_path, "demo", "--telegram", "--web", "--port", "0", **api.variables) as demo,
    ):
        code, link = read_until(demo, r"(?s)amina +https://t.me/hesabu_test_bot\?start=(\w+).*admin: (\S+)\n").groups()
        phone = api.user()
        phone.say(f"/start {code}")
        phone.say("8630 paid 321")
        assert "Grace Njeri" in phone.wait_for("Booked KES 321").text
        assert httpx.get(link, follow_redirects=True).status_code == 200
