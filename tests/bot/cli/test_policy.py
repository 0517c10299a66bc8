import pytest
import typer
from typer.testing import CliRunner

from bot.cli import policy
from config.errors import UserError


@pytest.fixture
def run(home, tmp_path, monkeypatch):
    monkeypatch.setenv("HESABU_HOME", str(home))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "fees.md").write_text("# Ledger fee\nIt is KES 50 a month.")
    cli = typer.Typer()
    cli.add_typer(policy.commands)
    return lambda words: CliRunner().invoke(cli, ["policy", *words.split()], catch_exceptions=False).stdout


def test_a_running_bot_follows_add_and_remove(run, lender):
    def answer(who):
        return lender.say(who, "What is the ledger fee?").replies[0]["text"]

    assert "do not say" in answer("8832")
    assert "Added branches/nairobi/fees.md, for everyone in nairobi" in run("add fees.md --branch Nairobi")
    assert "KES 50" in answer("8832")
    assert "KES 50" not in answer("3236")
    assert "Ledger fee" in run("list --sections")
    run("remove fees.md")
    assert "do not say" in answer("8832")
    assert [row["detail"]["file"] for row in lender.audit("policy_removed")] == ["branches/nairobi/fees.md"]


def test_keeping_a_document_for_staff_leaves_no_open_copy_and_is_not_undone_by_a_slip(run):
    run("add fees.md")
    assert "Replaced staff/fees.md" in run("add fees.md --staff-only")
    assert "everyone" not in run("list")
    with pytest.raises(UserError, match="there for staff only"):
        run("add fees.md")


def test_a_bad_file_is_named_and_the_rest_are_added(run, tmp_path, home):
    (tmp_path / "bad.pdf").write_text("no")
    with pytest.raises(UserError, match=r"bad\.pdf was not added: it is damaged.*\ngone\.md was not added: no such"):
        run("add bad.pdf gone.md fees.md")
    (home / "policies" / "old.doc").write_text("no")
    listed = run("list")
    assert "fees.md" in listed
    assert "bad.pdf" not in listed
    assert "old.doc cannot be read" in listed


def test_names_must_be_known_and_unambiguous(run, home):
    run("add fees.md")
    run("add fees.md --branch pune")
    for words, fault in [
        ("add fees.md --branch ../x", "no branch called"),
        ("remove fees.md.bak", "no policy document"),
        ("remove ../hesabu.db", "no policy document"),
        ("remove fees", "could be"),
    ]:
        with pytest.raises(UserError, match=fault):
            run(words)
    assert (home / "hesabu.db").exists()
