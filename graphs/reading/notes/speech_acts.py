"""What a clause does: report a payment, promise one, order one, ask, or none of these."""

from enum import Enum, auto

from graphs.reading.entities.borrowers import VERBS
from graphs.reading.lexicon import VERB_TAGS
from graphs.reading.notes.clauses import Clause
from graphs.reading.tokens import Token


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
    gives_change = clause.has("change") and clause.does("past")
    if clause.does("reverse", "cancel") and not gives_change and not (clause.does("pay") and clause.has("target")):
        return Act.ASIDE if from_borrower or clause.has("future") or clause.does("past") else Act.REVERSE
    if clause.does("remind", "promise") or _sets_a_day(clause, from_borrower):
        return Act.PROMISE
    officer_gave_it = gives_change and not from_borrower and (clause.has("i") or not clause.has("borrower"))
    if _is_other_talk(clause) or officer_gave_it:
        return Act.PROMISE if clause.has("future") and clause.does(*VERBS) else Act.ASIDE
    if _moves_money(clause):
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
    if clause.has("deadline") and not (clause.does("past") and clause.does(*VERBS)):
        return not clause.has("policy", "status")
    return clause.does("talk", "come", "show") and not clause.does("past") and not from_borrower


def _is_other_talk(clause: Clause) -> bool:
    settles = clause.does("pay") and clause.does("past") and clause.has("doer")  # "Ramesh ne bakaya chuka diya"
    opens_a_list = clause.tokens[0].has("in_all_so_far") and not clause.verb  # "so far Lucy 500 and Peter 300"
    return (
        clause.does("trade", "talk", "show")
        or clause.has("duty", "would")
        or (clause.does("owe") and not settles)
        or (clause.has("in_all_so_far") and not opens_a_list)
        or (clause.has("habit") and not clause.does("past"))
    )


def _moves_money(clause: Clause) -> bool:
    names_money = clause.has("sum", "payment", "instalment", "money")
    if clause.does("come") and not clause.does("pay", "send"):
        got = any(verb.has("past", "future") for verb in clause.all("get"))
        came_in = clause.has("payment", "money", "instalment") and not clause.does("they", "i")
        return names_money and (clause.has("with") or got or came_in)
    if clause.does("get") and clause.does("last_in_clause") and not (names_money or clause.has("whole")):
        return False  # "mila" is also "met"
    if clause.does("do") and not clause.does(*VERBS):
        handed_over = clause.does("unknown_verb") and clause.has("sum") and (clause.does("me") or clause.has("loan"))
        is_a_payment = clause.has("payment", "instalment", "channel")
        return handed_over or (is_a_payment and (clause.has("sum") or not clause.has("policy")))
    only_books = clause.does("book") and not clause.does("pay", "get") and not clause.has("target")
    return clause.does(*VERBS) and not only_books


def _by_tense(clause: Clause, from_borrower: bool) -> Act:
    intends = any(token.has("intends") and not token.has("already", *VERBS) for token in clause.tokens)
    i_paid = any(verb.has("past") and verb.has("i") for verb in clause.all("pay", "send"))
    if clause.does("past") and not clause.has("future") and (i_paid or not intends):
        is_a_repayment = _borrower_paid(clause) if from_borrower else _officer_was_paid(clause)
        return Act.PAID if is_a_repayment else Act.BOOKED if clause.does("book") else Act.ASIDE
    later = clause.has("later", "next", "ahead") or any(day.has("by_tense") for day in clause.all("date"))
    if from_borrower:
        return Act.PROMISE if later or (clause.has("future", "can") and not clause.has("now")) else _to_whom(clause)
    subject = any(not who.has("i") for who in _subjects(clause))
    if clause.has("future") or (subject and (later or clause.has("wish", "present"))):
        return Act.ASIDE if clause.has("target") or (clause.has("i") and not clause.does("get")) else Act.PROMISE
    if clause.does("book") and not clause.has("target"):
        return Act.BOOK
    if clause.does("get"):
        return Act.PROMISE if later else Act.ASIDE
    if subject and not clause.has("target"):  # "Lucy should pay 500", or "Lucy pay 500" with the tense left out
        return Act.PROMISE if clause.has("auxiliary", "to") else Act.FRAGMENT
    if later and clause.does("present") and clause.has("sum") and not clause.has("target", "i"):
        return Act.PROMISE  # "kal 1300 deta"
    return Act.ASIDE if later or clause.has("present") else Act.SEND


def _borrower_paid(clause: Clause) -> bool:
    """Money that came to a borrower is no repayment."""
    received = clause.does("get") and not clause.has("you", "loan", "instalment", "title")
    return not (received or _is_given_to_sender(clause))


def _is_given_to_sender(clause: Clause) -> bool:
    row = clause.row
    return any(
        row[at + 1].has("me")
        or (token.has("me") and (token.has("they") if token.has("send") else not token.has("applied")))
        for at, token in enumerate(row)
        if token.has("pay", "send")
    )


def _officer_was_paid(clause: Clause) -> bool:
    """Money that the officer paid out, or that a borrower was given, is no repayment."""
    verb, subjects, borrowers = clause.all(*VERB_TAGS)[0], _subjects(clause), clause.all("borrower")
    if clause.does("get"):
        taken = clause.has("doer", "taker") and not clause.has("source", "for", "giver") and verb.has("last_in_clause")
        return not (verb.has("they") or taken)
    if verb.has("you") and verb.has("book"):
        return False  # "uliweka": you entered
    if subjects and subjects[-1].has("i") and (verb.has("conjugated") or not clause.has("giver")):
        return False
    if borrowers:
        return not all(who.has("taker") for who in borrowers)
    return not clause.has("target") or clause.has("from", "source", "somebody", "loan")


def _subjects(clause: Clause) -> list[Token]:
    verb = clause.all(*VERB_TAGS)[0]
    people = clause.all("i", "they", "borrower")
    return [who for who in people if who.start <= verb.start and not who.has("taker", "giver", "beneficiary")]


def _to_whom(clause: Clause) -> Act:
    """A payee who is named is never the borrower's own loan. Only their phone can be, as the one to be prompted."""
    is_for_the_loan = clause.has("loan", "instalment", "prompt", "lender_name")
    if any(not (is_for_the_loan and target.has("phone")) for target in clause.all("target")):
        return Act.SEND
    wants_money = clause.does("extra") or (clause.does("get") and not is_for_the_loan)
    wants_papers = clause.has("status") and not (clause.does("pay") and clause.has("sum", "intends"))
    if wants_money or wants_papers or (_is_given_to_sender(clause) and not clause.has("prompt")):
        return Act.ASIDE  # "send me a loan", "send my statement"
    row = clause.row
    to_another = clause.has("relative", "elsewhere", "recipient", "taker", "applied", "to_another") or any(
        token.has("to") and row[at + 1].has("my", "article", "determiner", "unknown") for at, token in enumerate(row)
    )
    is_an_order = clause.does("send") and not clause.has("wish", "i", "present")
    return Act.SEND if (to_another or is_an_order) and not is_for_the_loan else Act.PAY_LOAN
