"""Fitting text to GSM-7. One character outside it more than doubles a message's cost."""

import unicodedata

from bot.channels.splitting import length, split_text

BASIC = frozenset(
    "@£$¥èéùìòÇ\nØø\rÅåΔ_ΦΓΛΩΠΨΣΘΞÆæßÉ !\"#¤%&'()*+,-./0123456789:;<=>?"
    "¡ABCDEFGHIJKLMNOPQRSTUVWXYZÄÖÑÜ§¿abcdefghijklmnopqrstuvwxyzäöñüà"
)
DOUBLE = frozenset("^{}[]~|\\€")
SEGMENT, UCS2_SEGMENT = 153, 67  # of a message that has several
MOST_SEGMENTS = 4

_PLAINER = str.maketrans(
    dict.fromkeys("‘’`", "'")
    | dict.fromkeys("“”«»", '"')
    | dict.fromkeys("•·–—−", "-")
    | {"₹": "Rs ", "→": "->", "←": "<-", "›": ">", "‹": "<", "×": "x"}
)


def is_gsm(text: str) -> bool:
    return set(text) <= BASIC | DOUBLE


def plain(text: str) -> str:
    """In GSM-7 if no letter is lost by it, and else as it is."""
    plainer = "".join(map(_unaccented, text.translate(_PLAINER).expandtabs(1)))
    return plainer if is_gsm(plainer) else text


def messages(text: str) -> list[str]:
    if is_gsm(text):
        return list(split_text(text, MOST_SEGMENTS * SEGMENT, _septets))
    return list(split_text(text, MOST_SEGMENTS * UCS2_SEGMENT, length))


def _septets(text: str) -> int:
    return len(text) + sum(character in DOUBLE for character in text)


def _unaccented(character: str) -> str:
    if character in BASIC:
        return character
    return "".join(part for part in unicodedata.normalize("NFKD", character) if not unicodedata.combining(part))
