"""Where a provider's SMS starts and ends inside a message.

Every bank has its own layout, so none is listed here. What they share is a machine's habits: masked account numbers,
running balances, fraud warnings. Enough of those around a sum make an SMS, and anything less is a person typing.
"""

import re
from collections.abc import Iterator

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

SUM = pattern(
    rf"(?P<sign>{CURRENCY})[\s.:]{{0,3}}(?P<figure>{FIGURE})",
    rf"(?<=[bd]ited )(?:by|for|with) (?P<bare>{FIGURE})",
    rf"(?<![\w.,*/:-])(?P<leading>{FIGURE}) ?(?P<trailing>inr|kes)\b(?![\s.:]{{0,3}}[0-9])",
)
# What comes before a sum that did not move.
ASIDE = pattern(rf"(?:{BALANCE}|{FEE}|\blimit|\boutstanding|\bup ?to)(?:(?!\. [a-z]|{CURRENCY}).){{0,45}}$")
MOVED = pattern(
    r"(?:debit|credit|deposit)ed|\b(?:sent|paid|received|transferred|trf|dr|cr)\b",
    r"\b(?:debit|(?-i:[Cc]redit))(?: of| by| for| with|:| alert| transaction|\s{1,2}(?=rs|inr))|\ba (?:debit|credit)\b",
    r"\b(?:payment|transfer|transaction|txn|imps|neft|rtgs)\b.{0,120}\b(?:successful|completed|processed|done)",
    r"\bmoney transfer",
    r"\bthank you for (?:your|the) payment",
    r"\b(?:ime|zime|ume)(?:tumwa|lipwa|pokea|tuma|lipa)\b|जमा|नामे|डेबिट|क्रेडिट",
)
# The first words of an SMS, where they are unmistakable.
HEAD = pattern(
    rf"\b(?P<code>{CODE})"
    r"(?:[\s.,]{0,3}(?:confirmed|imethibitishwa|completed|successful)|\.\s{1,2}(?=ksh|you have|received))",
    r"\bdear (?:\w{1,12} ){0,3}(?:customer|user|member|client)\b",
    r"\b(?:(?:transaction )?failed|imeshindikana|haikufaulu)[.,] (?=you|insuff|the|m-pesa|h[au]|salio)",
    r"\b[0-9]{4,8} is (?:(?:your|the) (?:\w{1,12} ){0,3}code|(?:\w{1,12} ){0,4}(?:otp|one.time))",
    r"\buse [0-9]{4,8} (?:to|as|for)\b(?=.{0,160}\b(?:do not|never) share)|\byou have cancell?ed the transaction",
    r"\btransaction id [0-9]{8,14} (?:has )?failed|\b(?:tid|trans\.? id)[:.]",
)
# Small print. It may speak of reversals, PINs and airtime without being about any of them.
ADVICE = pattern(
    r"\bnot (?:you|u)\b ?[?,]|\bif (?:\w{1,12} ){0,3}not (?:you|u|done|initiated|made|authori[sz]ed|used|transacted)\b"
    r"(?: by (?:you|u)\b)?",
    r"\b(?:never|do not|don'?t) (?:share|disclose)(?:[ ,/]{1,2}(?:your|otp|pin|cvv|it|this|or|card|details)\b){0,8}",
    r"\bplease try again(?: later| shortly)?",
    r"\bto (?:reverse|report|block|dispute)\b|\bfor (?:any )?(?:dispute|quer(?:y|ies)|reversal|assistance|help)s?\b",
    r"\bsms block\w{0,4}|\bkurudisha hizi|\bpin yako siri yako|\bsafaricom hupiga|\bignore if (?:already )?paid",
    r"\b(?:amount you can transact|kiwango cha pesa)[a-z ]{0,40}(?:[0-9][0-9,]{0,9}(?:\.[0-9]{2})?)?",
    r"\b(?:call|dial|sms|fwd|forward|tuma ujumbe)\b[a-z :]{0,30}"
    r"(?:1800|1860|[0-9]{3}\b(?![,.][0-9]))[0-9 -]{0,9}(?<=[0-9])",
)
# Habits that nobody has when typing a note.
STRONG = pattern(
    HEAD.pattern,
    ADVICE.pattern,
    r"\b(?:a/?c|acc?t|account|card)\b[a-z .:#-]{0,16}[0-9]{0,4}(?:[x*]{1,14}|\.{2,4})[0-9]{2,6}",
    r"\b(?:a/?c)?x{2,14}[0-9]{3,6}",
    r"\b(?:a/?c|acc?t|account|card) (?:no\.? )?ending|\byour (?:\w{1,12} ){0,3}a/c|(?:आपके )?खाते",
    r"\b(?:m-pesa|airtel money) (?:account )?balance|\b(?:baki|salio) \w{{4}} (?:ya|la) m-pesa|\btransaction cost",
    r"\b(?:updated|available) balance:",
    rf"(?:\b(?:avl|avbl|avlbl|available|updated|current|total)\.? ?bal(?:ance)?|\bbal ?[:.])[ :.is-]{{0,5}}{MONEY}",
    r"\b(?:upi|imps|neft)[/-](?:[a-z0-9]{2,6}/)?[a-z]{0,5}[0-9]{9,18}|\b(?:upi|imps) ref|\bumn\b|\bupi.mandate",
    r"\bhas (?:requested|sent you) (?:money|(?=rs|inr|₹))|\bwill be (?:debited|deducted)",
    r"\byour m-pesa account|\bdue to insufficient|\byou have insufficient|\benter (?:your )?m-pesa pin",
    rf"(?<![a-z0-9])-\s?(?:(?:[a-z]{{2,12}} ){{0,3}}bank|{BANK})\b|\b(?:otp|one.time password) (?:is|for)\b",
)
# Habits that a careful person may share. Each kind counts once.
WEAK = (
    pattern(rf"(?:{CURRENCY})[\s.:]{{0,3}}[0-9,]{{1,14}}\.[0-9]"),
    pattern(
        r"\b(?:debited|credited|successful(?:ly)?|(?:you have|has been) \w{4})|\b(?:otp|mandate|is due|declined)\b"
    ),
    pattern(DATE),
    pattern(TIME),
    pattern(rf"\b{BANK}\b|\bbank\b|\bvpa\b|\ba/c\b"),
    pattern(r"\b(?:ref(?:erence)?|utr|rrn|upi|txn|transaction)[a-z .:#-]{0,12}[a-z]{0,6}[0-9][a-z0-9]{5}"),
    pattern(r"\byour\b|\bdear\b|\b(?:updated|new|closing) balance|\bis incorrect"),
)
# Whatever else an SMS may end with.
TRAILER = pattern(
    DATE,
    TIME,
    rf"(?:{BALANCE}|{FEE})[a-z :,.-]{{0,36}}{MONEY}(?: ?cr\b)?",
    r"\b(?:call|message to) ?[0-9]{5,12}|\bwww\.\S{1,60}|\bbank of \w{4,12}|\bthank you\.",
    r"\b(?:ref(?:erence)?|utr|rrn|upi|txn|transaction|t?id)[a-z .:#-]{0,12}[a-z]{0,6}[0-9][a-z0-9]{5,22}",
    r"https?://\S{1,80}|\bbit\.ly/\S{1,30}|\*[0-9]{3}[0-9*]{0,12}#|\b1800[0-9]{4,8}|\bto (?:\+?91|0)?[0-9x]{10}\b",
    rf"{FEE}[ :]{{1,2}}{FIGURE} ?kes\b|{BALANCE}[ :.]{{1,3}}{FIGURE}|\bcontact us\b",
    rf"-{BANK}\b|\b{BANK} bank\b|(?-i:\b[A-Z][A-Za-z]{{1,12}} ?(?:Bank|BANK)\b)(?: of \w{{4,12}})?|\bt&c\b",
    r"\b(?:m-?shwari|fuliza|ziidi|pochi|m-pesa app|mysafaricom|safaricom|upi lite|with anyone)\b",
    r"(?<=#)ok\b|\bselect [a-z ]{0,12}charges",
    r"\b(?:failed(?! to)|declined|reversed|refunded|unsuccessful|insufficient (?:funds|balance))\b",
    r"\b(?:is|was|been|be|not) "
    r"(?:pending|returned|rejected|cancell?ed|on hold|in progress|success\w{0,5}|processed|awaiting)\b",
)
_WORDS = (
    r"a/?c|acc?t|account|alert|avl|available|bal|amount|amt|an?|bank|been|bill|by|card|(?-i:Cash)|confirmed|cr|credit(?:ed)?|debit(?:ed)?|dr|ending"
    r"|for|has|have|imps|inr|is|linked|mandate|money|neft|new|no|of|payment|received|sb|savings|successful(?:ly)?|the"
    r"|transaction|transfer(?:red)?|txn|update|upi|was|with|you(?:'ve)?|your|(?-i:Sent|Paid|Hi|Hello)"
    r"|failed|declined|reversed|reversal|refund(?:ed)?|request(?:ed)?|pending|otp|cashback|interest|spent|withdrawn"
)
OPENING = pattern(rf"(?:\b(?:{_WORDS}|{BANK}|[0-9]{{0,4}}x{{1,14}}[0-9]{{2,6}})\b[ .,:!*-]{{0,3}}\n?)$")
LEAD = re.compile(r"\b(?:Your|[Yy]ou have|[Yy]ou've|Thank you for|Alert)\b|(?:\b[A-Z]{2,20} ){1,4}has\b")
SENTENCE = re.compile(r"[A-Z][^.!?:\n]*$")
BEFORE_SUM = re.compile(r"\b(?:Sent|Paid|Received|(?i:of|debited|credited|with|(?:have|'ve) \w{4,11}))[ :]{1,2}$")
AFTER_SUM = pattern(r"(?:/-)?\s(?:is|has|was|will|[a-z]{4,10}ed|sent|paid|spent|withdrawn|successfully|dr|cr|ime\w+)\b")
# A name that closes an SMS. Providers write names in capitals, and senders seldom do.
CLOSING = re.compile(r"(?:[ /-]{1,2}(?:(?:to|from|by) )?(?:[\w.-]{2,60}@\w{2,20}|[A-Z]{2,20}\b|Bank\b)){0,6}[.)!]{0,2}")
PARTY = re.compile(r"\b(?i:to|from|by|kwa|kutoka) (?:VPA )?(?:[\w.-]{2,60}@\w{2,20}|[A-Z]{2}[A-Z ]{0,40}\b(?<! ))")
ACCOUNT = pattern(
    r"\b(?:for account|for acc\.?|account (?:number|no\.?)|(?:kwa )?akaunti(?: nambari)?)[ :]{1,2}([\w#/-]{1,20})"
)

# Each SMS holds one of these, and few typed notes do, so most notes are turned away by one cheap scan.
_HINT = re.compile(
    r"\.[0-9]|[0-9][-/:][0-9]|ited|a/c|xx|bank|confirmed|imethib|you[r ]|dear|otp|ref|request|bal|share|m-pesa|खाते"
)


def spans(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each SMS in the text."""
    if not _HINT.search(text.lower()):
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
        if len(gap) > MAX_GAP_CHARS or ("\n\n" in gap and mark.re is not STRONG):
            break
        is_detail = mark.re in (PARTY, ACCOUNT)
        if is_detail and first_sum and STRONG.search(text, first_sum.end(), end) and not MOVED.search(gap):
            continue
        end = max(end, mark.end())
    closing = CLOSING.match(text, end, limit)
    return closing.end() if closing else end
