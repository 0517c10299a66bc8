"""Word documents, as they read with every tracked change accepted."""

import io
import re
import zipfile
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

import docx
from docx.document import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.text.paragraph import Paragraph
from docx.text.run import Run

from config.errors import UserError
from graphs.policy.documents.outline import Line, table_rows

LARGEST_UNPACKED_BYTES = 100_000_000

_MARGINS = (RELATIONSHIP_TYPE.HEADER, RELATIONSHIP_TYPE.FOOTER)
_HEADING_STYLE = re.compile(r"heading (\d)", re.IGNORECASE)
# python-docx's own `text` leaves out tracked insertions and content controls.
_SHOWN_RUNS = (
    ".//w:r[not(ancestor::w:del | ancestor::w:moveFrom | ancestor::w:txbxContent)]"
    "[not(w:rPr/*[self::w:vanish or self::w:strike][not(@w:val='0' or @w:val='false')])]"
)


def word_lines(content: bytes) -> list[Line]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > LARGEST_UNPACKED_BYTES:
            raise UserError(f"it unpacks to more than {LARGEST_UNPACKED_BYTES // 1_000_000} MB")
    document = docx.Document(io.BytesIO(content))
    # Every header and footer: a first page may have its own, and a label may be in a table or a text box.
    margins = [one.target_part.element for one in document.part.rels.values() if one.reltype in _MARGINS]
    asides = [Line("".join(each.xpath(".//w:t/text()")), aside=True) for one in margins for each in one.xpath(".//w:p")]
    return [*_blocks(document.element.body, document), *asides]


def _blocks(parent: Any, document: Document) -> Iterator[Line]:
    for element in parent:
        if element.tag.endswith("}p"):
            yield from _paragraph(Paragraph(element, document))
        elif element.tag.endswith("}tbl"):
            yield from _table(element, document)
        elif element.tag.endswith(("}sdt", "}sdtContent")):
            yield from _blocks(element, document)


def _table(table: Any, document: Document) -> Iterator[Line]:
    rows = [[list(_blocks(cell, document)) for cell in row.tc_lst] for row in table.tr_lst]
    if all(len(row) == 1 for row in rows):  # a frame around ordinary text
        yield from (line for row in rows for line in row[0])
    else:
        yield from table_rows([[" ".join(line.text for line in cell).strip() for cell in row] for row in rows])


def _paragraph(paragraph: Paragraph) -> Iterator[Line]:
    styles = list(_styles(paragraph))
    if styles and styles[0].name.lower().startswith("toc"):
        return
    runs = [Run(element, paragraph) for element in paragraph._p.xpath(_SHOWN_RUNS)]
    text = "".join(run.text for run in runs)
    if level := _level(paragraph, styles):
        yield Line(text, level)
        return
    style_is_bold = any(style.font.bold for style in styles)
    bold = "".join(run.text for run in takewhile(lambda run: _is_bold(run, style_is_bold), runs))
    sizes = [font.size.pt for font in (each.font for each in [*runs[:1], *styles]) if font.size]
    is_item = paragraph._p.xpath("w:pPr/w:numPr") or any(style.name.startswith("List B") for style in styles)
    first, *rest = text.split("\n")
    marker = "- " if is_item and not bold.strip() and first.strip() else ""
    size = sizes[0] if sizes else 11
    yield Line(marker + first, size=size, bold=bold.split("\n")[0])
    yield from (Line(row, size=size, wrapped=True) for row in rest)


def _is_bold(run: Run, style_is_bold: bool) -> bool:
    if not run.text.strip():
        return True
    return run.bold if run.bold is not None else style_is_bold or bool(run._r.style and run.style.font.bold)


def _styles(paragraph: Paragraph) -> Iterator[Any]:
    """Its style and those that it is based on. Word's own limit on such a chain is about ten."""
    style: Any = paragraph.style
    for _ in range(10):
        if style is None or style.name is None:
            return
        yield style
        style = style.base_style


def _level(paragraph: Paragraph, styles: list[Any]) -> int:
    for style in styles:
        if style.name == "Title":
            return 1
        if heading := _HEADING_STYLE.fullmatch(style.name):
            return int(heading[1]) + 1
    for element in (paragraph._p, *(style.element for style in styles)):
        if outline := element.xpath("w:pPr/w:outlineLvl[@w:val < 9]/@w:val"):
            return int(outline[0]) + 2
    return 0
