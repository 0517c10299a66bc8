"""From a document's lines to its sections. Few people use heading styles, so headings are also known by their look."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, zip_longest

LONGEST_PASSAGE_CHARS = 1200  # reads as one chat message, and leaves room for a receipt beside it
LONGEST_HEADING_CHARS = 120
LONGEST_HEADING_WORDS = 9  # for a line with nothing but its shortness to mark it
FEWEST_CLAUSES = 4  # fewer paragraphs than this, with no headings, read well as one passage
WRAPPED_LINE_CHARS = 55  # a line this long with no full stop was broken by the margin

_NUMBER = re.compile(
    r"(?i:section|article|part|clause|chapter|rule) +(?P<named>\d+(\.\d+)*|[IVX]+|[A-Z])\b[\s.:)–—-]*"
    r"|(?P<bare>\d{1,2}(\.\d{1,2})+\.?|\d{1,2}[.)]|\d{1,2}(?= +[A-Z][a-z])|[IVX]+\.|[A-Z][.)])\s+"
    r"|(?P<question>Q\d*[.:])\s*"
)
_BULLET = re.compile(r"([-*•▪●◦–\uf0b7]|\(?[a-z]\)|\([ivx\d]+\))\s+")
_LIST_ITEM = re.compile(r"(\d{1,2})[.)] [^.:]{1,60}")
_RUN_IN = re.compile(r"(?P<heading>[^\W\d][^.:!?\d]{2,50}?)(?P<mark>[.:]| [–—-]) +(?P<rest>\S+( +\S+){4,})")
_RULE = re.compile(r"[-=_*~─ ]{3,}")
_CONTENTS = re.compile(r"(table of )?contents|index", re.IGNORECASE)
_CONTENTS_ENTRY = re.compile(r".*(\.{4,}|( \.){4,}|…{2,}) *\d+")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?।])(?<!\bRs\.)(?<!\bNo\.)(?<!\bKsh\.)(?<!\d\.)\s+|(?<=\d\.) +(?=[A-Z])|\n")
_STOPS = (".", "!", ";", ",", "।")

Rank = tuple[float, ...]  # a heading lies under those of a lower rank
_TITLE: Rank = (-1,)


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    level: int = 0  # 1 to 9 where the format itself says that this is a heading
    size: float = 0  # of the type, where it is known
    bold: str = ""  # the words at its start that are in bold
    wrapped: bool = False  # it may be the rest of the line above, with no gap between them
    listed: bool = False  # a list item or a table row, which is never a heading
    aside: bool = False  # a header, a footer or front matter: about the document, and no part of it


@dataclass(frozen=True, slots=True)
class Section:
    headings: tuple[str, ...]  # outermost first
    text: str


def sections(lines: list[Line]) -> list[Section]:
    bodies: list[tuple[tuple[str, ...], list[Line]]] = []
    trail: list[tuple[Rank, str]] = []
    ranked = list(_ranked(_with_lists([line for line in map(_tidy, lines) if _has_content(line.text)])))
    for index, (rank, line) in enumerate(ranked):
        below = ranked[index + 1][0] if index + 1 < len(ranked) else _TITLE
        if rank and below and index == 0 and len(ranked) > 1 and (rank[0] or below <= rank):
            trail = [(_TITLE, line.text)]  # whatever it looks like
        elif rank and (below is None or below > rank):
            trail = [*(outer for outer in trail if outer[0] < rank), (rank, line.text.rstrip(":. "))]
        else:  # ordinary text, or a short statement that looked like a heading but has nothing under it
            headings = tuple(heading for _, heading in trail)
            if not bodies or bodies[-1][0] != headings:
                bodies.append((headings, []))
            bodies[-1][1].append(line)
    kept = [(headings, body) for headings, body in bodies if not any(map(_CONTENTS.fullmatch, headings[-1:]))]
    if len(kept) == 1 and len(clauses := _clauses(_joined(kept[0][1]))) >= FEWEST_CLAUSES:
        return [Section(kept[0][0], part) for clause in clauses for part in _parts(clause)]
    return [Section(headings, part) for headings, body in kept for part in _parts(_joined(body))]


def sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_BREAK.split(text) if sentence.strip()]


def without_number(heading: str) -> str:
    number = _NUMBER.match(heading)
    return heading[number.end() :] if number else heading


def _tidy(line: Line) -> Line:
    text = " ".join(line.text.split())
    return replace(line, text=text, bold=" ".join(line.bold.split()), listed=line.listed or bool(_BULLET.match(text)))


def _has_content(text: str) -> bool:
    return bool(text) and not _RULE.fullmatch(text) and not _CONTENTS_ENTRY.fullmatch(text)


def _with_lists(lines: list[Line]) -> list[Line]:
    """Short numbered lines in a row, with nothing between them, are a list and no headings."""
    numbers = [_LIST_ITEM.fullmatch(line.text) if not line.bold else None for line in lines]
    items = set()
    for index, (one, other) in enumerate(pairwise(numbers)):
        if one and other and int(other[1]) == int(one[1]) + 1:
            items |= {index, index + 1}
    return [replace(line, listed=True) if index in items else line for index, line in enumerate(lines)]


def _ranked(lines: list[Line]) -> Iterator[tuple[Rank | None, Line]]:
    """Each line with its rank as a heading, or None. The plainer signs count only where there are no clear ones."""
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    body_size = max(sizes, key=sizes.__getitem__, default=0)
    marked = [bool(line.level) or _stands_out(line, body_size) for line in lines]
    guessing = sum(marked[1:]) < 2 and not any(line.level for line in lines[1:])
    outlined = sum(line.level > 0 for line in lines[1:]) >= 2
    rank: Rank | None = None
    for index, line in enumerate(lines):
        mid_sentence = index > 0 and rank is None and _runs_on(lines[index - 1], line)
        rank = None
        if line.level:
            rank = (0, line.level)
        elif line.listed or (mid_sentence and not marked[index]):
            pass
        elif marked[index] or (guessing and _reads_as_heading(line, lines[index + 1 : index + 2])):
            rank = _rank(line)
        elif not outlined and (heading := _run_in_heading(line, guessing)):
            yield (*_rank(replace(line, text=heading)), 1), Line(heading)
            line = Line(line.text[len(heading) :].lstrip(" .:–—-"))
        yield rank, line


def _stands_out(line: Line, body_size: float) -> bool:
    if len(line.text) > LONGEST_HEADING_CHARS or line.listed or line.text[0].islower():
        return False
    is_sentence = line.text.endswith(_STOPS) and len(without_number(line.text).split()) > 3
    return not is_sentence and (line.bold == line.text or line.size > body_size * 1.1 > 0)


def _reads_as_heading(line: Line, following: list[Line]) -> bool:
    words = without_number(line.text)
    if not following or len(line.text) > LONGEST_HEADING_CHARS or words[:1].islower():
        return False
    if words.endswith("?") or (words.isupper() and len(words.split()) <= LONGEST_HEADING_WORDS):
        return not re.search(r"\d{3}|%", words) or words.endswith("?")
    if words.endswith(_STOPS) or len(words.split()) > LONGEST_HEADING_WORDS or _runs_on(line, following[0]):
        return False
    introduces_list = words.endswith(":") and len(words.split()) > 3
    return not introduces_list and not re.search(r"\d%|: \S.*\d|: \d|\d,?\d{3}.|\d$(?<!20\d\d)", words)


def _run_in_heading(line: Line, guessing: bool) -> str:
    """As in "4. Guarantors. Every loan needs two", where the heading opens its paragraph."""
    bold = line.bold.rstrip(".:–—- ")
    set_off = line.text[len(bold) :].lstrip().startswith((".", ":", "–", "—", "-")) or bold.endswith("?")
    if bold and set_off and line.bold != line.text and len(bold.split()) <= LONGEST_HEADING_WORDS:
        return bold
    words = without_number(line.text)
    match = _RUN_IN.fullmatch(words)
    if not guessing or not match or len(match["heading"].split()) > 4 or match["heading"] in ("Note", "Answer", "Ans"):
        return ""
    if match["mark"] == "." and words == line.text and not match["heading"].isupper():
        return ""
    return line.text[: len(line.text) - len(words) + match.end("heading")]


def _rank(line: Line) -> Rank:
    number = _NUMBER.match(line.text)
    depth = (number["named"] or number["bare"] or "").rstrip(".").count(".") if number else 0
    is_part = line.text.lower().startswith(("part ", "chapter "))
    return (1, -line.size, not is_part, depth, not line.text.isupper(), not number)


def _runs_on(above: Line, line: Line) -> bool:
    if not line.wrapped or line.listed:
        return False
    unfinished = len(above.text) >= WRAPPED_LINE_CHARS and not above.text.endswith((".", "!", "?", ":", "।"))
    return line.text[0].islower() or (unfinished and not _NUMBER.match(line.text))


def _joined(lines: list[Line]) -> list[str]:
    paragraphs: list[str] = []
    for above, line in zip([None, *lines], lines, strict=False):
        full_line_above = above and len(above.text) >= WRAPPED_LINE_CHARS and not _NUMBER.match(line.text)
        if above and (_runs_on(above, line) or (full_line_above and line.wrapped and not line.listed)):
            paragraphs[-1] += line.text if re.search(r"\w-$", above.text) else f" {line.text}"
        else:
            paragraphs.append(line.text)
    return paragraphs


def _clauses(paragraphs: list[str]) -> list[list[str]]:
    """In a document with no headings, each paragraph is taken for a subject, along with its list."""
    clauses: list[list[str]] = []
    for paragraph in paragraphs:
        if clauses and (_BULLET.match(paragraph) or not paragraph.endswith((*_STOPS, ":"))):
            clauses[-1].append(paragraph)
        else:
            clauses.append([paragraph])
    return clauses


def _parts(paragraphs: list[str]) -> Iterator[str]:
    """A long section is cut between paragraphs, or failing that between sentences."""
    part = ""
    for paragraph in paragraphs:
        joint = "\n"
        for sentence in [paragraph] if len(paragraph) <= LONGEST_PASSAGE_CHARS else sentences(paragraph):
            for piece in textwrap.wrap(sentence, LONGEST_PASSAGE_CHARS):
                if part and len(part) + len(piece) >= LONGEST_PASSAGE_CHARS:
                    yield part
                    part = ""
                part, joint = part + joint + piece if part else piece, " "
    if part:
        yield part


def table_rows(rows: list[list[str]]) -> list[Line]:
    """A row must make sense alone in a chat, so in a wide table each cell is named by its column."""
    rows = [row for row in rows if any(row)]
    if len(rows) < 2 or len(rows[0]) < 3:
        return [Line(": ".join(filter(None, row)), listed=True) for row in rows]
    named = [zip_longest(rows[0], row, fillvalue="") for row in rows[1:]]
    return [Line("; ".join(f"{name}: {cell}".lstrip(": ") for name, cell in row if cell), listed=True) for row in named]
