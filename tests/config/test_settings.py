import re
from pathlib import Path

import pytest
from pydantic import BaseModel

from config.errors import UserError
from config.settings import Settings, load_settings


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HESABU_HOME", str(tmp_path))
    return tmp_path


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("HESABU_MODEL__WHEN", "sometimes"),
        ("HESABU_MODEL__TIMEOUT_S", "-1"),
        ("HESABU_MODEL__BASE_URL", "localhost"),
        ("HESABU_MODEL__NAEM", "x"),
        ("HESABU_MODLE__NAME", "x"),
        ("HESABU_PAYMENTS__GATEWAY", "paypal"),
        ("HESABU_CARDS__PAYMENT_FROM", "lots"),
        ("HESABU_CARDS__PAYMENT_FROM__USD", "5"),
    ],
)
def test_a_wrong_setting_is_named(monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    with pytest.raises(UserError, match=variable.removesuffix("__USD")):
        load_settings()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_file_is_read_however_it_was_saved_and_variables_win(folder, monkeypatch, encoding):
    (folder / "hesabu.toml").write_text("[cards]\r\nrepayment_from = { inr = 500 }\r\npayment_from = 1\r\n", encoding)
    monkeypatch.setenv("HESABU_CARDS__PAYMENT_FROM", "2000")
    cards = load_settings().cards
    assert (cards.repayment_from, cards.payment_from) == ({"KES": 10_000, "INR": 500}, {"KES": 2000, "INR": 2000})


def test_a_broken_file_is_named_with_its_line(folder):
    (folder / "hesabu.toml").write_text("[cards]\nrepayment_from = \n")
    with pytest.raises(UserError, match=r"hesabu\.toml.*line 2"):
        load_settings()


def test_every_setting_is_in_the_docs():
    docs = " ".join(path.read_text("utf-8") for path in (Path(__file__).parents[2] / "docs").glob("*.md")).lower()
    sections = {
        name: field.default for name, field in Settings.model_fields.items() if isinstance(field.default, BaseModel)
    }
    keys = [(name, key) for name, section in sections.items() for key in type(section).model_fields]
    assert [f"{name}.{key}" for name, key in keys if not re.search(rf"[`._]{key}\b", docs)] == []
