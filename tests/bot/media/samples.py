"""Synthetic photos and recordings, for the tests and for benchmarks/media.py."""

import io

from PIL import Image, ImageDraw, ImageFilter, ImageFont

from bot.media import codes


def saved(picture, kind="PNG", **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def photographed(picture, tilt=0.0, blur=0.0, quality=60, skew=0.0):
    """As a hurried camera and a chat app would leave it."""
    far_edge_smaller = (1, 0, 0, 0, 1, 0, 0, -skew / picture.height)
    picture = picture.convert("RGB").transform(
        picture.size, Image.Transform.PERSPECTIVE, far_edge_smaller, Image.Resampling.BICUBIC, fillcolor="white"
    )
    picture = picture.rotate(tilt, Image.Resampling.BICUBIC, expand=True, fillcolor="silver")
    return saved(picture.filter(ImageFilter.GaussianBlur(blur)), "JPEG", quality=quality)


def poster(*payloads):
    picture = Image.new("RGB", (600 * len(payloads), 700), "white")
    for number, payload in enumerate(payloads):
        code = Image.open(io.BytesIO(codes.draw(payload))).convert("L").resize((450, 450))
        picture.paste(code, (75 + 600 * number, 120))
    return picture


def qr_photo(payload):
    return photographed(poster(payload), tilt=8, blur=1)


def font(size):
    return ImageFont.truetype("DejaVuSans.ttf", size)


def screen(lines, dark=False):
    """A phone's screen under its status bar. A line that is only a sum is set large, as apps do."""
    picture = Image.new("RGB", (760, 130 + 56 * len(lines)), "#15171a" if dark else "white")
    pen, ink = ImageDraw.Draw(picture), "white" if dark else "black"
    pen.text((20, 10), "10:42", ink, font(22))
    pen.text((660, 10), "81%", ink, font(22))
    for number, line in enumerate(lines):
        pen.text((40, 90 + 56 * number), line, ink, font(44 if line.startswith("₹") else 28))
    return picture


def table(title, rows):
    widths = [max(font(26).getlength(cell) for cell in column) + 50 for column in zip(*rows, strict=True)]
    picture = Image.new("RGB", (int(sum(widths)) + 80, 150 + 54 * len(rows)), "#f6f2e8")
    pen = ImageDraw.Draw(picture)
    pen.text((40, 30), title, "black", font(26))
    for number, row in enumerate(rows):
        left, top = 40, 100 + 54 * number
        for cell, width in zip(row, widths, strict=True):
            pen.rectangle((left, top, left + width, top + 54), outline="grey")
            pen.text((left + 16, top + 12), cell, "#1a1a40", font(26))
            left += width
    return picture


def recording(samples, rate, container="ogg", codec="libopus"):
    """Mono float samples, encoded as a chat app encodes a voice note. Needs the voice extra."""
    import av

    file = io.BytesIO()
    with av.open(file, "w", format=container) as output:
        stream = output.add_stream(codec, rate=16_000, layout="mono")
        stream.bit_rate = 16_000
        frame = av.AudioFrame.from_ndarray(samples.astype("float32")[None], format="flt", layout="mono")
        frame.sample_rate = rate
        output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    return file.getvalue()
