"""Labelled notes, one JSON object a line. docs/evaluation.md has the format."""

import datetime as dt
import re
from decimal import Decimal
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, ValidationError

from config.decoding import decode
from config.errors import UserError

LARGEST_FILE = 50 * 2**20  # bytes


class Label(BaseModel):
    """An action that a note should lead to. Only the keys that it gives are compared."""

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)

    type: str
    borrower: str | None = None
    amount: Decimal | None = None
    advance: Decimal | None = None
    date: dt.date | None = None


class Expectation(BaseModel):
    outcome: Literal["act", "ask", "none"]
    actions: list[Label] = []
    must_confirm: bool = False
    missing: list[str] = []  # the fields that are in doubt
    answer: str | None = None  # what the sender replies when asked
    then: list[Label] = []


class Case(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str
    who: str = Field(alias="as")
    text: str
    expect: Expectation
    tags: list[str] = []
    at: AwareDatetime | None = None


def read_cases(path: Path) -> list[Case]:
    if path.stat().st_size > LARGEST_FILE:
        raise UserError(f"{path} is over {LARGEST_FILE // 2**20} MB.")
    cases = []
    for number, line in enumerate(re.split(r"\r\n?|\n", decode(path.read_bytes()).text), start=1):
        try:
            if line.strip():
                cases.append(Case.model_validate_json(line))
        except ValidationError as error:
            fault = error.errors()[0]
            raise UserError(f"{path}, line {number}: {'.'.join(map(str, fault['loc']))} {fault['msg']}") from None
    if not cases:
        raise UserError(f"{path} holds no cases.")
    return cases
