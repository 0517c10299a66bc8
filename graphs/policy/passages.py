"""A passage of the lender's policy, and who may read it."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from graphs.policy.documents import STAFF_ONLY, Document

BRANCHES_FOLDER = "branches"
STAFF_FOLDER = "staff"

_STAFF_NAME = re.compile(r"(?i)(?<![a-z])(staff|internal)(?![a-z])")


@dataclass(frozen=True, slots=True)
class Audience:
    """Who a document is for."""

    staff_only: bool = False
    branch: str | None = None

    @classmethod
    def of(cls, file: PurePosixPath) -> "Audience":
        """From its place under policies/. A file or folder named for staff is theirs, wherever it lies."""
        folders = list(file.parts[:-1])
        names = [folder.casefold() for folder in folders[:-1]]
        branch = folders.pop(names.index(BRANCHES_FOLDER) + 1) if BRANCHES_FOLDER in names else None
        return cls(any(_STAFF_NAME.search(name) for name in [*folders, file.stem]), branch)

    @property
    def folder(self) -> PurePosixPath:
        branch = PurePosixPath(BRANCHES_FOLDER, self.branch) if self.branch else PurePosixPath()
        return branch / STAFF_FOLDER if self.staff_only else branch


@dataclass(frozen=True, slots=True)
class Asker:
    is_staff: bool
    branch: str | None  # None for one who sees every branch

    def may_read(self, audience: Audience) -> bool:
        if audience.staff_only and not self.is_staff:
            return False
        if audience.branch is None or self.branch is None:
            return audience.branch is None or self.is_staff
        return audience.branch.casefold() == self.branch.casefold()


@dataclass(frozen=True, slots=True)
class Passage:
    file: PurePosixPath  # under policies/
    title: str
    headings: tuple[str, ...]  # outermost first
    text: str
    audience: Audience

    @property
    def id(self) -> str:
        """Changes with its words, so that an old button never shows a rule under another's name."""
        return hashlib.sha256(repr((str(self.file), self.headings, self.text)).encode()).hexdigest()[:16]

    @property
    def document(self) -> str:
        return f"{self.title} ({self.file.name})" if self.title else self.file.name

    @property
    def section(self) -> str:
        return self.headings[-1] if self.headings else self.title or self.file.stem


def passages_of(file: PurePosixPath, document: Document) -> list[Passage]:
    placed = Audience.of(file)
    for_staff = placed.staff_only or document.says_staff_only
    # A section that is marked stays marked in all of its parts and subsections.
    marked = [each.headings for each in document.sections if STAFF_ONLY.match(each.text)]
    passages = []
    for section in document.sections:
        under_mark = any(section.headings[: len(headings)] == headings for headings in marked)
        staff_only = for_staff or under_mark or any(map(STAFF_ONLY.search, section.headings))
        audience = Audience(staff_only, placed.branch)
        passages.append(Passage(file, document.title, section.headings, section.text, audience))
    return passages
