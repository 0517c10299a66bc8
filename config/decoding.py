"""Turning the bytes of a user's file into text."""

from typing import NamedTuple

from charset_normalizer import from_bytes

# What Windows and Excel save text as. Offered a second 8-bit encoding, the detector takes Müller for M³ller.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


class Decoded(NamedTuple):
    text: str
    encoding: str


def decode(raw: bytes) -> Decoded:
    found = from_bytes(raw, cp_isolation=ENCODINGS, threshold=1, preemptive_behaviour=False).best()
    if found is None:
        raise UnicodeError("it is not text")
    return Decoded(str(found), found.encoding)
