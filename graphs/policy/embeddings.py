"""Search by closeness of meaning, with a local model or an OpenAI-compatible endpoint."""

import math
import operator
import threading
from array import array
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean
from typing import Any

import httpx

from config.settings.policy import PolicySettings
from graphs.policy.words import lexicon

LOCAL_MODEL = "Xenova/all-MiniLM-L6-v2"
LOCAL_MODEL_FILES = (
    "onnx/model.onnx",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "config.json",
)
BATCH_TEXTS = 32
MOST_KEPT_VECTORS = 20_000

# Models differ in how alike they find unrelated texts (0 for one, 0.7 for another). These find that floor.
_UNRELATED = ("How long should rice be boiled?", "The goalkeeper dived to his left.", "Jupiter has many moons.")
NOISE = 0.25  # a floor below this is chance, and no habit of the model

Embed = Callable[[list[str]], Iterable[Sequence[float]]]
Vector = Sequence[float]


class Embeddings:
    def __init__(self, embed: Embed) -> None:
        self._embed = embed
        self._kept: dict[str, Vector] = {}

    def scores(self, text: str, others: list[str], keep: bool = False) -> list[float]:
        """For each of the others, from 0 for unrelated to 1 for the same. `keep` is for a text that recurs."""
        [asked] = self._vectors([text]) if keep else map(_unit, self._embed([text]))
        scores = [_dot(asked, vector) for vector in self._vectors(others)]
        floor = fmean(_dot(asked, vector) for vector in self._vectors(list(_UNRELATED)))
        floor = floor if floor > NOISE else 0
        return [max(score - floor, 0) / max(1 - floor, 0.01) for score in scores]

    def _vectors(self, texts: list[str]) -> list[Vector]:
        if len(self._kept) > MOST_KEPT_VECTORS:
            self._kept = {}
        kept = self._kept
        missing = sorted({text for text in texts if text not in kept}, key=len)
        for start in range(0, len(missing), BATCH_TEXTS):
            batch = missing[start : start + BATCH_TEXTS]
            kept.update(zip(batch, map(_unit, self._embed(batch)), strict=True))
        return [kept[text] for text in texts]


def embeddings_for(settings: PolicySettings) -> Embeddings | None:
    if not settings.embeddings:
        return None
    if settings.embeddings_url:
        return Embeddings(lambda texts: _from_endpoint(settings, texts))
    return Embeddings(_from_local_model) if find_spec("fastembed") else None


def with_english_terms(question: str) -> str:
    """With the plain names of what it speaks of, since a small English model knows neither "CRB" nor "riba"."""
    terms = [term for term in lexicon().terms(question) if not term.in_phrase and not term.filler]
    if lexicon().is_foreign(question):
        known = [term for term in terms if term.meanings or term.everyday]
        return " ".join(" ".join(sorted(term.meanings)) if term.foreign else term.said for term in known) or question
    names = [name for term in terms if not term.everyday for name in sorted(term.meanings - lexicon().scenery)]
    unsaid = [name for name in dict.fromkeys(names) if name not in question.lower()]
    return f"{question} ({', '.join(unsaid)})" if unsaid else question


def _from_endpoint(settings: PolicySettings, texts: list[str]) -> list[Vector]:
    key = settings.embeddings_api_key.get_secret_value()
    response = httpx.post(
        f"{settings.embeddings_url}/embeddings",
        json={"model": settings.embeddings_model, "input": texts},
        headers={"Authorization": f"Bearer {key}"} if key else {},
        timeout=settings.embeddings_timeout_s,
    )
    rows = response.raise_for_status().json()["data"]
    return [row["embedding"] for row in sorted(rows, key=operator.itemgetter("index"))]


_loading = threading.Lock()


def _from_local_model(texts: list[str]) -> list[Vector]:
    with _loading:
        model = _local_model()
    return [vector.tolist() for vector in model.embed(texts)]


@cache
def _local_model() -> Any:
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    # File by file, because fastembed takes a download that was cut short for a whole one.
    for name in LOCAL_MODEL_FILES:
        kept = try_to_load_from_cache(LOCAL_MODEL, name)
        folder = Path(kept if isinstance(kept, str) else hf_hub_download(LOCAL_MODEL, name)).parent
    if all(known["model"] != LOCAL_MODEL for known in TextEmbedding.list_supported_models()):
        source = ModelSource(hf=LOCAL_MODEL)
        TextEmbedding.add_custom_model(LOCAL_MODEL, PoolingType.MEAN, normalization=True, sources=source, dim=384)
    return TextEmbedding(LOCAL_MODEL, specific_model_path=str(folder), threads=1)


def _unit(vector: Sequence[float]) -> Vector:
    length = math.hypot(*vector) or 1
    return array("f", (value / length for value in vector))


def _dot(one: Vector, other: Vector) -> float:
    return float(sum(map(operator.mul, one, other)))
