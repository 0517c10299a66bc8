"""What a clause does: report a payment, promise one, order one, ask, or none of these."""

from enum import Enum, auto

from graphs.reading.entities.borrowers import VERBS
from graphs.reading.lexicon import VERB_TAGS
from graphs.reading.notes.clauses import Clause


class Act(Enum):
    PAID = auto()
    PROMISE = auto()
    SEND = auto()
    PAY_LOAN = auto()
    REVERSE = auto()
    BOOK = auto()  # "please record it"
    BOOKED = auto()  # "I entered 500 for Lucy"
    RETRACT = auto()  # "scrap that"
    QUESTION = auto()
    CONDITION = auto()
    DENIAL = auto()
    ASIDE = auto()  # it has a verb, but no money of the lender's moves
    FRAGMENT = auto()  # it has no verb


MONEY_ACTS = (Act.PAID, Act.SEND, Act.PAY_LOAN, Act.REVERSE)
NOTHING_MOVES = (Act.QUESTION, Act.CONDITION, Act.DENIAL, Act.ASIDE, Act.BOOKED, Act.RETRACT)


def act_of(clause: Clause, from_borrower: bool) -> Act:
    if clause.has("sms"):
        return Act.PAID
    if clause.has("if") and not (clause.has("until") and clause.does("past") and not clause.has("auxiliary")):
        return Act.CONDITION
    if _is_question(clause, from_borrower):
        return Act.QUESTION
    if clause.has("not"):
        return Act.DENIAL
    if clause.has("retract") and not clause.has("sum", "entry"):
        return Act.RETRACT
    if (
        clause.does("reverse", "cancel")
        and not _gives_change(clause)
        and not (clause.does("pay") and clause.has("target"))
    ):
        is_an_order = not (from_borrower or clause.has("future") or clause.does("past"))
        return (
            Act.REVERSE
            if is_an_order and not (clause.does("present") and not clause.has("sum", "entry"))
            else Act.ASIDE
        )
    if clause.does("remind", "promise") or _sets_a_day(clause, from_borrower):
        return Act.PROMISE
    if clause.tokens[0].has("in_all_so_far") and clause.has("borrower") and not clause.verb and not clause.has("total"):
        return Act.FRAGMENT  # "so far Lucy 500 and Peter 300"
    settles = clause.does("pay") and clause.does("past") and clause.has("doer")  # "Ramesh ne bakaya chuka diya"
    if clause.does("trade", "talk", "show", *(() if settles else ("owe",))) or clause.has(
        "duty", "in_all_so_far", "would"
    ):
        return _despite_aside(clause)
    if clause.has("habit") and not clause.does("past"):
        return _despite_aside(clause)
    if moves_money(clause):
        return _by_tense(clause, from_borrower)
    if clause.does("book"):
        return Act.BOOKED if clause.does("past") and not clause.does("unknown_verb") else Act.BOOK
    guesses = clause.has("hedge") and clause.does("do") and not clause.has("date")  # "lagbhag 1300 hoga"
    if clause.has("future") and clause.has("sum", "date", "later") and not guesses:
        return Act.PROMISE
    return Act.ASIDE if clause.does("come") else Act.FRAGMENT


def _is_question(clause: Clause, from_borrower: bool) -> bool:
    if clause.has("ask"):
        wants_to_pay = from_borrower and clause.does("pay") and clause.has("now") and not clause.does("past")
        return not (wants_to_pay and clause.has("yes_or_no"))
    request = clause.has("please") and clause.does(*VERBS, "book", "reverse", "cancel", "remind")
    return clause.query and not request


def _sets_a_day(clause: Clause, from_borrower: bool) -> bool:
    """As in "give me until Friday" or "call Lucy on Monday"."""
    if not any(day.value.future and not day.has("today") for day in clause.all("date")):
        return False
    if from_borrower and _is_given_to_sender(clause) and not clause.does("past") and not clause.has("sum"):
        return True
    if clause.has("deadline") and not (clause.does("past") and clause.does(*VERBS)):
        return not clause.has("policy", "status")
    return (
        clause.does("talk", "come", "show")
        and not clause.does("past")
        and not (from_borrower and clause.does("talk", "show"))
    )


