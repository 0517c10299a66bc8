"""Where a provider's SMS starts and ends inside a message.

Every bank has its own layout, so none is listed here. An SMS is known by signs that they share: masked account
numbers, running balances, fraud warnings. A sum with too few of those around it is taken to be typed by the sender.
"""

import re
from collections.abc import Iterator

from graphs.reading.entities.sms_wording import lines_of, wording

MAX_SMS_CHARS = 800  # five SMS parts
MAX_LEAD_CHARS = 200  # from an SMS's first word to its sum
MAX_GAP_CHARS = 110  # between one mark of an SMS and the next

_HEAD, _SUM, _MOVED, _STRONG, _PERSONAL = map(wording, ("head", "sum", "moved", "strong", "personal"))
_NEXT_SENTENCE = re.compile(r"[ .!]*((?:[^.!\n]|\.(?=\S))+[.!]*)")


def spans(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each SMS in the text."""
    if wording("secret").search(text) and wording("one_time_code").search(text) and not _MOVED.search(text):
        yield 0, len(text)
        return
    if not wording("hint").search(text) or (_PERSONAL.search(text) and not _STRONG.search(text)):
        return
    starts = _starts(text)
    limits = [*starts[1:], len(text)]
    held: int | None = None  # an SMS runs on until the next one, past any advert that has a sum of its own
    for start, limit in zip(starts, limits, strict=False):
        if not _is_machine_written(text[start : min(limit, start + MAX_SMS_CHARS)], follows_another=held is not None):
            continue
        if held is not None:
            yield held, _end(text, held, start)
        held = start
    if held is not None:
        yield held, _end(text, held, len(text))


def is_aside(text: str, position: int) -> bool:
    """Whether the sum at this position is a balance, a fee or a limit."""
    return wording("aside").search(text, max(0, position - 60), position) is not None


def _starts(text: str) -> list[int]:
    """Each place where an SMS may begin: a head, or the opening words of a sum that no head has claimed."""
    starts: list[int] = []
    open_head: int | None = None
    floor = 0
    for found in sorted([*_HEAD.finditer(text), *_SUM.finditer(text)], key=re.Match.start):
        claimed = open_head is not None and found.start() - open_head <= MAX_LEAD_CHARS
        if found.re is _HEAD:
            if not claimed or found["code"]:
                starts.append(open_head := found.start())
        elif claimed:
            open_head = None
        elif not is_aside(text, found.start()):
            if _is_providers_sum(text, found, floor):
                starts.append(_opening(text, found.start(), floor, is_first=not starts))
        elif not starts:
            starts.append(open_head := _opening(text, found.start(), floor, is_first=True))
        floor = found.end()
    return starts


def _is_providers_sum(text: str, found: re.Match[str], floor: int) -> bool:
    """A sender may name the sum too, just before what they paste."""
    if found["bare"] or "." in (found["figure"] or found["leading"]) or wording("after_sum").match(text, found.end()):
        return True
    lead = text[max(floor, found.start() - MAX_LEAD_CHARS) : found.end()]
    return bool(_STRONG.search(lead) or wording("before_sum").search(lead.removesuffix(found[0])))


def _opening(text: str, position: int, floor: int, *, is_first: bool) -> int:
    floor = max(floor, position - MAX_LEAD_CHARS)
    for kind in (_STRONG, wording("lead")) if is_first else (wording("lead"),):
        if mark := kind.search(text, floor, position + 4):
            position = min(position, mark.start())
    while word := wording("opening").search(text, max(floor, position - 24), position):
        position = word.start()
    # No SMS opens in mid-sentence, and the words left behind may be "you are eligible for".
    if text.startswith(("of ", "for "), position) and (sentence := wording("sentence").search(text, floor, position)):
        return sentence.start()
    return position


def _is_machine_written(piece: str, *, follows_another: bool) -> bool:
    if follows_another and not _HEAD.match(piece) and not _MOVED.search(piece) and "xx" not in piece.lower():
        return False  # an advert
    piece = _PERSONAL.split(piece, maxsplit=1)[0]
    strong = sum(1 for _ in _STRONG.finditer(piece))
    return 2 * strong + sum(1 for habit in lines_of("weak_habits") if habit.search(piece)) >= (3 if strong else 4)


def _end(text: str, start: int, limit: int) -> int:
    """Just after the last mark that follows on from those before it. What is left is the sender's own."""
    limit = min(limit, start + MAX_SMS_CHARS)
    first_sum = _SUM.search(text, start, min(limit, start + MAX_LEAD_CHARS + 20))
    end = first_sum.end() if first_sum else start
    details = wording("party"), wording("account")
    marks = [mark for kind in (_STRONG, wording("trailer"), *details) for mark in kind.finditer(text, start, limit)]
    for mark in sorted(marks, key=re.Match.start):
        gap = text[end : mark.start()]
        if len(gap) > MAX_GAP_CHARS or _PERSONAL.search(gap) or ("\n\n" in gap and mark.re is not _STRONG):
            break
        if mark.re in details and first_sum and _STRONG.search(text, first_sum.end(), end) and not _MOVED.search(gap):
            continue
        end = max(end, mark.end())
    closing = wording("closing").match(text, end, limit)
    return _after_adverts(text, start, closing.end() if closing else end, limit)


def _after_adverts(text: str, start: int, end: int, limit: int) -> int:
    """The end of the last sentence on the SMS's line that is an advert. With no full stop, a link ends it."""
    place = max(start, text.rfind(". ", start, end))
    while (sentence := _NEXT_SENTENCE.match(text, place, limit)) and not _PERSONAL.search(sentence[1]):
        place = sentence.end()
        if wording("advert").search(sentence[1]):
            link = re.search(r"(?:https?://|www\.|bit\.ly/)\S+|#\w*(?= [a-z])", sentence[1])
            end = max(end, sentence.start(1) + link.end() if link and sentence[1][-1] not in ".!" else place)
    return end
