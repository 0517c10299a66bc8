"""From a pre-parsed note to its drafts."""

from dataclasses import replace
from itertools import zip_longest

from graphs.reading.entities.borrowers import VERBS
from graphs.reading.note import Note, Reading, Remark
from graphs.reading.notes.competing_values import ask_about_competing_values, take_out_shares, without_repeats
from graphs.reading.notes.discourse import parse_clauses
from graphs.reading.notes.fields import REPAYMENTS
from graphs.reading.notes.fitting import not_understood
from graphs.reading.notes.inquiries import inquiries
from graphs.reading.notes.parse_state import ParseState
from graphs.reading.notes.partial_drafts import PartialDraft, drafted
from graphs.reading.notes.purposes import NEARBY_CLAUSES, is_doubtful_repayment, is_other_business
from graphs.reading.notes.speech_acts import MONEY_ACTS, Act
from graphs.reading.tokens import Token
from ledger.drafts import Doubt

MOST_UNKNOWN_WITHOUT_A_SUM = 2  # words; beyond that, "I paid at the shop with my card" is about something else
_OF_A_PROMISE = ("sum", "loan", "instalment", "payment", "money", "rest", "promise", "deadline", "remind", *VERBS)


def read_by_grammar(note: Note) -> Reading:
    if _holds_unsafe_code(note):
        return Reading(remark="unsafe_code")
    state = parse_clauses(note)
    entries = _actions(state, note)
    asked = inquiries(state.heard, note, alone=not entries)
    if not (entries or asked):
        remark = _remark(note)
        says_more = any(clause.has("sum", "borrower", "unknown") for clause in note.clauses)
        return Reading(sure=remark != "other" or not says_more, remark=remark)
    money = [entry for entry in entries if entry.act is not Act.PROMISE]
    paid = [entry for entry in money if entry.act is Act.PAID]
    if len(paid) > 1:
        take_out_shares(paid)
    _check_total(state.total, paid)
    if unread := not_understood(note, entries, state.total, asks_status=bool(asked)) if money else "":
        money[0].flags["not_understood"] = unread
    if len(paid) == 1 and is_doubtful_repayment(paid[0], note):
        reversal = ["reverse_repayment"] if paid[0].has("wrong") and note.scene.borrower is None else []
        _ask_what_to_do(paid[0], REPAYMENTS[note.scene.borrower is not None], *reversal, unread=unread)
    elif unread and len(money) == len(paid) == 1:
        ask_about_competing_values(paid[0], entries, note)
    sum_unread = not entries and any(clause.has("sum") and clause.has("unknown") for clause in note.clauses)
    return Reading((*(drafted(entry, note) for entry in entries), *asked), sure=not (unread or sum_unread))


def _actions(state: ParseState, note: Note) -> list[PartialDraft]:
    entries = [entry for entry in state.entries if _is_an_action(entry, note)] or _unclear(state, note)
    entries = [entry for entry, following in zip_longest(entries, entries[1:]) if not _is_background(entry, following)]
    entries = without_repeats(entries)
    if any(entry.act is Act.REVERSE for entry in entries):  # "reverse it, her UPI payment failed"
        entries = [entry for entry in entries if entry.act is not Act.PAID or entry.sum]
    money = [entry for entry in entries if entry.act in MONEY_ACTS]
    payees = [token for clause in note.clauses if not clause.has("not") for token in clause.all("target")]
    for entry in money if len(money) == len(payees) == 1 else ():  # "send 650 to the rider, his number is 0700…"
        if entry.act is Act.SEND or (entry.act is Act.PAY_LOAN and not payees[0].has("phone")):
            entry.act, entry.target = Act.SEND, payees[0]
    return [entry for entry in entries if not (money and _is_a_stray_promise(entry, note))]


def _is_a_stray_promise(entry: PartialDraft, note: Note) -> bool:
    """A word in the future tense that is about nobody in particular must not delay a payment."""
    is_somebodys = note.scene.borrower or (entry.who and (len(entry.who.value.ids) == 1 or entry.sum))
    return entry.act is Act.PROMISE and not is_somebodys


def _holds_unsafe_code(note: Note) -> bool:
    codes = [token.value for token in note.tokens if token.has("payment_code")]
    return any(code.why_not in ("mandate", "web_link") or (not code.valid and len(note.tokens) == 1) for code in codes)


def _is_an_action(entry: PartialDraft, note: Note) -> bool:
    """A verb alone is no action: it needs a fact to go on, or a sentence that is plainly about the loan."""
    if entry.act is Act.PROMISE:
        return _is_a_follow_up(entry, note)
    if is_other_business(entry, note) or (entry.act is Act.PAY_LOAN and not _means_to_pay_now(entry, note)):
        return False
    if entry.sum or entry.reference or (entry.target and entry.act is Act.SEND):
        return not (entry.sum and entry.sum.key == "0" and (len(note.sums) > 1 or not entry.clause.verb))  # in a list
    unknown = sum(len(clause.all("unknown", "elsewhere")) for clause in note.clauses[:NEARBY_CLAUSES])
    plain = unknown <= MOST_UNKNOWN_WITHOUT_A_SUM
    if entry.act is Act.SEND:
        return plain and entry.has("money", "relative", "elsewhere") and not any(one.query for one in note.clauses)
    if note.scene.borrower is None:
        return entry.who is not None or (plain and entry.has("entry", "payment") and entry.act is Act.REVERSE)
    names_a_payment = entry.has("pay", "send", "payment", "money", "prompt", "channel")
    return entry.has("loan", "instalment") or (plain and names_a_payment)