def _gives_change(clause: Clause) -> bool:
    return clause.has("change") and clause.does("past")


def _despite_aside(clause: Clause) -> Act:
    if clause.has("sum") and clause.has("date") and clause.has("expecting") and not clause.has("duty"):
        return Act.PROMISE
    if clause.has("future") and clause.does(*VERBS):
        return Act.PROMISE
    return Act.ASIDE


def moves_money(clause: Clause) -> bool:
    if clause.does("come") and not clause.does("pay", "send"):
        brought = (
            clause.has("with")
            or any(token.has("get") and token.has("past", "future") for token in clause.tokens)
            or (clause.has("payment", "money", "instalment") and not clause.does("they", "i"))
        )
        return brought and clause.has("sum", "payment", "instalment", "money")
    if clause.does("book") and not clause.does("pay", "get") and not (clause.does("send") and clause.has("target")):
        return False
    if (
        clause.does("get")
        and clause.does("last_in_clause")
        and not clause.has("sum", "payment", "instalment", "money", "whole")
    ):
        return False  # "mila" is also "met"
    if clause.does("do"):
        handed_over = (
            clause.does("unknown_verb") and clause.has("sum") and (clause.does("me", "future") or clause.has("loan"))
        )
        return (
            handed_over
            or clause.does(*VERBS)
            or (clause.has("payment", "instalment", "channel") and (clause.has("sum") or not clause.has("policy")))
        )
    return clause.does(*VERBS)


def _by_tense(clause: Clause, from_borrower: bool) -> Act:
    intends = any(token.has("intends") and not token.has("already", *VERBS) for token in clause.tokens)
    row = clause.row
    i_paid = any(  # "I wish to say that I have paid"
        token.has("past") and (token.has("i") or row[row.skip(at - 1, "auxiliary", "already", step=-1)].has("i"))
        for at, token in enumerate(row)
        if token.has("pay", "send")
    )
    if clause.does("past") and not clause.has("future") and (i_paid or not intends):
        return _reported_by_borrower(clause) if from_borrower else _reported_by_officer(clause)
    if clause.does("past") and any(token.has("wish") and token.has("past") for token in clause.tokens):
        return Act.ASIDE  # "alitaka kulipa"
    later = clause.has("later", "next") or any(
        day.value.future != day.value.past or day.has("ahead") for day in clause.all("date")
    )
    if from_borrower:
        return _meant_by_borrower(clause, later)
    subject = _has_other_subject(clause)
    if clause.has("future") or (subject and (later or clause.has("wish", "present"))):
        return Act.ASIDE if clause.has("target") or (clause.has("i") and not clause.does("get")) else Act.PROMISE
    if clause.does("book") and not clause.has("target"):
        return Act.BOOK
    if clause.does("get"):
        return Act.PROMISE if later else Act.BOOK if clause.has("that") else Act.ASIDE
    if subject and not clause.has("target"):
        if clause.has("auxiliary", "to") and not any(token.key == "did" for token in clause.tokens):
            return Act.PROMISE  # "Lucy should pay 500"
        return Act.FRAGMENT  # "Lucy pay 500", with the tense left out
    if (
        clause.has("beneficiary")
        and clause.has("owner")
        and clause.has("sum")
        and not clause.has("target", "please", "send")
    ):
        return Act.FRAGMENT  # "Ramesh ka 800 clear"
    if later and clause.does("present") and clause.does("pay") and clause.has("sum") and not clause.has("target", "i"):
        return Act.PROMISE  # "kal 1300 deta"
    return Act.ASIDE if later or clause.has("present") or subject else Act.SEND


def _reported_by_borrower(clause: Clause) -> Act:
    """Money that came to a borrower is no repayment."""
    received = clause.does("get") and not (clause.does("passive") or clause.has("you", "loan", "instalment", "title"))
    return Act.ASIDE if received or _is_given_to_sender(clause) else Act.PAID


