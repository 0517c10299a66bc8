"""Print in a picture, as rows of cells. Needs the `ocr` extra."""

import math
import re
from dataclasses import dataclass
from statistics import median
from threading import Lock
from typing import Any

from PIL import Image, ImageOps

from bot.media.refusal import Unreadable, install_advice

MIN_SIDE_PX = 32
MAX_ASPECT = 12  # the engine enlarges the short side, so a sliver would take gigabytes
SURE_SCORE = 0.9  # print scores above this, and handwriting seldom does
MIN_SCORE = 0.6


@dataclass(frozen=True, slots=True)
class Box:
    """A stretch of writing, placed as if the page were straight."""

    text: str
    score: float
    left: float
    right: float
    middle: float
    height: float


@dataclass(frozen=True, slots=True)
class Page:
    lines: list[list[Box]]

    @property
    def sure(self) -> bool:
        scores = [box.score for line in self.lines for box in line if len(box.text) > 2]
        return bool(scores) and min(scores) >= SURE_SCORE


class Ocr:
    def __init__(self) -> None:
        self._engine: Any = None
        self._in_use = Lock()  # the engine keeps each call's options on itself

    def check(self) -> None:
        self.read(Image.new("RGB", (MIN_SIDE_PX, MIN_SIDE_PX), "white"))

    def read(self, picture: Image.Image) -> Page:
        if min(picture.size) < MIN_SIDE_PX:
            return Page([])
        least = max(picture.size) // MAX_ASPECT
        picture = ImageOps.pad(picture, (max(picture.width, least), max(picture.height, least)))
        with self._in_use:
            found = self._writing(picture)
            if _mostly_upright_strips(found):  # a page photographed on its side
                found = max((self._writing(picture.rotate(turn, expand=True)) for turn in (90, 270)), key=_legible)
            elif found and _legible(found) < len(found) / 2:
                found = max(found, self._writing(picture.rotate(180)), key=_legible)
        return Page(_lines(_straightened(found))) if _legible(found) else Page([])

    def _writing(self, picture: Image.Image) -> list[tuple[Any, str, float]]:
        self._engine = self._engine or _load()
        result = self._engine(picture)
        if not getattr(result, "txts", None):
            return []
        return list(zip(result.boxes.tolist(), result.txts, result.scores, strict=True))


def _load() -> Any:
    # Turning single boxes over is off: it makes 600 of 009, and would leave the rows of a turned page in reverse.
    options = {"Global.log_level": "critical", "Global.use_cls": False, "Global.text_score": 0.0}
    try:
        import onnxruntime  # noqa: F401  (rapidocr would miss it only at its first picture)
        from rapidocr import RapidOCR
    except ImportError as error:
        advice = install_advice("ocr")
        if "libGL" in str(error):
            advice = "OpenCV, which OCR uses, needs system libraries. Run: apt-get install libgl1 libglib2.0-0"
        raise Unreadable("no_photo", advice) from None
    return RapidOCR(params=options)


def _legible(found: list[tuple[Any, str, float]]) -> int:
    return sum(score >= SURE_SCORE and len(text) > 2 for _, text, score in found)


def _mostly_upright_strips(found: list[tuple[Any, str, float]]) -> bool:
    tall = sum(math.dist(corners[0], corners[3]) > 1.5 * math.dist(corners[0], corners[1]) for corners, _, _ in found)
    return tall > len(found) / 2


def _straightened(found: list[tuple[Any, str, float]]) -> list[Box]:
    """On a tilted page, one member's sum lies level with the next member's name."""
    edges = [complex(*corners[1]) - complex(*corners[0]) for corners, _, _ in found]
    long_edges = sorted(edges, key=abs)[len(edges) // 2 :]
    tilt = median(math.atan2(edge.imag, edge.real) for edge in long_edges)
    turn_back = complex(math.cos(tilt), -math.sin(tilt))
    boxes = []
    for corners, text, score in found:
        points = [complex(*corner) * turn_back for corner in corners]
        across = [point.real for point in points]
        shown = _spaced(text) if score >= MIN_SCORE else "?"
        height = abs(points[3] - points[0])
        boxes.append(Box(shown, score, min(across), max(across), sum(points).imag / 4, height))
    return [box for box in boxes if box.text]


def _spaced(text: str) -> str:
    """The engine drops the space after a figure. A lower-case word is never part of one, as a code's capitals are."""
    return re.sub(r"(?<=[0-9])(?=(?!st|nd|rd|th)[a-z]{2,}\b(?!@))", " ", text.strip())


def _lines(boxes: list[Box]) -> list[list[Box]]:
    """Each box, from left to right, joins the line that ends nearest its level, so a line may drift or bend."""
    lines: list[list[Box]] = []
    for box in sorted(boxes, key=lambda box: box.left):
        free = [line for line in lines if line[-1].right - box.height < box.left]
        nearest = min(free, key=lambda line: abs(line[-1].middle - box.middle), default=None)
        if nearest and abs(nearest[-1].middle - box.middle) < 0.6 * max(box.height, nearest[-1].height):
            nearest.append(box)
        else:
            lines.append([box])
    return sorted(lines, key=lambda line: line[0].middle)
