import shutil
from contextlib import closing, nullcontext

import pytest

from bot.core.process_lock import alone_on_sqlite
from bot.core.reception import receive
from bot.features.maintenance import backups
from bot.features.maintenance.upkeep import erase_old_words, raise_alarms
from bot.messages import Incoming
from bot.turns.direct import converse
from config.errors import UserError
from config.settings import Settings
from config.settings.core import OperationSettings
from ledger.store.identity import accounts, credentials
from ledger.store.lending import loans
from ledger.store.maintenance.work_folders import work_folder
from ledger.store.messaging import deliveries
from ledger.store.messaging.queues import INBOX, OUTBOX
from tests.lender import NOW, Lender, hesabu
from tests.postgres import new_database


def reopened(home, like, **sections):
    """Another installation, whose people still have the old buttons on their phones."""
    lender = Lender(home, **sections)
    lender.replies = like.replies
    return closing(lender)


@pytest.mark.both_databases
def test_a_restored_book_is_whole_but_runs_nothing_that_was_under_way(lender, tmp_path):
    lender.say("amina", "8832 paid 700")
    lender.say("amina", "send 25,000 to 0700 000 512")
    receive(lender.app, [Incoming(channel="api", key="unread", sent_at=NOW, person="ravi", text="pay 9 to john@paytm")])
    backup = backups.back_up(lender.app)
    lender.tap("amina", "Confirm")

    backups.restore(Settings(home=tmp_path / "new"), backup)
    with reopened(tmp_path / "new", lender) as restored:
        assert "KES 48,800" in restored.say("8832", "balance").replies[0]["text"]
        assert restored.tap("amina", "Confirm").outcome == "refused"
        assert INBOX.backlog(restored.app.db)[0] == 0
        assert restored.payments() == []
        told = [row["detail"]["to"] for row in restored.audit("reply") if "were cancelled" in row["detail"]["text"]]
        assert told == ["amina", "ravi"]


def test_a_restored_book_holds_its_unsent_payouts(lender, tmp_path, monkeypatch):
    monkeypatch.setattr("bot.turns.direct._pay_in_sandbox", lambda *_: None)
    converse(lender.app, Incoming(channel="api", key="1", sent_at=NOW, person="ravi", text="pay 500 to john@paytm"))
    backups.restore(Settings(home=tmp_path / "new"), backups.back_up(lender.app))
    with reopened(tmp_path / "new", lender) as restored:
        assert [payment.state for payment in (*lender.payments(), *restored.payments())] == ["sending", "unknown"]


def test_a_restored_book_lets_no_old_key_or_invite_in(lender, tmp_path):
    with lender.app.db.transaction() as conn:
        credentials.issue(conn, "key", "amina", NOW)
        code = accounts.invite(conn, "wekesa", NOW)
    backups.restore(Settings(home=tmp_path / "new"), backups.back_up(lender.app))
    with reopened(tmp_path / "new", lender) as restored, restored.app.db.transaction() as conn:
        assert (credentials.keys(conn), accounts.redeem(conn, code, NOW)) == ([], None)


def test_a_book_as_a_kill_leaves_it_is_restored_with_its_last_commits(lender, tmp_path):
    lender.say("amina", "8832 paid 700")
    killed = shutil.copytree(lender.home, tmp_path / "killed")
    backups.restore(Settings(home=tmp_path / "new"), killed / "hesabu.db")
    with reopened(tmp_path / "new", lender) as restored:
        assert "KES 48,800" in restored.say("8832", "balance").replies[0]["text"]


def test_a_failure_that_is_reported_after_erasure_sends_nothing_again(home):
    with closing(Lender(home, operations={"erase_after_days": 7})) as lender:
        lender.say("amina", "8832 paid 700")
        with lender.app.db.transaction() as conn:
            (receipt,) = OUTBOX.claim(conn, 10, NOW)
            OUTBOX.finish(conn, receipt, NOW)
            deliveries.record(conn, accounts.ChatAccount("whatsapp", "1"), "sent", receipt.id, None, NOW)
        lender.wait(days=8)
        erase_old_words(lender.app)
        with lender.app.db.transaction() as conn:
            deliveries.report(conn, "whatsapp", "sent", "failed", "too late", lender.clock())
        assert OUTBOX.backlog(lender.app.db)[0] == 0


def test_the_commands_keep_the_book_that_they_replace(home, tmp_path):
    backup = hesabu(home, "backup").stdout.strip()
    (home / "hesabu.db").write_bytes(b"ruined" * 1000)
    assert "The database cannot be used" in hesabu(home, "audit", "verify").stderr
    assert "Restored" in hesabu(home, "restore", backup).stdout
    assert hesabu(home, "audit", "verify").returncode == 0
    assert [file.read_bytes()[:6] for file in home.glob("before-restore-*/hesabu.db")] == [b"ruined"]


@pytest.mark.parametrize("content", [b"", b"borrower_id,name\n" * 100])
def test_what_is_no_backup_replaces_nothing(home, tmp_path, content):
    (tmp_path / "wrong.db").write_bytes(content)
    before = (home / "hesabu.db").read_bytes()
    with pytest.raises(UserError, match="not a backup"):
        backups.restore(Settings(home=home), tmp_path / "wrong.db")
    assert (home / "hesabu.db").read_bytes() == before


def test_nothing_is_restored_under_a_running_bot(home, tmp_path):
    settings, backup = Settings(home=home), shutil.copy(home / "hesabu.db", tmp_path)
    with alone_on_sqlite(settings), pytest.raises(UserError, match="already running"):
        backups.restore(settings, backup)


