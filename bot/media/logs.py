"""A page of a collection log, as the list that an officer would have typed.

A log has more figures than payments: row numbers, sums due, balances. Its header tells them apart.
"""

import re
from itertools import pairwise

from bot.media.ocr import Box

# In order of precedence, so that "Amount due" is not taken for what was paid.
_COLUMNS = {
    "other": r"\b(?:due|bal\w*|outstanding|arrears|expected|sign\w*|phone|mobile|salio|deni|sahihi|baki"
    r"|principal|interest|loan (?:amount|amt)|(?:total|opening|closing|cum\w*) savings?)\b"
    r"|^(?:s\.? ?/?no|s/n|sr\.?(?: ?no)?|sl\.?(?: ?no)?|#)\.?$",
    "savings": r"\b(?:savings?|shares|akiba|bachat)\b",
    "fee": r"^(?!.*\b(?:late|penalty)\b).*\b(?:fees?|insurance|ada|bima|shulk)\b",
    "date": r"\b(?:date|tarehe|tarikh)\b",
    "reference": r"\b(?:ref\w*|receipt|code|utr)\b",
    "paid": r"\b(?:paid|collect\w+|received|repaid|repayment|payment|malipo|amelipa|jama)\b",
    "sum": r"\b(?:amount|amt|kiasi|rakam|kes|ksh|rs|inr|instal+ment|emi)\b",
    "name": r"\b(?:name|jina|naam)\b",
    "id": r"\b(?:id|a/c|account|acct|nambari|(?:loan|member|client|borrower) ?(?:no|number))\b",
    "who": r"\b(?:borrower|member|client|customer|mteja)\b",
    "remark": r"\b(?:remarks?|notes?|comments?|status|maelezo|advance)\b",
    "number": r"^no\.?$",
}
_NOTHING = re.compile(r"[-–—0.]+|nil|absent", re.IGNORECASE)
_TOTAL = re.compile(r"\b(?:total|jumla|kul)\b", re.IGNORECASE)
_DATE = re.compile(r"\b\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}\b|\b\d{1,2} [A-Za-z]{3,9},? 20\d\d\b")
_ROW_NUMBER = re.compile(r"\d{1,2}[.)]?")


def cells(lines: list[list[Box]]) -> list[list[str]]:
    """Each line's text. Below a header there is one cell for each column, so that an empty one keeps its place."""
    rows: list[list[str]] = []
    header: list[Box] = []
    for line in lines:
        texts = [box.text for box in line]
        if header:
            texts = _under(header, line)
        elif _columns(texts):
            header = line
        rows.append(texts)
    return rows


def as_list(rows: list[list[str]]) -> str | None:
    """None where the page has no table with a header."""
    for number, row in enumerate(rows):
        if columns := _columns(row):
            title = " ".join(cell for above in rows[:number] for cell in above)
            entries = [_entry(columns, row) for row in rows[number + 1 :] if row != rows[number]]
            return "\n".join(filter(None, [*_DATE.findall(title), *entries]))
    return None


def _columns(row: list[str]) -> list[str] | None:
    if any(re.search(r"\d{3}", cell) for cell in row):
        return None
    columns = [
        next((kind for kind, words in _COLUMNS.items() if re.search(words, cell.lower())), "other") for cell in row
    ]
    if "paid" in columns:
        columns = ["other" if kind == "sum" else kind for kind in columns]
    columns = ["paid" if kind == "sum" else kind for kind in columns]
    has_a_person = {"id", "name", "who"} & set(columns)
    return columns if has_a_person and {"paid", "savings"} & set(columns) else None


def _under(header: list[Box], line: list[Box]) -> list[str]:
    borders = [(left.right + right.left) / 2 for left, right in pairwise(header)]
    row = [""] * len(header)
    for box in line:
        overlaps = [min(box.right, title.right) - max(box.left, title.left) for title in header]
        if sum(overlap > 0 for overlap in overlaps) > 1:
            parts = _words(box)  # close columns were read as one
        else:
            parts = [(box.text, (box.left + box.right) / 2)]
        for text, centre in parts:
            column = overlaps.index(max(overlaps)) if len(parts) == 1 else sum(centre > border for border in borders)
            row[column] = f"{row[column]} {text}".strip()
    return row


def _words(box: Box) -> list[tuple[str, float]]:
    letter = (box.right - box.left) / len(box.text)
    return [(word[0], box.left + letter * (word.start() + word.end()) / 2) for word in re.finditer(r"\S+", box.text)]


def _entry(columns: list[str], row: list[str]) -> str:
    if len(row) != len(columns):
        return " ".join(row)

    def under(*kinds: str) -> str:
        return " ".join(cell for kind, cell in zip(columns, row, strict=True) if kind in kinds and cell)

    paid = under("paid")
    if _TOTAL.search(" ".join(row)):
        return f"total {paid}" if paid else ""
    # "No." heads a count of rows on one form, and the borrower's number on another.
    number = "" if _ROW_NUMBER.fullmatch(under("number")) or "id" in columns else under("number")
    who = f"{number} {under('id', 'name', 'who')}".strip()
    beside = [
        f"{kind} {cell}"
        for kind, cell in zip(columns, row, strict=True)
        if kind in ("savings", "fee") and cell and not _NOTHING.fullmatch(cell)
    ]
    is_nothing = _NOTHING.fullmatch(paid) or "paid" not in columns
    if is_nothing and not beside:
        return f"{who} did not pay"
    if not (paid or beside):  # left blank, or too faint to see: the reader will ask
        return f"{who} paid" if who else ""
    sums = " plus ".join(filter(None, ["" if is_nothing else paid, *beside]))
    return " ".join(filter(None, [who, "paid", sums, under("date"), under("reference"), under("remark")]))