def _is_a_follow_up(entry: PartialDraft, note: Note) -> bool:
    """A promise to pay, or a reminder about a borrower. Not any plan for Sunday."""
    if entry.has("remind") and not (entry.day or entry.sum) and any(one.has("how_much") for one in note.clauses):
        return False  # "remind me how much she owes"
    if entry.clause.does("present") and entry.has("unknown") and not entry.day:
        return False
    is_an_errand = entry.who is not None and entry.clause.does("talk", "come", "show") and not entry.clause.does("they")
    is_about_money = entry.has(*_OF_A_PROMISE) or not (entry.clause.verb or entry.has("unknown"))
    return bool(entry.who or note.scene.borrower or entry.sum or entry.day) and (is_about_money or is_an_errand)


def _means_to_pay_now(entry: PartialDraft, note: Note) -> bool:
    """A bare "pay" in the middle of a question, or of unknown words, orders nothing."""
    if entry.has("prompt") or (entry.has("now") and entry.sum):
        return True
    nearby = [clause for clause in note.clauses[:NEARBY_CLAUSES] if clause.sentence == entry.clause.sentence]
    if any(clause.has("if", "policy", "would") for clause in nearby):
        return False
    is_plain = not entry.has("unknown", "present") and (len(note.clauses) == 1 or entry.sum is not None)
    return is_plain or entry.has("intends", "please", "now") or (entry.has("wish") and entry.has("loan", "instalment"))


def _is_background(entry: PartialDraft, following: PartialDraft | None) -> bool:
    """As in "promised 3000 but brought 2000", "her instalment is 3800, she gave 2000" or "got to Felix, he paid"."""
    if not (following and following.act is Act.PAID and following.sum) or "who" in entry.clashes(following):
        return False
    if entry.act is Act.PROMISE:
        return entry.clause.does("promise")
    only_its_size = entry.has("instalment", "copula", "is", "auxiliary") and not entry.has(*VERBS)
    was_changed = entry.has("banknote", "change") and following.clause.joined_by("but")  # "a 1000 note, so 850"
    is_unsaid = not (entry.sum or entry.reference)
    return entry.act is Act.PAID and (is_unsaid or was_changed or (only_its_size and not following.implied))


def _unclear(state: ParseState, note: Note) -> list[PartialDraft]:
    """Facts with no verb. A receipt code says "paid" and "please" beside a payee says "pay". Others are asked about."""
    loose, booked, from_borrower = state.loose, state.booked, note.scene.borrower is not None
    if booked and booked.who and booked.sum and booked.has("wrong") and not from_borrower:  # "I entered it twice"
        return [_ask_what_to_do(replace(booked, doubts=[]), "reverse_repayment")]
    plain = all(act in (Act.FRAGMENT, Act.BOOK) or clause.does("come") for clause, act, _ in state.heard)
    if not (loose.facts and (plain or loose.reference)):
        return []
    loose.who, loose.clauses = loose.who or state.topic, loose.clauses or list(note.clauses)
    if loose.target and (loose.target.has("payment_code") or (loose.sum and loose.has("please") and loose.has("to"))):
        return [replace(loose, act=Act.SEND)]
    if loose.reference and not loose.target:
        return [replace(loose, act=Act.PAID)]
    strange = sum(len(clause.all("unknown", "elsewhere", "other_business")) for clause in loose.clauses)
    if not loose.sum or strange > MOST_UNKNOWN_WITHOUT_A_SUM or is_other_business(loose, note):
        return []
    choices = ("claim_repayment", "pay_loan") if from_borrower else ("record_repayment",)
    return [_ask_what_to_do(loose, *(("send_payment", choices[0]) if loose.target else choices))]


def _ask_what_to_do(entry: PartialDraft, *choices: str, unread: str = "") -> PartialDraft:
    entry.act = Act.FRAGMENT
    entry.doubts.append(Doubt(field="intent", kind="unknown" if unread else "ambiguous", said=unread, choices=choices))
    return entry


def _check_total(total: Token | None, paid: list[PartialDraft]) -> None:
    amounts = [entry.amount for entry in paid if entry.amount is not None]
    if total and total.value.value and paid and len(amounts) == len(paid) and sum(amounts) != total.value.value:
        paid[0].doubts.append(Doubt(field="total", kind="total", said=str(total.value.value)))


def _remark(note: Note) -> Remark:
    tags = {tag for clause in note.clauses for tag in clause.tags}
    if "not_a_payment" in tags:
        return "not_a_payment"
    if tags & {"not", "if", "retract", "would", "cancel", "target", "duty"} and tags & {*VERBS, "nothing"}:
        return "no_money_moved"
    if note.text.strip() and not any(letter.isalnum() or letter == "?" for letter in note.text):
        return "thanks"  # a thumbs-up
    if tags & {"sum", "borrower"}:
        return "other"
    return "thanks" if tags & {"thanks", "okay"} else "greeting" if "greeting" in tags else "other"