def test_scheduled_backups_come_once_a_day_and_the_oldest_go(lender):
    lender.app.settings = lender.app.settings.model_copy(update={"operations": OperationSettings(backups_kept=2)})
    for _ in range(6):
        backups.back_up_if_due(lender.app)
        lender.wait(hours=12)
    kept = sorted(file.name for file in (lender.home / "backups").iterdir())
    assert kept == ["hesabu-20260312T070000Z.db", "hesabu-20260313T070000Z.db"]


def test_a_book_moves_to_postgresql_with_its_open_cards(home):
    with closing(Lender(home)) as before:
        for note in ("8832 paid 700", "8832 paid 12,000", "Mary paid 500"):
            before.say("amina", note)
    with new_database() as url:
        backups.move_to_postgres(Settings(home=home), url)
        assert "was moved to PostgreSQL" in hesabu(home, "audit", "verify").stderr
        with reopened(home, before, database={"url": url}) as after:
            assert after.paused_at("amina") == ("ask",)
            assert [after.say("amina", "Atieno").outcome, after.tap("amina", "Confirm").outcome] == ["done", "done"]
            assert (after.booked("2774"), after.booked("8832")) == (500, 12_000)
            with pytest.raises(UserError, match="not empty"):
                backups.restore(after.app.settings, backups.back_up(after.app))


def test_old_words_are_erased_from_the_file_unless_disputed(home):
    with closing(Lender(home, operations={"erase_after_days": 30})) as lender:
        lender.say("amina", "8832 paid 12,000 after selling her zebra", id="old")
        lender.tap("amina", "Confirm")
        lender.say("amina", "8015 paid 300 outside the lighthouse")
        lender.say("8015", "I want to talk to a person")
        lender.wait(days=31)
        lender.say("amina", "8630 paid 400 at the windmill")
        assert erase_old_words(lender.app) > 0
        assert erase_old_words(lender.app) == 0
        lender.say("amina", "8832 paid 12,000 after selling her zebra", id="old")
        assert lender.booked("8832") == 12_000
    stored = b"".join(file.read_bytes() for file in home.glob("hesabu.db*"))
    assert [word in stored for word in (b"zebra", b"lighthouse", b"windmill")] == [False, True, True]


def test_an_admin_hears_once_of_what_keeps_failing_and_of_its_recovery(lender):
    for failure in ["Timeout"] * 4 + [None] + ["Refused"] * 8 + [None] * 2:
        lender.app.failures.note("model", failure)
        raise_alarms(lender.app)
    told = [(row["detail"]["to"], row["detail"]["text"][:54]) for row in lender.audit("reply")]
    assert told == [
        ("admin", "Hesabu needs attention: model keeps failing (Refused)."),
        ("admin", "model works again."),
    ]


def receipt_for(lender, amount):
    lender.say("amina", f"8832 paid {amount}")
    return loans.of_borrower(lender.app.db, "8832")[0].repayments[-1].id


@pytest.mark.parametrize("server", [nullcontext, new_database], ids=["sqlite", "postgres"])
def test_a_restore_on_a_new_machine_repeats_no_number_and_says_what_to_enter_again(lender, tmp_path, server):
    receipt_for(lender, 700)
    backup = backups.back_up(lender.app)
    lost = receipt_for(lender, 800)
    lender.say("amina", "send 500 to 0700 000 512")
    with server() as url:
        promised = backups.restore(Settings(home=tmp_path / "new", database={"url": url}), backup).next_receipt
        with reopened(tmp_path / "new", lender, database={"url": url}) as restored:
            told = {row["detail"]["to"]: row["detail"]["text"] for row in restored.audit("reply")}
            assert "after 10:00 on 11 Mar 2026 is gone" in told["wekesa"]
            assert "after 12:30 on 11 Mar 2026 is gone" in told["deepa"]
            assert lost < receipt_for(restored, 801) == promised == receipt_for(restored, 802) - 1
            restored.say("amina", "send 500 to 0700 000 512")
            assert restored.payments()[0].id > lender.payments()[0].id


def test_numbers_go_on_above_those_of_the_book_that_is_replaced(home, monkeypatch):
    with closing(Lender(home)) as lender:
        receipt_for(lender, 700)
        backup = backups.back_up(lender.app)
    receipts = []
    for numbers_a_second in (10, 0):
        monkeypatch.setattr("ledger.store.maintenance.restoring.MOST_NUMBERS_A_SECOND", numbers_a_second)
        backups.restore(Settings(home=home), backup)
        with closing(Lender(home)) as lender:
            receipts.append(receipt_for(lender, 800))
    assert receipts[0] < receipts[1]


def test_backups_go_on_after_the_clock_was_a_year_ahead(lender):
    lender.app.settings = lender.app.settings.model_copy(update={"operations": OperationSettings()})
    for days in (365, -365, 0, 1):
        lender.wait(days=days)
        backups.back_up_if_due(lender.app)
    assert sorted(file.name[7:15] for file in (lender.home / "backups").iterdir()) == [
        "20260311",
        "20260312",
        "20270311",
    ]


def test_what_a_killed_backup_or_restore_left_is_removed_but_not_what_is_in_use(lender):
    (lender.home / "backups").mkdir(exist_ok=True)
    with work_folder(lender.home / "backups") as in_use:
        left = [lender.home / "backups" / ".unfinished-abcd1234", lender.home / ".restoring-abcd1234"]
        for folder in left:
            folder.mkdir()
            (folder / "hesabu.db").touch()
        backups.back_up_if_due(lender.app)
        assert [folder.exists() for folder in (in_use, *left)] == [True, False, False]
