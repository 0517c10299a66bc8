"""The router: a linear model that says which action a message asks for. Running it needs only its weights."""

import gzip
import json
import math
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple, TypedDict

from config.languages import FOLDER

FILE = "router.json.gz"
SHIPPED = FOLDER / FILE
NONE = "none"  # the label of a message that asks for nothing
STEP = 0.02  # of a stored weight, which is a whole number
ZERO = 512  # the stored form of a weight of 0
SHARPNESS = 5.5  # turns margins into chances that match how often the router is right
HINT = 0.35  # the margin that another reader's opinion adds
NO_HINTS: Mapping[str, int] = {}

Sender = Literal["staff", "borrower"]


class Weights(TypedDict):
    trained_on: str  # a digest of the examples and word lists
    labels: list[str]  # `action` or `action.variant`
    senders: dict[Sender, list[int]]  # the labels that each may mean
    intercepts: list[float]
    # Its rarity, and then pairs of a label and a weight, each as a character. Lists of numbers take 45 MB to load.
    features: dict[str, str]


class Guess(NamedTuple):
    label: str
    chance: float

    @property
    def action(self) -> str:
        return self.label.partition(".")[0]

    @property
    def variant(self) -> str:
        return self.label.partition(".")[2]


class Router:
    def __init__(self, weights: Weights) -> None:
        self.weights = weights

    @classmethod
    def load(cls, path: Path) -> "Router":
        return cls(json.loads(gzip.decompress(path.read_bytes())))

    def save(self, path: Path) -> None:
        text = json.dumps(self.weights, separators=(",", ":"), ensure_ascii=False)
        path.write_bytes(gzip.compress(text.encode(), mtime=0))

    def rank(self, features: Iterable[str], sender: Sender, hints: Mapping[str, int] = NO_HINTS) -> list[Guess]:
        """Every label that this sender may mean, the likeliest first. A hint of 1 or -1 is for or against an action."""
        labels, known = self.weights["labels"], self.weights["features"]
        rows = [[*map(ord, row)] for feature in features if (row := known.get(feature))]
        sums = [0] * len(labels)
        for rarity, *pairs in rows:
            for label, weight in zip(pairs[::2], pairs[1::2], strict=True):
                sums[label] += rarity * (weight - ZERO)
        scale = STEP / (math.hypot(*(row[0] for row in rows)) or 1)
        odds = {}
        for at in self.weights["senders"][sender]:
            hint = HINT * hints.get(labels[at].partition(".")[0], 0)
            odds[labels[at]] = math.exp(SHARPNESS * (sums[at] * scale + self.weights["intercepts"][at] + hint))
        total = sum(odds.values())
        return sorted((Guess(label, odd / total) for label, odd in odds.items()), key=lambda guess: -guess.chance)


def shipped() -> Router:
    return _loaded(SHIPPED, 0)


def router_in(folder: Path) -> Router:
    """The one that was trained into this folder, unless a release has shipped a newer router since."""
    path = folder / FILE
    own = _loaded(path, path.stat().st_mtime_ns) if path.exists() else None
    return own if own and own.weights["trained_on"] == _shipped_digest() else shipped()


@cache
def _shipped_digest() -> str:
    return Router.load(SHIPPED).weights["trained_on"]


@lru_cache(maxsize=2)
def _loaded(path: Path, changed_ns: int) -> Router:
    return Router.load(path)
