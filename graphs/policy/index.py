"""The policies folder, read again wherever it has changed, and searched on behalf of one asker."""

import os
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

import structlog

from config.errors import UserError
from graphs.policy.documents import read_document
from graphs.policy.documents.outline import without_number
from graphs.policy.embeddings import Embeddings
from graphs.policy.passages import Asker, Passage, passages_of
from graphs.policy.ranking import Index, Ranking

FOLDER = "policies"  # in the data folder
MOST_FILES = 500
LONGEST_QUESTION_CHARS = 1000
OFFERED = 3  # the answer, and the others that are offered beside it
CANDIDATES = 12  # that a model chooses among
EMBEDDINGS_RETRY_S = 300

log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class IndexedFile:
    """One file of the folder: its passages, or why it has none."""

    file: PurePosixPath
    version: tuple[int, ...]
    passages: list[Passage] = field(default_factory=list)
    fault: str = ""


@dataclass(frozen=True, slots=True)
class Found:
    answer: Passage | None  # None when the documents do not say
    others: list[Passage]  # the next best, or the nearest when there is no answer
    score: float
    method: str
    candidates: list[Passage]  # the best, however poor
    sure: bool = False  # enough to answer a message that asks nothing


class PolicyIndex:
    def __init__(self, folder: Path, embeddings: Embeddings | None = None) -> None:
        self._folder = folder
        self._embeddings = embeddings
        self._embeddings_retry_at = 0.0
        self._lock = threading.RLock()
        self._entries: dict[PurePosixPath, IndexedFile] = {}
        self._indexes: dict[Asker, Index] = {}

    def entries(self) -> list[IndexedFile]:
        with self._lock:
            files = files_in(self._folder)
            entries = {file: self._entry(file, over_limit=place >= MOST_FILES) for place, file in enumerate(files)}
            if entries != self._entries:
                self._entries, self._indexes = entries, {}
            return list(entries.values())

    def passages(self, asker: Asker) -> list[Passage]:
        return [passage for entry in self.entries() for passage in entry.passages if asker.may_read(passage.audience)]

    def search(self, question: str, asker: Asker) -> Found:
        """Each kind of asker has an index of their own, so what they may not read cannot affect a score."""
        question = question[:LONGEST_QUESTION_CHARS]
        with self._lock:
            passages = self.passages(asker)
            if not self._indexes:  # the first search since the folder changed
                self._log_faults()
            if asker not in self._indexes:
                self._indexes[asker] = Index(passages)
            index = self._indexes[asker]
        ranking = self._ranking(question, index, with_embeddings=bool(passages))
        scores, score, method = ranking.scores, ranking.confidence, ranking.method
        rows = sorted(range(len(scores)), key=lambda row: -scores[row])[:CANDIDATES]
        candidates = [passages[row] for row in rows]
        best = [passages[row] for row in rows[:OFFERED] if scores[row] >= method.worth_offering]
        if not best or score < method.enough:
            return Found(None, best, score, method.name, candidates)
        best = _own_branch_first(best) if asker.branch else best
        return Found(best[0], best[1:], score, method.name, candidates, sure=score >= method.sure)

    def _log_faults(self) -> None:
        for entry in self._entries.values():
            if entry.fault:
                log.warning("a policy document cannot be read", file=str(entry.file), reason=entry.fault)

    def _ranking(self, question: str, index: Index, with_embeddings: bool) -> Ranking:
        if with_embeddings and self._embeddings and time.monotonic() >= self._embeddings_retry_at:
            try:
                return index.rank(question, self._embeddings)
            except Exception as error:  # no network, a broken model, a strange reply: keywords still answer
                self._embeddings_retry_at = time.monotonic() + EMBEDDINGS_RETRY_S
                log.warning("policy search is using keywords alone, as embeddings failed", error=type(error).__name__)
        return index.rank(question, None)

    def _entry(self, file: PurePosixPath, over_limit: bool) -> IndexedFile:
        path, known = self._folder / file, self._entries.get(file)
        file = PurePosixPath(os.fsencode(file).decode(errors="replace"))  # a name from an old zip file is not UTF-8
        try:
            stat = path.stat()
        except OSError:  # removed this instant
            return IndexedFile(file, ())
        version = (stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size, stat.st_ino, over_limit)
        if known and known.version == version:
            return known
        try:
            if over_limit:
                raise UserError(f"the folder has more than {MOST_FILES} files")
            return IndexedFile(file, version, passages_of(file, read_document(path)))
        except UserError as error:
            return IndexedFile(file, version, fault=str(error))


def files_in(folder: Path) -> list[PurePosixPath]:
    found = [PurePosixPath(*path.relative_to(folder).parts) for path in folder.rglob("*") if path.is_file()]
    return sorted(file for file in found if not is_hidden_or_temporary(file))


def is_hidden_or_temporary(file: PurePosixPath) -> bool:
    """Hidden files, and the lock and backup files that editors leave, are not documents."""
    hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in file.parts)
    return hidden or file.name.endswith("~") or file.name.lower() in ("thumbs.db", "desktop.ini")


def _own_branch_first(best: list[Passage]) -> list[Passage]:
    """A branch's own rule goes before the general one of the same name."""
    name = without_number(best[0].section).casefold()
    own = [each for each in best if each.audience.branch and without_number(each.section).casefold() == name]
    return [*own[:1], *(each for each in best if each not in own[:1])]
