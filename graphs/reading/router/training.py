"""Training the router from examples. Only this needs scikit-learn."""

import hashlib
import math
import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache
from pathlib import Path
from typing import NamedTuple

from config.countries import COUNTRIES
from config.languages import FOLDER
from graphs.reading.entities.names import Roster
from graphs.reading.note import ParseContext
from graphs.reading.router import STEP, ZERO, Router, Sender
from graphs.reading.router.features import features_of, masks_of
from graphs.reading.spans import preparse

SENDERS: dict[str, tuple[Sender, ...]] = {"staff": ("staff",), "borrower": ("borrower",), "both": ("staff", "borrower")}
SMALLEST_WEIGHT = 4  # steps; leaving out the rest makes the file a fifth of the size
_ANY_DAY, _ANY_COUNTRY = date(2026, 3, 11), "KE"
_STAND_INS = {"borrower": "Zawadi", "sum": "1500", "phone": "0700000999", "code": "TCA9GF4S1L", "number": "36"}


class Example(NamedTuple):
    label: str
    senders: tuple[Sender, ...]
    country: str  # whose language is read beside English
    text: str  # with placeholders

    @property
    def features(self) -> set[str]:
        """It is read like a message, so that its words get the tags that a message's would."""
        text, masks = "", []
        for place, piece in enumerate(re.split(r"\{(\w+)\}", self.text)):
            words = _STAND_INS.get(piece, "Xq") if place % 2 else piece
            masks += [(len(text), len(text) + len(words), piece)] * (place % 2)
            text += words
        country = COUNTRIES[self.country]
        note = preparse(text, ParseContext(_ANY_DAY, country, Roster([("7001", _STAND_INS["borrower"])])))
        return features_of(note, masks + masks_of(note))


def shipped_examples(action: str = "*") -> Iterator[Example]:
    for path in sorted(FOLDER.glob(f"*/examples/{action}.toml")):
        source = tomllib.loads(path.read_text("utf-8"))
        country = next(iter(_countries(path.parents[1])), _ANY_COUNTRY)
        variants = {f"{path.stem}.{name}": table for name, table in source.items() if name not in SENDERS}
        for label, table in {path.stem: source, **variants}.items():
            for who, senders in SENDERS.items():
                yield from (Example(label, senders, country, text) for text in table.get(who, ()))


@cache
def _countries(language: Path) -> list[str]:
    countries: list[str] = tomllib.loads((language / "words.toml").read_text("utf-8"))["countries"]
    return countries


def digest() -> str:
    """Of all that the shipped weights were made from, so that stale ones are noticed."""
    data = (*FOLDER.glob("*/examples/*.toml"), *FOLDER.glob("*/words.toml"), Path(__file__).with_name("features.py"))
    return hashlib.sha256("".join(path.read_text("utf-8") for path in sorted(data)).encode()).hexdigest()


def train(examples: Sequence[Example], features: Sequence[set[str]]) -> Router:
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.preprocessing import normalize
    from sklearn.svm import LinearSVC

    counts = Counter(feature for found in features for feature in found)
    # A piece or a pair that one example alone has teaches nothing, and those are half of all.
    features = [{one for one in found if counts[one] > 1 or one.startswith("=")} for found in features]
    rarity = {feature: round(10 * (1 + math.log(len(features) / count))) for feature, count in counts.items()}
    vectorizer = DictVectorizer()
    rows = normalize(vectorizer.fit_transform({feature: rarity[feature] for feature in found} for found in features))
    rows.indices, rows.indptr = rows.indices.astype("int32"), rows.indptr.astype("int32")
    model = LinearSVC(C=1, random_state=0).fit(rows, [example.label for example in examples])

    labels, steps = model.classes_.tolist(), (model.coef_.T / STEP).round().astype(int).clip(-ZERO)
    kept = {}
    for feature, weights in zip(vectorizer.feature_names_, steps, strict=True):
        strong = (abs(weights) >= SMALLEST_WEIGHT).nonzero()[0]
        kept[feature] = chr(rarity[feature]) + "".join(chr(at) + chr(weights[at] + ZERO) for at in strong)
    meant = {(sender, labels.index(example.label)) for example in examples for sender in example.senders}
    return Router(
        {
            "trained_on": digest(),
            "labels": labels,
            "senders": {who: sorted(at for sender, at in meant if sender == who) for who in SENDERS["both"]},
            "intercepts": model.intercept_.round(3).tolist(),
            "features": {feature: row for feature, row in kept.items() if len(row) > 1},
        }
    )
