"""From a pre-parsed note to its drafts."""

from dataclasses import replace
from itertools import zip_longest

from graphs.reading.entities.borrowers import VERBS
from graphs.reading.entities.dates import When
from graphs.reading.note import Note, Reading, Remark
from graphs.reading.notes.competing_values import ask_about_rivals
from graphs.reading.notes.discourse import parse_clauses
from graphs.reading.notes.fields import REPAYMENTS
from graphs.reading.notes.fitting import not_understood
from graphs.reading.notes.inquiries import Heard, inquiries
from graphs.reading.notes.parse_state import ParseState
from graphs.reading.notes.partial_drafts import PartialDraft, drafted
from graphs.reading.notes.purposes import NEARBY_CLAUSES, is_far_fetched, is_other_business
from graphs.reading.notes.speech_acts import MONEY_ACTS, Act
from graphs.reading.tokens import Token
from ledger.drafts import Doubt

MOST_UNKNOWN_WITHOUT_A_SUM = 2  # words; beyond that, "I paid at the shop with my card" is about something else


def read(note: Note) -> Reading:
    state = parse_clauses(note)
    if _holds_unsafe_code(note):
        return Reading(remark="unsafe_code")
    entries = [entry for entry in state.entries if _is_an_action(entry, note)]
    if not entries and (unclear := _unclear(state, note)):
        entries = [unclear]
    entries = [entry for entry, following in zip_longest(entries, entries[1:]) if not _is_background(entry, following)]
    entries = _without_retellings(entries)
    if any(entry.act is Act.REVERSE for entry in entries):  # "reverse it, her UPI payment failed"
        entries = [entry for entry in entries if entry.act is not Act.PAID or entry.sum]
    paid = [entry for entry in entries if entry.act is Act.PAID]
    for entry in paid:
        if len(paid) == 1 and is_far_fetched(entry):
            entry.act = Act.FRAGMENT
            reversal = ["reverse_repayment"] if entry.has("wrong") and note.scene.borrower is None else []
            entry.doubts.append(
                Doubt(
                    field="intent", kind="ambiguous", choices=(REPAYMENTS[note.scene.borrower is not None], *reversal)
                )
            )
    money = [entry for entry in entries if entry.act in MONEY_ACTS]
    if money:
        entries = [entry for entry in entries if entry.act in MONEY_ACTS or _is_worth_a_question(entry, note)]
    if len(money) == 1 and money[0].act is Act.SEND and not money[0].target:
        _find_the_payee(money[0], note)
    for entry in money:
        _check(entry)
    asked = inquiries(_left_over(state, entries), note, alone=not entries)
    first = next((entry for entry in entries if entry.act is not Act.PROMISE), None)
    unread = first and not_understood(note, entries, state.total, any(draft.type == "loan_status" for draft in asked))
    if first and unread:
        first.flags["not_understood"] = unread
    if len(money) == 1 and money[0].act is Act.PAID and unread:
        ask_about_rivals(money[0], entries, note)
    _check_total(state.total, money)
    drafts = [drafted(entry, note) for entry in entries]
    drafts += asked
    if not drafts:
        remark = _remark(note)
        return Reading(
            sure=remark != "other" or not any(clause.has("sum", "borrower", "unknown") for clause in note.clauses),
            remark=remark,
        )
    sum_unread = not entries and any(clause.has("sum") and clause.has("unknown") for clause in note.clauses)
    return Reading(tuple(drafts), sure=not sum_unread and not unread)


def _left_over(state: ParseState, entries: list[PartialDraft]) -> list[Heard]:
    """A verb that came to nothing may be part of a question: "mtu akichelewa kulipa, faini gani?"."""
    if entries or not any(act is Act.QUESTION for _, act, _ in state.heard):
        return state.heard
    dropped: list[Heard] = [(entry.clause, Act.ASIDE, entry.who) for entry in state.entries]
    return sorted(state.heard + dropped, key=lambda heard: heard[0].start)


def _is_worth_a_question(promise: PartialDraft, note: Note) -> bool:
    """Beside a payment, an idle word in the future tense is not worth holding the payment up for."""
    if note.scene.borrower:
        return True
    return promise.who is not None and (len(promise.who.value.ids) == 1 or bool(promise.sum or promise.day))


def _without_retellings(entries: list[PartialDraft]) -> list[PartialDraft]:
    """Two sums from one borrower, with nothing to tell them apart, are one payment told twice, or worth a question."""
    if len(entries) != 2 or any(entry.act is not Act.PAID or not (entry.who and entry.amount) for entry in entries):
        return entries
    first, second = entries
    told_apart = (
        (second.day and first.day is not second.day) or second.reference or second.has("extra", "also", "some_time")
    )
    if told_apart or set(first.clashes(second)) - {"sum"}:
        return entries
    if first.amount != second.amount:
        amounts = [amount for amount in (first.amount, second.amount) if amount]
        choices = tuple(map(str, (*amounts, sum(amounts))))
        first.doubts.append(Doubt(field="amount", kind="ambiguous", said=" / ".join(choices[:2]), choices=choices))
    first.absorb(second)
    return [first]


