"""The clauses that lenders' rules often have. They link the words that people ask in to the words of a policy."""

import tomllib
from dataclasses import dataclass
from functools import cache

from config.languages import FOLDER


@dataclass(frozen=True, slots=True)
class Clause:
    heading: str
    rule: str
    asked: str  # questions that such a clause answers

    @property
    def wording(self) -> str:
        return f"{self.heading}: {self.rule}"


@cache
def usual_clauses() -> list[Clause]:
    listed = tomllib.loads((FOLDER / "en" / "policy_clauses.toml").read_text(encoding="utf-8"))
    parts = {wording: wording.partition(": ") for wording in listed}
    return [Clause(heading, rule, listed[wording]) for wording, (heading, _, rule) in parts.items()]