def _is_given_to_sender(clause: Clause) -> bool:
    row = clause.row
    return any(
        token.has("pay", "send")
        and (row[at + 1].has("me") or (token.has("me") and token.has("pay") and not token.has("applied")))
        for at, token in enumerate(row)
    )


def _reported_by_officer(clause: Clause) -> Act:
    """Money that the officer paid out, or that a borrower was given, is no repayment."""
    verb = next(token for token in clause.tokens if token.has(*VERB_TAGS))
    subjects = [token for token in clause.all("i", "they", "borrower") if token.start <= verb.start]
    subjects = [token for token in subjects if not token.has("taker", "beneficiary", "giver")]
    by_me = bool(subjects) and subjects[-1].has("i")
    borrowers = clause.all("borrower")
    if clause.does("get") and clause.has("loan") and subjects and not by_me and not clause.has("payment", "instalment"):
        return Act.ASIDE  # "Lucy received her loan"
    row = clause.row
    came_to_her = subjects and not by_me and clause.has("from") and not clause.has("giver", "conjugated")
    if (clause.does("get") and came_to_her and verb.start < (clause.first("sum") or verb).start) or (
        verb.has("for_someone") and verb.has("send")
    ):
        return Act.ASIDE  # "Lucy got 3000 from her chama", "ametumiwa 3000"
    if clause.does("get") and any(
        token is verb
        and row[at - 1].has("unknown", "relative", "somebody")
        and clause.has("from")
        and clause.has("their")
        for at, token in enumerate(row)
    ):
        return Act.ASIDE  # "the council took 500 from her"
    if (
        clause.does("get")
        and not clause.has("giver", "last_in_clause", "conjugated")
        and any(
            token is verb and row[row.skip(at - 1, "filler", step=-1, most=1)].has("everyday")
            for at, token in enumerate(row)
        )
    ):
        return Act.ASIDE  # "the repair took 1800"
    if clause.does("get"):
        taken = clause.has("doer", "taker") and not clause.has("source", "for", "giver") and verb.has("last_in_clause")
        return Act.ASIDE if verb.has("they") or taken else Act.PAID
    if by_me and clause.does("book"):
        return Act.BOOKED
    if (by_me and not clause.has("giver")) or (by_me and verb.has("conjugated")):
        return Act.ASIDE
    if borrowers and all(who.has("taker") for who in borrowers):
        return Act.ASIDE
    return Act.ASIDE if clause.has("target") and not borrowers and not clause.has("from", "source") else Act.PAID


def _has_other_subject(clause: Clause) -> bool:
    verb = next(token for token in clause.tokens if token.has(*VERB_TAGS))
    return any(
        token.has("they", "borrower") and not token.has("taker", "giver", "beneficiary") and token.start <= verb.start
        for token in clause.tokens
    )


def _meant_by_borrower(clause: Clause, later: bool) -> Act:
    to_another = clause.has("relative", "elsewhere", "recipient", "taker", "applied", "to_another") or any(
        token.has("to")
        and clause.row[at + 1].has("my", "article", "unknown", "that", *(() if token.has("from") else ("filler",)))
        for at, token in enumerate(clause.tokens)
    )
    if later or (clause.has("future", "can") and not clause.has("now")):
        return Act.PROMISE
    if clause.has("target") and not (clause.has("loan", "instalment", "prompt") and not clause.has("payment_code")):
        return Act.SEND
    if _is_given_to_sender(clause) and not clause.has("prompt"):
        return Act.ASIDE  # "send me a loan"
    if clause.has("status") and not (clause.does("pay") and clause.has("sum", "intends")):
        return Act.ASIDE
    if clause.has("loan", "instalment", "prompt"):
        return Act.PAY_LOAN
    if clause.does("get") or (clause.does("book") and clause.has("that")):
        return Act.ASIDE
    return Act.SEND if to_another or (clause.does("send") and not clause.has("wish", "i", "present")) else Act.PAY_LOAN
