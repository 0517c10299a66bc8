"""Plain text and Markdown."""

import re
from collections.abc import Iterator
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from config.decoding import decode
from config.errors import UserError
from graphs.policy.documents.outline import Line, table_rows

_FRONT_MATTER = re.compile(r"\A\s*---\n((?:[\w-]+:.*\n|[ \t-]+\S.*\n)+?)---\n")
_HTML = re.compile(r"<!--.*?-->|</?[a-zA-Z][^<>]*>", re.DOTALL)


def text_lines(content: bytes) -> list[Line]:
    text = _decoded(content)
    return _markdown(text) if re.search(r"^#{1,6} \S", text, re.MULTILINE) else _plain(text)


def markdown_lines(content: bytes) -> list[Line]:
    return _markdown(_decoded(content))


def _decoded(content: bytes) -> str:
    text = decode(content).text.rstrip("\0\x1a")
    if re.search(r"[\x00-\x08]", text):
        raise UserError("it is not text")
    return "\n".join(text.replace("\ufeff", "").splitlines()) + "\n"


def _plain(text: str) -> list[Line]:
    rows = ["", *text.split("\n")]
    return [Line(row, wrapped=bool(above.strip(" \t-=_"))) for above, row in pairwise(rows)]


def _markdown(text: str) -> list[Line]:
    """Front matter is left out, but for what says who may read the document."""
    notice = []
    if front := _FRONT_MATTER.match(text):
        text = text[front.end() :]
        if re.search(r"(?im)^(\w+:\W*(staff|internal)\b|staff.only:\W*(true|yes))", front[1]):
            notice = [Line("Staff only", aside=True)]
    text = re.sub(r"(?m)^[ \t]*(#{1,6})[ \xa0]?(?=[^\W\d]|\d+\.)", r"\1 ", text)  # "##Fees" is meant as a heading
    parser = MarkdownIt().enable(["table", "strikethrough"]).disable("code")
    return [*notice, *_blocks(SyntaxTreeNode(parser.parse(text)))]


def _blocks(parent: SyntaxTreeNode) -> Iterator[Line]:
    for node in parent.children:
        if node.type == "heading":
            yield Line(_words(node), level=int(node.tag[1]))
        elif node.type == "paragraph":
            yield from _paragraph(node)
        elif node.type == "table":
            yield from table_rows([[_words(cell) for cell in row.children] for row in node.walk() if row.type == "tr"])
        elif node.type == "list_item":
            yield from _item(node)
        elif node.type in ("fence", "html_block"):
            yield from _plain(_HTML.sub("", node.content))
        else:
            yield from _blocks(node)


def _paragraph(node: SyntaxTreeNode) -> Iterator[Line]:
    opening = next((child for child in node.children[0].children if _words(child)), None)
    bold = _words(opening) if opening and opening.type == "strong" else ""
    for index, row in enumerate(_words(node).split("\n")):
        yield Line(row, bold="" if index else bold, wrapped=index > 0)


def _item(node: SyntaxTreeNode) -> Iterator[Line]:
    """A numbered item may be a clause with its own heading. A bullet never is."""
    marker = f"{node.info}{node.markup} " if node.info else "- "
    for index, line in enumerate(_blocks(node)):
        yield line if index else Line(marker + line.text, line.level, bold=line.bold and marker + line.bold)


def _words(node: SyntaxTreeNode) -> str:
    if node.type in ("softbreak", "hardbreak"):
        return "\n"
    if node.type in ("text", "code_inline"):
        return node.content
    if node.type == "html_inline":
        return " " if node.content.startswith("<br") else ""
    if node.type in ("s", "image"):  # a rule that was struck out no longer holds
        return ""
    return "".join(_words(child) for child in node.children)
