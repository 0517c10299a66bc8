"""Reading a policy document, however it was saved, into sections."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from config.errors import UserError
from graphs.policy.documents.outline import Line, Section, sections
from graphs.policy.documents.text import markdown_lines, text_lines

LARGEST_FILE_BYTES = 20_000_000
LONGEST_TEXT_CHARS = 1_000_000
NOTICE_LINES = 4  # how far from its start a document may say that it is for staff

_NOTICE = (
    r"(for )?((staff|internal|officers|employees)( use)?[ -]only|internal use|not for (borrowers|customers|clients))"
)
# It must stand apart as a label: "pay cash to staff only" is advice to borrowers.
STAFF_ONLY = re.compile(
    rf"(^|[^\w\s]|\b(document|manual|section) is )\s*{_NOTICE}\b|[(\[](staff|internal)[)\]]|{_NOTICE}\W*$(?<![.!])",
    re.IGNORECASE,
)
_UNSEEN = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LIGATURE = re.compile(r"[\ufb00-\ufb06]")


@dataclass(frozen=True, slots=True)
class Document:
    title: str  # empty if it has none
    sections: list[Section]
    says_staff_only: bool


def read_document(path: Path) -> Document:
    """Raises UserError with the reason, which does not repeat the file's name."""
    lines = [replace(line, text=_seen(line.text), bold=_seen(line.bold)) for line in _lines(path)]
    lines = [line for line in lines if line.text.strip()]
    if sum(len(line.text) for line in lines) > LONGEST_TEXT_CHARS:
        raise UserError(f"it has more than {LONGEST_TEXT_CHARS:,} characters; split it")
    found = sections([line for line in lines if not line.aside])
    if not found:
        raise UserError("it has no text")
    title = _title(found)
    if title:
        found = [replace(each, headings=each.headings[1:]) if title in each.headings[:1] else each for each in found]
    headings = {each for section in found for each in section.headings if not re.fullmatch(_NOTICE, each.lower())}
    notices = [line for line in lines[:NOTICE_LINES] if line.text.strip() not in headings]
    notices += [line for line in lines if line.aside]
    return Document(title, found, any(map(STAFF_ONLY.search, [title, *(line.text for line in notices)])))


def _lines(path: Path) -> list[Line]:
    reader = _reader(path.suffix.lower())
    try:
        if path.stat().st_size > LARGEST_FILE_BYTES:
            raise UserError(f"it is larger than {LARGEST_FILE_BYTES // 1_000_000} MB")
        return reader(path.read_bytes())
    except UserError:
        raise
    except UnicodeError:
        raise UserError("it is not text") from None
    except OSError as error:
        raise UserError((error.strerror or "it cannot be opened").lower()) from error
    except Exception as error:  # a damaged file can make a parser raise nearly anything
        raise UserError(f"it is damaged, has a password or is not really a {path.suffix.lower()} file") from error


def _reader(suffix: str) -> Callable[[bytes], list[Line]]:
    """The PDF and Word libraries are slow to import, so each is imported only for its kind of file."""
    match suffix:
        case ".md" | ".markdown":
            return markdown_lines
        case ".txt" | ".text":
            return text_lines
        case ".pdf":
            from graphs.policy.documents.pdf import pdf_lines

            return pdf_lines
        case ".docx":
            from graphs.policy.documents.word import word_lines

            return word_lines
    raise UserError("only .md, .txt, .pdf and .docx files are read; save it as one of those")


def _seen(text: str) -> str:
    text = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), _UNSEEN.sub("", text))
    return unicodedata.normalize("NFC", text)


def _title(found: list[Section]) -> str:
    """The one heading that all others lie under."""
    headed = [section.headings for section in found if section.headings]
    outermost = {headings[0] for headings in headed}
    return outermost.pop() if len(outermost) == 1 and any(len(headings) > 1 for headings in headed) else ""
