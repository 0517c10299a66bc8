"""What a file really is, and whether it is within the limits, from its headers alone."""

import io
import re
from dataclasses import dataclass

from PIL import Image, ImageOps
from tinytag import TinyTag, TinyTagException

from bot.media.refusal import Unreadable

MAX_BYTES = 20 * 1024 * 1024
MAX_SECONDS = 5 * 60
MAX_PIXELS = 40_000_000
WORKING_SIDE_PX = 2600  # enough for a small code or small print; more only costs time

_PICTURE = re.compile(rb"\xff\xd8\xff|\x89PNG|RIFF....WEBP|GIF8|BM....\0\0\0\0", re.DOTALL)
_PICTURE_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP")
_PICTURE_FAULTS = (OSError, SyntaxError, ValueError, EOFError)
# Keyed by FFmpeg's name for each, so that it is never left to guess: some of its formats open other files.
_SOUNDS = {
    "ogg": rb"OggS",
    "wav": rb"RIFF....WAVE",
    "flac": rb"fLaC",
    "m4a": rb"....ftyp(?!hei|mif1|avif)",
    "aac": rb"\xff[\xf0\xf1\xf8\xf9]",
    "mp3": rb"ID3|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]",
    "amr": rb"#!AMR",
    "webm": rb"\x1a\x45\xdf\xa3",
}
_OGG_HEADER_BYTES = 27


@dataclass(frozen=True, slots=True)
class Recording:
    data: bytes
    format: str
    seconds: float | None  # None where the format does not say


def open_file(data: bytes, *, claims_media: bool) -> Recording | Image.Image:
    """The bytes decide, since a name or a type is only the sender's claim."""
    if len(data) > MAX_BYTES:
        raise Unreadable("too_big")
    if _PICTURE.match(data):
        return _open_picture(data)
    for name, signature in _SOUNDS.items():
        if re.match(signature, data, re.DOTALL):
            return _open_recording(data, name)
    is_heif = data[4:8] == b"ftyp"  # whole, but Pillow cannot read it
    raise Unreadable("damaged" if (claims_media and not is_heif) or not data else "unsupported")


def load_picture(opened: Image.Image) -> Image.Image:
    """The pixels of an opened picture: upright, in RGB and of a workable size."""
    try:
        opened.draft("RGB", (WORKING_SIDE_PX, WORKING_SIDE_PX))
        picture = _on_white(ImageOps.exif_transpose(opened))
    except _PICTURE_FAULTS:
        raise Unreadable("damaged") from None
    picture.thumbnail((WORKING_SIDE_PX, WORKING_SIDE_PX))
    return picture


def _open_picture(data: bytes) -> Image.Image:
    try:
        picture = Image.open(io.BytesIO(data), formats=_PICTURE_FORMATS)
    except Image.DecompressionBombError:
        raise Unreadable("too_many_pixels") from None
    except _PICTURE_FAULTS:
        raise Unreadable("damaged") from None
    if picture.width * picture.height > MAX_PIXELS:
        raise Unreadable("too_many_pixels")
    return picture


def _on_white(picture: Image.Image) -> Image.Image:
    """A saved QR code is often black on nothing, which would come out black on black."""
    if picture.mode.startswith("I"):
        picture = picture.point(lambda level: level / 256)  # 16-bit grey would be clipped to white
    if not picture.has_transparency_data:
        return picture.convert("RGB")
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA")).convert("RGB")


def _open_recording(data: bytes, name: str) -> Recording:
    if name == "ogg" and not _ogg_is_whole(data):
        raise Unreadable("damaged")
    if name in ("aac", "amr", "webm"):
        return Recording(data, name, None)
    try:
        seconds = TinyTag.get(f"note.{name}", file_obj=io.BytesIO(data), tags=False).duration
    except TinyTagException:
        raise Unreadable("damaged") from None
    if seconds is not None and int(seconds) > MAX_SECONDS:
        raise Unreadable("too_long")
    return Recording(data, name, seconds)


def _ogg_is_whole(data: bytes) -> bool:
    """A note that was cut short still plays, but without its end, where the speaker corrects themselves."""
    position = 0
    while data.startswith(b"OggS", position) and position + _OGG_HEADER_BYTES <= len(data):
        table = position + _OGG_HEADER_BYTES
        segments = data[table - 1]
        position = table + segments + sum(data[table : table + segments])
    return position == len(data)
