"""Spellings that sound alike, in Latin letters or Devanagari, brought to one key."""

import re
import unicodedata
from functools import lru_cache

_CONSONANTS = dict(
    zip(
        "कखगघङचछजझञटठडढणतथदधनपफबभमयरलळवशषसह",
        "k kh g gh n ch chh j jh n t th d dh n t th d dh n p ph b bh m y r l l v sh sh s h".split(),  # noqa: SIM905
        strict=True,
    )
)
_VOWEL_SOUNDS = ["a", "i", "i", "u", "u", "ri", "e", "ai", "o", "au", "o", "e"]
_VOWELS = dict(zip("आइईउऊऋएऐओऔऑऍ", _VOWEL_SOUNDS, strict=True)) | {"अ": "a"}
_VOWEL_SIGNS = dict(zip("ािीुूृेैोौॉॅ", _VOWEL_SOUNDS, strict=True)) | {"्": ""}
_NASAL = "ं"
_UNWRITTEN = re.compile("[\u0300-\u036f\u093c\u200b-\u200f\ufe0f'’`]")  # accents, the nukta, joiners, apostrophes

_ALIKE = {
    "ee": "i", "oo": "u", "ai": "e", "ei": "e", "au": "o", "ou": "o", "ph": "f", "ck": "k", "chh": "ch", "cch": "ch",
    "ksh": "ks", "x": "ks", "sh": "s", "w": "v", "ue": "ve", "ice": "is", "z": "j", "q": "k",
}  # fmt: skip
_ALIKE_PATTERN = re.compile("|".join(sorted(_ALIKE, key=len, reverse=True)))
_GLIDE = re.compile(r"(?<=i)y|(?<=[aeou])y(?=[ei])")
_MUHAMMAD = re.compile(r"m(?:o|oh|uh)?d|m[ou]h[ao]?m+a?m?[ae]d")  # Md, Mohd, Mohammed
_DOUBLED = re.compile(r"(.)\1+")


def plain(word: str) -> str:
    """In lower case, without the marks that people leave out as often as they type them."""
    if word.isascii():
        return word.lower().replace("'", "").replace("`", "")
    return _UNWRITTEN.sub("", unicodedata.normalize("NFKD", word).lower()).replace("ँ", _NASAL)


def is_devanagari(word: str) -> bool:
    return "\u0900" <= word[:1] <= "\u097f"


def romanised(word: str) -> str:
    letters = []
    word = word.removesuffix(_NASAL)
    sounds_its_end = word.endswith(("्र", "्य"))  # Upendra, Satya
    for letter, following in zip(word, word[1:] + " ", strict=False):
        if letter in _CONSONANTS:
            silent = following in _VOWEL_SIGNS or (following == " " and not sounds_its_end)
            letters.append(_CONSONANTS[letter] + ("" if silent else "a"))
        elif letter == _NASAL:
            letters.append("m" if following in "पबभ" else "n")
        else:
            letters.append(_VOWELS.get(letter) or _VOWEL_SIGNS.get(letter, letter))
    return "".join(letters)


def sound(word: str) -> str:
    """The same for Lakshmi and Laxmi, or for Farida and Fareeda."""
    latin = romanised(word) if is_devanagari(word) else word
    latin = "muhammad" if _MUHAMMAD.fullmatch(latin) else latin
    latin = latin.removesuffix("y") if latin.endswith("ey") else latin  # Pandey
    folded = _ALIKE_PATTERN.sub(lambda match: _ALIKE[match[0]], _GLIDE.sub("", latin.replace("aa", "a")))
    return _DOUBLED.sub(r"\1", folded)


@lru_cache(maxsize=4096)
def loose_sound(word: str) -> str:
    """Also without any inner "a", which Devanagari implies and hurried typists drop: "kar", "kr" and "कर"."""
    key = sound(word)
    return key[0] + key[1:-1].replace("a", "") + key[-1] if len(key) > 2 else key


def consonants(word: str) -> str:
    """The last resort for a name that crosses scripts: Begum is written बेगम, "begam"."""
    return re.sub("[aeiouh]", "", sound(word).replace("c", "k"))
