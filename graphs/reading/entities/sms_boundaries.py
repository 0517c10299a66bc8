"""Where a provider's SMS starts and ends inside a message.

Every bank has its own layout, so none is listed here. What they share is a machine's habits: masked account numbers,
running balances, fraud warnings. Enough of those around a sum make an SMS, and anything less is a person typing.
"""

import re
import tomllib
from collections.abc import Iterator
from string import Template

from config.languages import FOLDER

MAX_SMS_CHARS = 800  # five SMS parts
MAX_LEAD_CHARS = 200  # from an SMS's first word to its sum
MAX_GAP_CHARS = 110  # between one mark of an SMS and the next


def pattern(*choices: str) -> re.Pattern[str]:
    return re.compile("|".join(choices), re.IGNORECASE)


CURRENCY = r"(?:(?<![a-z])|(?<=[0-9] [ap]m))(?:k\.?shs?|kes|rs|inr|tshs?|tzs|ugx|usd)(?![a-z])|₹|रु"
FIGURE = r"[0-9]{1,12}(?:,[0-9]{2,3}){0,5}(?:\.[0-9]{1,2})?(?![0-9]|,[0-9]{2}|\.[0-9]{3})"
MONEY = rf"(?:{CURRENCY})[\s.:]{{0,3}}-?{FIGURE}"
CODE = r"(?=[a-z]{0,11}[0-9])[a-z][a-z0-9]{7,11}|(?-i:[A-Z]{10}|[0-9]{10,12})(?=\s(?:Confirmed|Imethibitishwa)\b)"
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
DATE = (
    r"(?<![0-9])(?:20[0-9]{2}[-/:][0-9]{2}[-/:][0-9]{2}"
    r"|[0-9]{1,2}[-/.][0-9]{1,2}[-/.](?:20)?[0-9]{2}(?![0-9])"
    rf"|[0-9]{{1,2}}(?:st|nd|rd|th)?[-/ ]?{MONTH}[-/, ']{{0,2}}(?:20)?[0-9]{{2}}(?![0-9]|:[0-9]{{2}}(?!:[0-9]{{2}}:))"
    rf"|\b{MONTH} [0-9]{{1,2}},? 20[0-9]{{2}})"
)
TIME = r"(?<![0-9])[0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?(?: ?[ap]m)?"
BANK = (
    r"(?:sbi|hdfc|icici|axis|kotak|pnb|bob|boi|iob|idbi|idfc first|idfc|canara|federal|indusind|rbl|uco|cboi|ippb|ppbl"
    r"|kvb|kcb|ncba|equity|absa)"
)
BALANCE = r"\b(?:(?:avl|avbl|avlbl|avail|clr|tot)\.? ?(?:bal(?:ance)?|amt|lmt)|bal|balance|baki|salio)"
FEE = r"\b(?:cost|fee|gharama|charges?)\b"
_WORDING = tomllib.loads((FOLDER / "sms_wording.toml").read_text("utf-8"))


def wording(*names: str) -> re.Pattern[str]:
    return pattern(*(choice for name in names for choice in _choices(name)))


def _choices(name: str) -> list[str]:
    return [Template(choice).safe_substitute(globals()) for choice in _WORDING[name]]


SUM = pattern(
    rf"(?P<sign>{CURRENCY})[\s.:]{{0,3}}(?P<figure>{FIGURE})",
    rf"(?<=[bd]ited )(?:by|for|with) (?P<bare>{FIGURE})",
    rf"(?<![\w.,*/:-])(?P<leading>{FIGURE}) ?(?P<trailing>inr|kes|kshs?|rs)\b(?![\s.:]{{0,3}}[0-9])",
)
# What comes before a sum that did not move.
ASIDE = pattern(rf"(?:{BALANCE}|{FEE}|\blimit|\boutstanding|\bup ?to)(?:(?!\. [a-z]|{CURRENCY}).){{0,45}}$")
MOVED = wording("moved")
HEAD = wording("head")
ADVICE = wording("advice")
STRONG = wording("head", "advice", "strong_habits")
WEAK = tuple(map(pattern, _choices("weak_habits")))
TRAILER = wording("trailer")
PERSONAL = wording("personal")
ADVERT, ONE_TIME_CODE, SECRET = wording("advert"), wording("one_time_code"), wording("secret")
_WORDS = "|".join(_choices("opening_words"))
OPENING = pattern(rf"(?:\b(?:{_WORDS}|{BANK}|[0-9]{{0,4}}x{{1,14}}[0-9]{{2,6}})\b[ .,:!*-]{{0,3}}\n?)$")
LEAD = re.compile(
    r"\b(?:Dear [A-Z][\w .]{1,40}(?=, [Yy]ou)|Your|[Yy]ou have|[Yy]ou've|Thank you for|Alert)\b"
    r"|(?:\b[A-Z]{2,20} ){1,4}has\b"
)
SENTENCE = re.compile(r"[A-Z][^.!?:\n]*$")
BEFORE_SUM = re.compile(r"\b(?:Sent|Paid|Received|(?i:of|debited|credited|with|(?:have|'ve) \w{4,11}))[ :]{1,2}$")
AFTER_SUM = pattern(r"(?:/-)?\s(?:is|has|was|will|[a-z]{4,10}ed|sent|paid|spent|withdrawn|successfully|dr|cr|ime\w+)\b")
# A name that closes an SMS. Providers write names in capitals, and senders seldom do.
CLOSING = re.compile(r"(?:[ /-]{1,2}(?:(?:to|from|by) )?(?:[\w.-]{2,60}@\w{2,20}|[A-Z]{2,20}\b|Bank\b)){0,6}[.)!]{0,2}")
PARTY = re.compile(r"\b(?i:to|from|by|kwa|kutoka) (?:VPA )?(?:[\w.-]{2,60}@\w{2,20}|[A-Z]{2}[A-Z ]{0,40}\b(?<! ))")
ACCOUNT = pattern(
    r"\b(?:for account|for acc\.?|account (?:number|no\.?)|(?:kwa )?akaunti(?: nambari)?)[ :]{1,2}([\w#/-]{1,20})"
)

