"""QR codes in pictures, read and drawn."""

import io
from collections.abc import Iterator

import segno
import zxingcpp
from PIL import Image, ImageFilter, ImageOps

SIDES_PX = (1600, 800, 400)
MODULE_PX = 10  # large enough to survive a chat app's compression


def scan(picture: Image.Image) -> list[str]:
    """The text of each distinct QR code. Every view is tried, so that a clear code does not hide a blurred one."""
    qr_only = zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCode)  # a global would be reported at exit as a leak
    texts = [
        code.text.strip()
        for view in _views(ImageOps.autocontrast(picture.convert("L")))
        for code in zxingcpp.read_barcodes(view, formats=qr_only, text_mode=zxingcpp.TextMode.Plain)
    ]
    return list(dict.fromkeys(texts))


def draw(payload: str) -> bytes:
    """A PNG to scan or to pick from the gallery, since chat apps refuse `upi://` buttons."""
    png = io.BytesIO()
    segno.make_qr(payload, error="m").save(png, kind="png", scale=MODULE_PX)
    return png.getvalue()


def _views(grey: Image.Image) -> Iterator[Image.Image]:
    """Shrinking evens out grain and JPEG blocks, enlarging helps a small code, and sharpening undoes some blur."""
    yield grey
    for side in SIDES_PX:
        scale = side / max(grey.size)
        view = grey.resize([max(1, round(length * scale)) for length in grey.size], Image.Resampling.BICUBIC)
        yield view
        for radius in (side / 300, side / 120):
            yield view.filter(ImageFilter.UnsharpMask(radius, percent=250, threshold=0))
