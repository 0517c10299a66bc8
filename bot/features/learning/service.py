"""Reviewing the requests that were not understood, and training on those that are accepted."""

import zlib
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from bot.core.context import AppContext
from bot.core.unit_of_work import UnitOfWork
from bot.spreadsheets.writing import replacing
from config.errors import UserError
from graphs.reading.router import FILE, SHIPPED, Router, Sender, router_in, shipped, training
from graphs.reading.router.training import Example
from ledger.store.database import Reader
from ledger.store.messaging import examples

MOST_ACCEPTED = 20_000  # the newest, that are trained on
HELD_OUT_ONE_IN = 10
OWN_WEIGHT = 3  # a lender's own example counts as this many shipped ones
NOISE = 0.005  # of the held-out score
SCORE_HEADINGS = ("understood", "before", "after")


class Scores(NamedTuple):
    own: float  # the share of the accepted examples that get their label
    held_out: float  # the same for shipped examples that were left out of a trial run


class Trained(NamedTuple):
    accepted: int
    before: Scores
    after: Scores

    @property
    def is_kept(self) -> bool:
        return self.after.own >= self.before.own and self.after.held_out >= self.before.held_out - NOISE

    @property
    def verdict(self) -> str:
        return "The bot now uses the new router." if self.is_kept else "The new router is worse, so the old one stays."

    @property
    def scores(self) -> list[tuple[str, str, str]]:
        """Rows under `SCORE_HEADINGS`."""
        names = (f"your {self.accepted:,} examples", "shipped examples, held out")
        return [
            (name, f"{old:.1%}", f"{new:.1%}") for name, old, new in zip(names, self.before, self.after, strict=True)
        ]


def labels_for(sender: Sender) -> list[str]:
    weights = shipped().weights
    return [weights["labels"][at] for at in weights["senders"][sender]]


def accept(uow: UnitOfWork, number: int, label: str | None = None) -> None:
    """With no label, it is the one that its sender tapped."""
    proposed = _found(uow.conn, number)
    label = label or proposed.label
    if label not in labels_for(proposed.sender):
        raise UserError(f"Give example {number} one of these labels: {', '.join(labels_for(proposed.sender))}.")
    examples.decide(uow.conn, number, "accepted", label)
    uow.trail.record("example_accepted", example=number, label=label)


def reject(uow: UnitOfWork, number: int) -> None:
    examples.decide(uow.conn, number, "rejected", _found(uow.conn, number).label)
    uow.trail.record("example_rejected", example=number)


def _found(db: Reader, number: int) -> examples.ProposedExample:
    if (proposed := examples.find(db, number)) is None:
        raise UserError(f"There is no example {number}. `hesabu examples list` shows them.")
    return proposed


def retrain(app: AppContext, actor: str) -> Trained:
    _check_extra()
    trained = train(app.db, app.settings.home)
    with app.unit_of_work(actor) as uow:
        uow.trail.record("router_trained", examples=trained.accepted, kept=trained.is_kept)
    return trained


def _check_extra() -> None:
    if find_spec("sklearn") is None:
        raise UserError('Training needs the train extra: pip install ".[train]"')


def train(db: Reader, home: Path) -> Trained:
    """Two trial runs, without and with the lender's examples, show whether those harm what was known."""
    accepted = examples.in_state(db, "accepted", MOST_ACCEPTED)
    if not accepted:
        raise UserError("No example has been accepted yet. `hesabu examples list` shows those that wait.")
    own = [Example(str(one.label), (one.sender,), one.country, one.text) for one in accepted]
    features = {example: example.features for example in (*training.shipped_examples(), *own)}
    known = sorted(features.keys() - own)
    held_out = [example for example in known if zlib.crc32(example.text.encode()) % HELD_OUT_ONE_IN == 0]
    trial = sorted(set(known) - set(held_out))

    def fit(chosen: list[Example]) -> Router:
        return training.train(chosen, [features[example] for example in chosen])

    def score(router: Router, chosen: list[Example]) -> float:
        return sum(router.rank(features[one], one.senders[0])[0].label == one.label for one in chosen) / len(chosen)

    router = fit(known + own * OWN_WEIGHT)
    before = Scores(score(router_in(home), own), score(fit(trial), held_out))
    trained = Trained(len(own), before, Scores(score(router, own), score(fit(trial + own * OWN_WEIGHT), held_out)))
    if trained.is_kept:
        with replacing(home / FILE) as draft:
            router.save(draft)
    return trained


def train_shipped() -> int:
    _check_extra()
    known = list(training.shipped_examples())
    training.train(known, [example.features for example in known]).save(SHIPPED)
    return len(known)
