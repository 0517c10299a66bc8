"""From a file's bytes to text for the ordinary reader. It blocks, so it runs in the turn's own thread."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from threading import BoundedSemaphore
from typing import Literal

from PIL import Image

from bot.media import codes, logs, screenshots
from bot.media.files import Recording, load_picture, open_file
from bot.media.ocr import Ocr
from bot.media.refusal import Unreadable
from bot.media.speech import LocalSpeech, RemoteSpeech
from bot.media.vision import Vision
from bot.messages import is_longer_than, storable
from config.countries import Country
from config.settings.core import ModelSettings
from config.settings.media import MediaSettings
from graphs.reading.entities import qr

MAX_TEXT_CHARS = 8000  # five minutes of quick speech

# Under a payment code a lone figure is the sum, though elsewhere it could be an id or a row number.
_LONE_FIGURE = re.compile(r"\s*\d[\d,.]*\s*")


@dataclass(frozen=True, slots=True)
class Decoded:
    origin: Literal["voice", "photo"]
    text: str  # for the reader, with the caption
    shown: str  # what was heard or seen, for the sender to check
    is_code: bool = False


@dataclass(frozen=True, slots=True)
class SeveralCodes:
    """Only the sender knows which one to pay."""

    choices: tuple[Decoded, ...]


class Decoder:
    """Models load at their first use and are then kept, so one decoder serves every thread."""

    def __init__(self, settings: MediaSettings, model: ModelSettings) -> None:
        self.speech = RemoteSpeech(settings, settings.speech_url) if settings.speech_url else LocalSpeech(settings)
        self.ocr = Ocr()
        self.vision = Vision(settings, model) if settings.vision_model else None
        self._slots = BoundedSemaphore(settings.at_once)

    def decode(
        self, data: bytes, kind: str, caption: str, country: Country, names: Sequence[str] = ()
    ) -> Decoded | SeveralCodes:
        """Raises `Unreadable`.

        The claimed kind only tells a damaged voice note or photo from some other file. `names` are of the people whom
        a voice note may speak of.
        """
        file = open_file(data, claims_media=kind in ("voice", "photo"))
        with self._slots:
            if isinstance(file, Recording):
                heard = storable(self.speech.hear(file, names))
                return Decoded("voice", _captioned(caption, heard), heard)
            return self._see(load_picture(file), caption, country)

    def _see(self, picture: Image.Image, caption: str, country: Country) -> Decoded | SeveralCodes:
        scanned = [storable(text) for text in codes.scan(picture)]
        order = f"pay {caption}" if _LONE_FIGURE.fullmatch(caption) else caption
        choices = [Decoded("photo", _captioned(order, code.payload), _label(code), True) for code in _payable(scanned)]
        if choices:
            return choices[0] if len(choices) == 1 else SeveralCodes(tuple(choices))

        # A receipt may carry a QR code of its own, so its print is still read.
        try:
            rows = [[storable(cell) for cell in row] for row in self._rows(picture)]
        except Unreadable:
            if not scanned:
                raise
            rows = []
        lines = [" ".join(filter(None, row)) for row in rows]
        text = logs.as_list(rows) or screenshots.as_receipt(lines, country)
        if scanned and not text:
            raise Unreadable("not_a_payment_code")
        if not any(character.isdigit() for line in lines for character in line):
            raise Unreadable("illegible")
        shown = "\n".join(lines)
        return Decoded("photo", _captioned(caption, text or shown), shown)

    def _rows(self, picture: Image.Image) -> list[list[str]]:
        """Print is read here, so a picture leaves this machine only when OCR is missing or unsure."""
        try:
            page = self.ocr.read(picture)
        except Unreadable:
            if self.vision is None:
                raise
            return self.vision.rows(picture)
        if self.vision and not page.sure:
            return self.vision.rows(picture)
        return logs.cells(page.lines)


def _payable(scanned: list[str]) -> list[qr.Code]:
    """The distinct payments on offer. Failing those, one unsafe payment code, which the reader refuses by name."""
    found = []
    for text in scanned:
        # All of a scanned link is link: no word in it may pass for the sender's own.
        code = qr.find("%20".join(text.split()) if text.lower().startswith("upi:") else text)
        if code and code.start == 0:
            found.append(code)
    valid = {(code.target, code.amount): code for code in found if code.valid}
    return list(valid.values()) or found[:1]


def _label(code: qr.Code) -> str:
    if code.amount is None:
        return code.target or code.payload
    return f"{code.target}, {code.currency} {code.amount:,}"


def _captioned(caption: str, text: str) -> str:
    if is_longer_than(text, MAX_TEXT_CHARS):
        raise Unreadable("too_wordy")
    between = "\n" if "\n" in text else " "
    return f"{caption.strip()}{between}{text}".strip()
