"""PDFs, which have no headings or paragraphs: only text with a size and a position."""

import io
import logging
import math
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import dropwhile, pairwise, takewhile
from typing import Any

from pypdf import PageObject, PdfReader, mult
from pypdf.errors import DependencyError

from config.errors import UserError
from graphs.policy.documents.outline import Line

MOST_PAGES = 500
MARGIN_LINES = 2  # how far from a page's top or foot a running header is looked for
PARAGRAPH_GAP = 1.25  # times the usual space between lines

_PAGE_NUMBER = re.compile(r"\W*(page\s*)?\d{1,3}(\s*(of|/)\s*\d{1,3})?[\s–-]*", re.IGNORECASE)

# pypdf reports each flaw that it mends, which would fill the terminal of whoever adds a document.
logging.getLogger("pypdf").setLevel(logging.ERROR)


@dataclass(frozen=True, slots=True)
class _Piece:
    text: str
    size: float
    bold: bool
    height: float


def pdf_lines(content: bytes) -> list[Line]:
    try:
        reader = PdfReader(io.BytesIO(content))
        if reader.is_encrypted and not reader.decrypt(""):
            raise UserError("it needs a password; save a copy without one")
        if len(reader.pages) > MOST_PAGES:
            raise UserError(f"it has more than {MOST_PAGES} pages")
        pages = [_lines(page) for page in reader.pages]
    except DependencyError as error:
        raise UserError("it is protected; print it to a new PDF") from error
    if not any(pages):
        raise UserError("it has no text, so it may be a scan; run it through text recognition first")
    return _margins_set_aside(pages)


def _lines(page: PageObject) -> list[Line]:
    rows: list[list[_Piece]] = [[]]

    def visit(text: str, page_matrix: Any, text_matrix: Any, font: Any, size: float) -> None:
        matrix = mult(text_matrix, page_matrix)
        bold = bool(font and re.search("bold|black|heavy", str(font.get("/BaseFont")), re.IGNORECASE))
        for index, part in enumerate(text.split("\n")):
            if index:
                rows.append([])
            rows[-1].append(_Piece(part, round(size * math.hypot(matrix[2], matrix[3]), 1), bold, matrix[5]))

    page.extract_text(visitor_text=visit)
    rows = [row for row in (list(dropwhile(_is_blank, row)) for row in rows) if row]
    gaps = [abs(above[0].height - row[0].height) for above, row in pairwise(rows)]
    usual = sorted(gaps)[len(gaps) // 4] if gaps else 0
    return [_line(row, wrapped=gap <= usual * PARAGRAPH_GAP) for row, gap in zip(rows, [0, *gaps], strict=False)]


def _line(row: list[_Piece], wrapped: bool) -> Line:
    bold = "".join(piece.text for piece in takewhile(lambda piece: piece.bold or _is_blank(piece), row))
    return Line("".join(piece.text for piece in row), size=row[0].size, bold=bold, wrapped=wrapped)


def _is_blank(piece: _Piece) -> bool:
    return not piece.text.strip()


def _margins_set_aside(pages: list[list[Line]]) -> list[Line]:
    """Page numbers, headers and footers would otherwise land in the middle of a sentence."""
    margins = [{*page[:MARGIN_LINES], *page[-MARGIN_LINES:]} for page in pages]
    repeats = Counter(shape for margin in margins for shape in {_shape(line) for line in margin})
    kept = []
    for page, margin in zip(pages, margins, strict=True):
        for line in page:
            running = repeats[_shape(line)] >= max(2, len(pages) * 0.6)
            aside = line in margin and bool(running or _PAGE_NUMBER.fullmatch(line.text))
            kept.append(replace(line, aside=aside))
    return kept


def _shape(line: Line) -> tuple[str, float]:
    return re.sub(r"(?i)(?<=page)\s*\d+|[\d/]+\s*$", "", line.text).strip(), line.size
