"""Cutting a message to a service's limits. Length is counted in UTF-16 units, the strictest that any service uses."""

from collections.abc import Callable, Iterator

from bot.messages import OutgoingMessage

LONGEST_CAPTION = 1024  # on Telegram and WhatsApp alike


def length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def shortened(text: str, most: int) -> str:
    return text if length(text) <= most else f"{_fitting(text, most - 1, length).rstrip()}…"


def split_text(text: str, most: int, measure: Callable[[str], int] = length) -> Iterator[str]:
    """At line ends where it can, and else between words."""
    text = text.strip()
    while measure(text) > most:
        fitting = _fitting(text, most, measure)
        cut = next((found for mark in "\n " if (found := fitting.rfind(mark)) > 0), len(fitting))
        yield text[:cut].rstrip()
        text = text[cut:].lstrip()
    if text:
        yield text


def cut(outgoing: OutgoingMessage, most: int, most_with_buttons: int) -> list[OutgoingMessage]:
    """The file goes first. The buttons go last, with as much of the end as fits, since the total is there."""
    if outgoing.file and not outgoing.buttons and length(outgoing.text) <= LONGEST_CAPTION:
        return [outgoing]
    text = outgoing.text.strip() or " / ".join(button.label for button in outgoing.buttons)
    ending = _ending(text, most_with_buttons) if outgoing.buttons else ""
    pieces = [piece for piece in (*split_text(text.removesuffix(ending), most), ending) if piece]

    parts = [OutgoingMessage(to=outgoing.to, text="", file=outgoing.file)] if outgoing.file else []
    parts += [OutgoingMessage(to=outgoing.to, text=piece) for piece in pieces[:-1]]
    return parts + [outgoing.model_copy(update={"text": piece, "file": None}) for piece in pieces[-1:]]


def _ending(text: str, most: int) -> str:
    return next(split_text(text[::-1], most))[::-1]


def _fitting(text: str, most: int, measure: Callable[[str], int]) -> str:
    fitting = text[:most]
    while (excess := measure(fitting) - most) > 0:
        fitting = fitting[: -((excess + 1) // 2)]  # no character counts more than twice
    return fitting