_NEXT_SENTENCE = re.compile(r"[ .!]*((?:[^.!\n]|\.(?=\S))+[.!]*)")

# Each SMS holds one of these, and few typed notes do, so most notes are turned away by one cheap scan.
_HINT = re.compile(
    r"\.[0-9]|[0-9][-/:][0-9]|ited|a/c|xx|bank|confirmed|imethib|you[r ]|dear|otp|ref|request|bal|share|m-pesa|खाते"
)


def spans(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each SMS in the text."""
    if SECRET.search(text) and ONE_TIME_CODE.search(text) and not MOVED.search(text):
        yield 0, len(text)
        return
    if not _HINT.search(text.lower()):
        return
    starts = _starts(text)
    limits = [*starts[1:], len(text)]
    if PERSONAL.search(text) and not STRONG.search(text):
        return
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
    return ASIDE.search(text, max(0, position - 60), position) is not None


def _starts(text: str) -> list[int]:
    """Each place where an SMS may begin: a head, or the opening words of a sum that no head has claimed."""
    starts: list[int] = []
    open_head: int | None = None
    floor = 0
    for found in sorted([*HEAD.finditer(text), *SUM.finditer(text)], key=re.Match.start):
        claimed = open_head is not None and found.start() - open_head <= MAX_LEAD_CHARS
        if found.re is HEAD:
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
    if found["bare"] or "." in (found["figure"] or found["leading"]) or AFTER_SUM.match(text, found.end()):
        return True
    lead = text[max(floor, found.start() - MAX_LEAD_CHARS) : found.end()]
    return bool(STRONG.search(lead) or BEFORE_SUM.search(lead.removesuffix(found[0])))


def _opening(text: str, position: int, floor: int, *, is_first: bool) -> int:
    floor = max(floor, position - MAX_LEAD_CHARS)
    for kind in (STRONG, LEAD) if is_first else (LEAD,):
        if mark := kind.search(text, floor, position + 4):
            position = min(position, mark.start())
    while word := OPENING.search(text, max(floor, position - 24), position):
        position = word.start()
    # No SMS opens in mid-sentence, and the words left behind may be "you are eligible for".
    if text.startswith(("of ", "for "), position) and (sentence := SENTENCE.search(text, floor, position)):
        return sentence.start()
    return position


def _is_machine_written(piece: str, *, follows_another: bool) -> bool:
    if follows_another and not HEAD.match(piece) and not MOVED.search(piece) and "xx" not in piece.lower():
        return False  # an advert
    piece = PERSONAL.split(piece, maxsplit=1)[0]
    strong = sum(1 for _ in STRONG.finditer(piece))
    return 2 * strong + sum(1 for habit in WEAK if habit.search(piece)) >= (3 if strong else 4)


def _end(text: str, start: int, limit: int) -> int:
    """Just after the last mark that follows on from those before it. What is left is the sender's own."""
    limit = min(limit, start + MAX_SMS_CHARS)
    first_sum = SUM.search(text, start, min(limit, start + MAX_LEAD_CHARS + 20))
    end = first_sum.end() if first_sum else start
    marks = [mark for kind in (STRONG, TRAILER, PARTY, ACCOUNT) for mark in kind.finditer(text, start, limit)]
    for mark in sorted(marks, key=re.Match.start):
        gap = text[end : mark.start()]
        if len(gap) > MAX_GAP_CHARS or PERSONAL.search(gap) or ("\n\n" in gap and mark.re is not STRONG):
            break
        is_detail = mark.re in (PARTY, ACCOUNT)
        if is_detail and first_sum and STRONG.search(text, first_sum.end(), end) and not MOVED.search(gap):
            continue
        end = max(end, mark.end())
    closing = CLOSING.match(text, end, limit)
    return _after_adverts(text, start, closing.end() if closing else end, limit)


def _after_adverts(text: str, start: int, end: int, limit: int) -> int:
    """The end of the last sentence on the SMS's line that is an advert. With no full stop, a link ends it."""
    place = max(start, text.rfind(". ", start, end))
    while sentence := _NEXT_SENTENCE.match(text, place, limit):
        place = sentence.end()
        if ADVERT.search(sentence[1]):
            link = re.search(r"(?:https?://|www\.|bit\.ly/)\S+|#\w*(?= [a-z])", sentence[1])
            end = max(end, sentence.start(1) + link.end() if link and sentence[1][-1] not in ".!" else place)
    return end