def _find_the_payee(order: PartialDraft, note: Note) -> None:
    """As in "send 650 to the rider who took me round, his number is 0700…"."""
    targets = [token for clause in note.clauses if not clause.has("not") for token in clause.all("target")]
    if len(targets) == 1:
        order.target = targets[0]


def _holds_unsafe_code(note: Note) -> bool:
    codes = [token.value for clause in note.clauses for token in clause.all("payment_code")]
    return any(
        code.why_not in ("mandate", "web_link")
        or (not code.valid and len(note.clauses[0].tokens) == len(note.clauses) == 1)
        for code in codes
    )


def _is_an_action(entry: PartialDraft, note: Note) -> bool:
    """A verb alone is no action: it needs a fact to go on, or a sentence that is plainly about the loan."""
    if entry.act in MONEY_ACTS and is_other_business(entry, note):
        return False
    if entry.act is Act.PAY_LOAN and not _means_to_pay_now(entry, note):
        return False
    if entry.sum and entry.sum.key == "0" and not entry.clause.verb:
        return False  # "Lucy 0", in a list
    if entry.sum or entry.reference or (entry.target and entry.act is Act.SEND):
        return True
    unknown = sum(len(clause.all("unknown", "elsewhere")) for clause in note.clauses[:NEARBY_CLAUSES])
    plain = unknown <= MOST_UNKNOWN_WITHOUT_A_SUM
    if entry.act is Act.PROMISE:
        if entry.clause.does("present") and entry.has("unknown") and not (entry.day or entry.has("loan", "instalment")):
            return False
        return bool(entry.who or note.scene.borrower or entry.has("remind"))
    if entry.act is Act.SEND:
        return (
            plain and entry.has("money", "relative", "elsewhere") and not any(clause.query for clause in note.clauses)
        )
    if entry.act is Act.PAY_LOAN:
        return (
            entry.has("loan", "instalment")
            or (entry.has("prompt", "now") and plain)
            or (not unknown and entry.has("pay") and not entry.has("noun", "less"))
        )
    if note.scene.borrower is None:
        return entry.who is not None or (plain and entry.has("entry", "payment") and entry.act is Act.REVERSE)
    return entry.has("loan", "instalment") or (plain and entry.has("pay", "payment", "money", "send", "channel"))


def _means_to_pay_now(entry: PartialDraft, note: Note) -> bool:
    """A bare "pay" in the midst of a question, or of unknown words, orders nothing."""
    if entry.has("prompt") or (entry.has("now") and entry.sum):
        return True
    sentence = entry.clauses[0].sentence
    nearby = [
        clause
        for clause in note.clauses[:NEARBY_CLAUSES]
        if clause.sentence == sentence and clause not in entry.clauses
    ]
    if any(
        clause.has("if", "policy", "would")
        or (clause.has("ask") and not clause.has("status", "where", "how_much") and not entry.sum)
        for clause in nearby
    ):
        return False
    if entry.has("intends", "please", "now"):
        return True
    if entry.clause.does("present") and not entry.sum:
        return False  # "still paying"
    alone = len(note.clauses) == 1
    return not entry.has("unknown", "policy") and (
        alone or (entry.sum is not None and not any(c.has("not") for c in nearby))
    )


def _is_background(entry: PartialDraft, following: PartialDraft | None) -> bool:
    """As in "promised 3000 but brought 2000", "her instalment is 3800, she gave 2000" or "as promised last week"."""
    paid_since = following is not None and following.act is Act.PAID and "who" not in entry.clashes(following)
    if paid_since and following and following.sum and entry.act is Act.PAID and not (entry.sum or entry.reference):
        return True  # "got to Felix, he left me 1700"
    if paid_since and following and following.sum and entry.act is Act.PAID and entry.has("banknote", "change"):
        return following.clause.joined_by("but")  # "gave me a 1000 note, so she paid 850"
    only_its_size = entry.act is Act.PAID and entry.has("instalment") and not entry.has(*VERBS)
    if paid_since and only_its_size and following and following.clause.joined_by("contrast"):
        return True  # "kist 3000 ki thi par 1800 hi diye"
    if entry.implied and following and not following.implied:
        return paid_since and (entry.has("copula", "is", "auxiliary") or following.clause.joined_by("contrast"))
    if entry.act is not Act.PROMISE or not entry.clause.does("promise"):
        return False
    return paid_since or (entry.has("last") and not entry.sum and not entry.day)


