"""Matching a reading to the shapes. A slot such as SUM fits only the token that the reading used as such."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from graphs.reading import shapes
from graphs.reading.entities.borrowers import TINY_SUM
from graphs.reading.note import Note
from graphs.reading.notes.partial_drafts import PartialDraft
from graphs.reading.notes.speech_acts import Act
from graphs.reading.tokens import Token

LONG_LIST = 20  # entries, beyond which each is matched to its own words alone, for time
_SLOTS = {"who": "BORROWER", "sum": "SUM", "day": "DAY", "reference": "REFERENCE", "target": "PAYEE"}
_PROMISE_SLOTS = {"who": "PROMISER", "sum": "PROMISED", "day": "PROMISED_DAY"}


def not_understood(note: Note, entries: Sequence[PartialDraft], total: Token | None, asks_status: bool) -> str:
    """The words that keep the message's money from moving with no tap. Empty if there are none."""
    money = [entry for entry in entries if entry.act is not Act.PROMISE]
    slots: dict[int, set[str]] = defaultdict(set)
    places = {id(token): at for at, token in enumerate(note.tokens)}
    for entry in entries:
        near = [token for clause in entry.clauses for token in clause.tokens if id(token) in places]
        for token, slot in _slots(entry, near if len(entries) > LONG_LIST else note.tokens):
            slots[places[id(token)]].add(slot)
    if total:
        slots[places[id(total)]].add("TOTAL")
    own = {places[id(token)] for entry in money for clause in entry.clauses for token in clause.tokens}
    left_out = shapes.misfits(note, _outline(money, note, len(entries) > len(money), asks_status), slots)
    runs = [list(range(len(note.tokens)))] if left_out is None else shapes.stretches(left_out, slots)
    if len(money) > 1:  # a list gets a card anyway, so its headings and remarks are not worth quoting
        runs = [run for run in runs if any(at in own or note.tokens[at].has("sum", "wrong") for at in run)]
    if money[0].act is Act.REVERSE:  # and so does a reversal, whose reason may be in any words
        runs = [[at] for at, token in enumerate(note.tokens) if token.has("sum") and at not in slots]
    shaky = [places[id(token)] for entry in money for token in _uncertain_facts(entry, note)]
    return shapes.quoted(note, [*shaky, *(at for run in runs for at in run)])


def _outline(money: Sequence[PartialDraft], note: Note, promises: bool, asks_status: bool) -> str:
    """One shape for each action, and around it whatever may be added to it."""
    paid = "<repayment>" if note.scene.borrower is None else "<claim>"
    of_act = {Act.SEND: "<payment>", Act.PAY_LOAN: "<pay_loan>", Act.FRAGMENT: f"<unclear> | {paid}"}
    main = " | ".join(sorted({of_act.get(entry.act, paid) for entry in money}))
    may_be_added = {
        "<courtesy>": True,
        "<addition>": any(entry.act in (Act.PAID, Act.FRAGMENT) for entry in money),
        "<promise>": promises,
        "<status>": asks_status,
        "#hedge": any("hedged" in entry.flags for entry in money),
    }
    added = " | ".join(name for name, may in may_be_added.items() if may)
    if len(money) > 1:
        return f"({main} | <list> | {added})*"
    return f"[#and-extra] ({added})* ({main}) ({added})* [#and-extra]"


def _slots(entry: PartialDraft, tokens: Sequence[Token]) -> Iterator[tuple[Token, str]]:
    names = _PROMISE_SLOTS if entry.act is Act.PROMISE else _SLOTS
    for fact in filter(names.__contains__, entry.facts):
        used, first_said = getattr(entry, fact), entry.replaced.get(fact)
        for token in tokens:
            if token is first_said:
                yield token, names[fact]
            elif token is used and first_said:  # beside an advance, there is no telling which sum was corrected
                yield from () if fact == "sum" and entry.advance else [(token, "CORRECTED")]
            elif _stands_for(token, used) and not (entry.implied and token.has("by_tense")):  # "Lucy 500 Friday"
                yield token, names[fact]
    if entry.act is Act.PAID:
        yield from _parts(entry)
        yield from ((token, "DAY") for token in tokens if token.has("today") and not entry.day)


def _stands_for(token: Token, used: Token) -> bool:
    """The token itself, a word of a day that is asked about, or the same day, code or borrower named again."""
    if token is used or (used.has("either") and used.start <= token.start < used.end):
        return True
    if token.has("date") and used.has("date"):
        return token.value.past == used.value.past and not token.has("of_instalment")
    if token.has("borrower") and used.has("borrower"):
        return bool(token.value.ids == used.value.ids)
    return token.has("reference") and token.value == used.value


def _parts(entry: PartialDraft) -> Iterator[tuple[Token, str]]:
    for token in (token for clause in entry.clauses for token in clause.all("sum")):
        value = token.value.value if token is not entry.sum else None
        if value and value == entry.advance and entry.added in (0, value):
            yield token, "EXTRA" if entry.added else "ADVANCE"
        elif value and value == entry.amount:
            yield token, "TOTAL"
        elif value and value + (entry.advance or 0) == entry.amount:
            yield token, "DUE_NOW"


def _uncertain_facts(entry: PartialDraft, note: Note) -> Iterator[Token]:
    """A name that is only like a borrower's, a payer who is another borrower, a sum that was guessed or worked out."""
    payer = entry.first("payer")
    who = entry.who or payer
    if who and (who.value.near or who.has("doubtful")):
        yield who
    if payer and entry.who and payer.value.ids and payer.value.ids != entry.who.value.ids:
        yield payer
    is_tiny = entry.sum and entry.amount and entry.amount < TINY_SUM and not entry.sum.has("priced")
    is_all_advance = entry.advance and entry.advance == entry.amount  # or two sums were heard as one
    if entry.sum and (is_tiny or is_all_advance or entry.sum.has("doubtful", "counted_notes")):
        yield entry.sum
    sms = entry.first("sms")
    if sms and sms.value.payee and not note.scene.lender_names and sms.value.account not in note.scene.roster:
        yield sms  # until the lender is named, nothing shows that it was the lender who was paid
