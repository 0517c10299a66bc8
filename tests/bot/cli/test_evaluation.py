import json
from pathlib import Path

import pytest

from bot.cli.evaluation.cases import Case, read_cases
from bot.cli.evaluation.runner import EvaluationRun
from bot.cli.evaluation.scoring import Result
from bot.messages import Answer
from config.errors import UserError
from tests.lender import hesabu

NOTES = Path(__file__).parents[2] / "notes" / "dev"
REPAID = {"type": "record_repayment", "borrower": "8832", "amount": "500"}


def test_no_wrong_booking_and_no_fall_in_the_success_rate(tmp_path):
    hesabu(tmp_path, "init")
    hesabu(tmp_path, "import", NOTES / "portfolio.csv")
    figures = json.loads(hesabu(tmp_path, "eval", NOTES / "notes.jsonl", "--json").stdout)
    assert figures["wrong_bookings"] == 0
    assert figures["success_rate"] == 100
    assert figures["wrong_cards"] <= figures["cases"] / 100
    assert figures["short_needless_taps"] <= figures["short_plain_repayments"] / 10
    assert "en" in figures["tags"]


@pytest.mark.parametrize(
    ("expect", "outcome", "action", "verdict"),
    [
        ({"actions": [REPAID]}, "done", REPAID | {"amount": "500.00", "currency": "KES"}, "right"),
        ({"actions": [REPAID]}, "confirm", REPAID, "needless_tap"),
        ({"actions": [REPAID]}, "ask", None, "needless_question"),
        ({"actions": [REPAID]}, "none", None, "missed"),
        ({"actions": [REPAID]}, "confirm", REPAID | {"borrower": "8015"}, "wrong_card"),
        ({"actions": [REPAID]}, "done", REPAID | {"advance": "100"}, "wrong_booking"),
        ({"actions": [REPAID], "must_confirm": True}, "done", REPAID, "wrong_booking"),
        ({"actions": [REPAID | {"amount": "10000"}]}, "done", REPAID | {"amount": "10000"}, "wrong_booking"),
        ({"outcome": "none"}, "done", {"type": "loan_status"}, "right"),
        ({"outcome": "none"}, "done", REPAID, "wrong_booking"),
        ({"outcome": "ask", "then": [REPAID]}, "done", REPAID, "wrong_booking"),
        ({"outcome": "ask", "then": [REPAID]}, "none", None, "missed"),
    ],
)
def test_verdicts(expect, outcome, action, verdict):
    case = Case.model_validate({"id": "1", "as": "amina", "text": "", "expect": {"outcome": "act"} | expect})
    assert Result(case, [Answer(outcome=outcome, actions=(action,) if action else ())]).verdict == verdict


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_cases_are_read_however_they_were_saved_and_a_bad_line_is_named(tmp_path, encoding):
    good = '{"id": 1, "as": 8832, "text": "ढाई हज़ार", "expect": {"outcome": "none"}}'
    (path := tmp_path / "cases.jsonl").write_bytes(f"{good}\r\n\r\n".encode(encoding))
    assert [(case.who, case.text) for case in read_cases(path)] == [("8832", "ढाई हज़ार")]
    path.write_bytes(f'{good}\r\n\r\n{{"id": 2}}'.encode(encoding))
    with pytest.raises(UserError, match="line 3: as Field required"):
        read_cases(path)


def test_any_action_is_scored_and_an_unknown_sender_is_named(lender):
    lender.app.dry_run = True
    run = EvaluationRun(lender.app)
    expect = {"outcome": "act", "actions": [{"type": "write_off", "borrower": "9305"}]}
    case = Case.model_validate({"id": "7", "as": "wekesa", "text": "write off 9305", "expect": expect})
    assert run.as_set_up(case).verdict == "right"
    assert run.as_set_up(case.model_copy(update={"text": "balance 9305"})).verdict == "missed"
    with pytest.raises(UserError, match='Case 7 is from "zed", who is not in this book'):
        run.check([case.model_copy(update={"who": "zed"})])