def _unclear(state: ParseState, note: Note) -> PartialDraft | None:
    """Facts with no verb. A receipt code says "paid" and a payment code says "pay"; anything else is asked about."""
    loose, from_borrower = state.loose, note.scene.borrower is not None
    booked = state.booked
    if booked and booked.who and booked.sum and booked.has("wrong") and not from_borrower:  # "I entered it twice"
        doubt = Doubt(field="intent", kind="ambiguous", said=booked.sum.text, choices=("reverse_repayment",))
        return replace(booked, act=Act.FRAGMENT, doubts=[doubt])
    if _names_only_a_day(state):
        return replace(loose, act=Act.PROMISE, who=state.topic, clauses=list(note.clauses))
    plain = all(
        act in (Act.FRAGMENT, Act.BOOK) or (act is Act.ASIDE and clause.does("come")) for clause, act, _ in state.heard
    )
    if not (plain or loose.reference):
        return None
    loose.who = loose.who or state.topic
    if not loose.clauses:  # its facts were picked out of other talk
        loose.clauses = list(note.clauses)
    if loose.target and loose.target.has("payment_code"):
        loose.act = Act.SEND
    elif loose.reference and not loose.target:
        loose.act = Act.PAID
    elif (
        loose.sum
        and not is_other_business(loose, note)
        and sum(len(clause.all("unknown", "elsewhere", "other_business")) for clause in loose.clauses)
        <= MOST_UNKNOWN_WITHOUT_A_SUM
    ):
        choices = ("claim_repayment", "pay_loan") if from_borrower else ("record_repayment",)
        choices = ("send_payment", *choices[:1]) if loose.target else choices
        loose.doubts.append(Doubt(field="intent", kind="ambiguous", said=loose.sum.text, choices=choices))
    else:
        return None
    return loose


def _names_only_a_day(state: ParseState) -> bool:
    """As in "Lucy says Friday", or a borrower's "not today, Friday"."""
    loose = state.loose
    if loose.facts != ["day"] or not loose.day or loose.day.has("today") or loose.has("unknown"):
        return False
    ahead = loose.day.value.future is not None and loose.day.value.future > state.scene.today
    asks = any(act is Act.QUESTION for _, act, _ in state.heard)
    return ahead and not asks and bool(state.topic or state.scene.borrower)


def _check(entry: PartialDraft) -> None:
    if entry.act is Act.PAID and not entry.day and (vague := _vague_day(entry)):
        entry.day = Token(vague.start, vague.end, vague.text, tags={"either": ""}, value=When(None, None))


def _vague_day(entry: PartialDraft) -> Token | None:
    """As in "paid last week", but not "paid for last week"."""
    for clause in entry.clauses:
        row = clause.row
        for at, token in enumerate(row):
            unit = next((place for place in (at + 1, at - 1) if row[place].has("weeks", "months")), None)
            if token.has("ago") and row[at - 1].has("days", "weeks", "months"):
                return Token(row[at - 1].start, token.end, f"{row[at - 1].text} {token.text}")
            if (
                token.has("vague_day", "month")
                and not row[at - 1].has("for", "of")
                and not row[at + 1].has("owner", "instalment", "payment")
            ):
                if token.has("vague_day") or row[at - 1].has("within", "last"):
                    return token
            elif token.has("last") and unit is not None:
                first, last = sorted((at, unit))
                if not row[first - 1].has("for", "of", "from") and not row[last + 1].has(
                    "owner", "instalment", "status"
                ):
                    return Token(row[first].start, row[last].end, f"{row[first].text} {row[last].text}")
    return None


def _check_total(total: Token | None, money: list[PartialDraft]) -> None:
    paid = [entry for entry in money if entry.act is Act.PAID]
    amounts = [entry.amount for entry in paid if entry.amount is not None]
    if total and total.value.value and paid and len(amounts) == len(paid) and sum(amounts) != total.value.value:
        paid[0].doubts.append(Doubt(field="total", kind="total", said=str(total.value.value)))


def _remark(note: Note) -> Remark:
    tags = {tag for clause in note.clauses for tag in clause.tags}
    if "not_a_payment" in tags:
        return "not_a_payment"
    if tags & {"not", "if", "retract", "would", "cancel", "target", "duty"} and tags & {
        "pay",
        "send",
        "get",
        "nothing",
    }:
        return "no_money_moved"
    if note.text.strip() and not any(letter.isalnum() or letter == "?" for letter in note.text):
        return "thanks"  # a thumbs-up
    if not tags & {"sum", "borrower"}:
        return "thanks" if tags & {"thanks", "okay"} else "greeting" if "greeting" in tags else "other"
    return "other"
