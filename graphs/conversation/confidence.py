"""How firm the grammar's reading is, and how sure the router must be to take its place."""

from config.commands.words import mentions, words_beside
from graphs.catalogue.action import ActionRules
from graphs.catalogue.request import Request
from graphs.conversation.state import Turn
from graphs.reading.note import Reading
from ledger.drafts import UNCLEAR, Draft

# The router's chance from which its choice is acted on.
WORTH_A_BUTTON = 0.1
POSSIBLE = 0.15
LIKELY = 0.3
FOR_A_CARD = 0.4
OVER_THE_GRAMMAR = 0.55
CERTAIN = 0.8
OVER_A_SUM = 0.9
BEYOND_DOUBT = 0.97
NEVER = 2

NOT_UNDERSTOOD = "not_understood"
REPAYMENT, REVERSAL, DEPOSIT = "record_repayment", "reverse_repayment", "record_deposit"
PROMISE = "schedule_follow_up"
_OF_A_LOAN = ("pay", "sum", "loan", "instalment", "money", "payment", "borrower", "remind", "rest", "they", "deadline")


def is_about_money(draft: Draft, turn: Turn) -> bool:
    return draft.type == UNCLEAR or not turn.actions[draft.type].is_harmless or bool(draft.amount)


def is_a_money_note(draft: Draft, turn: Turn) -> bool:
    """It has a sum, and somebody whom the sum is from or for."""
    has_a_party = draft.borrower or draft.target or draft.doubt_about("borrower") or not turn.ctx.sender.is_staff
    return bool(turn.actions[draft.type].moves_money and (draft.amount or draft.doubt_about("amount")) and has_a_party)


def is_a_guess(draft: Draft) -> bool:
    """The grammar made it of a word or two, in a message with no sum that it did not otherwise understand."""
    doubt = draft.doubt_about("amount")
    has_a_sum = draft.amount or (doubt and (doubt.choices or any(map(str.isdigit, doubt.said))))
    return not has_a_sum and any(flag.kind == NOT_UNDERSTOOD for flag in draft.flags)


def says_who_paid(draft: Draft) -> bool:
    """Even as a guess, that is worth a "How much?", or the payment would be lost."""
    return draft.type == REPAYMENT and bool(draft.borrower)


def is_any_plan(request: Request, grammar: Reading, chance: float) -> bool:
    """The grammar's promise says nothing of money, and the router, with this `chance`, is not sure of one."""
    is_a_promise = [draft.type for draft in grammar.drafts] == [PROMISE]
    return is_a_promise and chance < OVER_A_SUM and not _speaks_of_a_loan(request)


def _speaks_of_a_loan(request: Request) -> bool:
    return any(token.has(*_OF_A_LOAN) for token in request.note.tokens)


def is_settled(grammar: Reading, turn: Turn) -> bool:
    """The router has nothing to add."""
    if not grammar.drafts:
        return grammar.remark in ("not_a_payment", "unsafe_code")
    is_doubted = any(flag.kind == NOT_UNDERSTOOD for draft in grammar.drafts for flag in draft.flags)
    is_doubted |= any(doubt.kind == "unknown" for draft in grammar.drafts for doubt in draft.doubts)  # a colleague?
    is_doubted |= any(draft.type == REVERSAL for draft in grammar.drafts)  # a refund, or a waiver?
    return grammar.sure and not is_doubted and all(is_a_money_note(draft, turn) for draft in grammar.drafts)


def needed(action: ActionRules, request: Request, grammar: Reading, turn: Turn) -> float:
    """How likely this action must be to take the place of the grammar's reading."""
    firm = [draft for draft in grammar.drafts if not is_a_guess(draft)]
    notes = [draft for draft in firm if is_a_money_note(draft, turn) and not _is_a_fragment(draft)]
    is_denied = grammar.remark == "no_money_moved" and action.type != REVERSAL  # for which a denial is the reason
    is_no_order = not action.is_harmless and _is_no_order(request)
    if action.type == "pay_loan" and not request.of("sum") and (is_denied or is_no_order):
        return CERTAIN  # "I cannot come, so how do I pay?"
    if is_no_order or (is_denied and action.has_a_grammar and action.moves_money):
        return NEVER
    if action.has_a_grammar and not action.is_harmless and request.of("sum"):
        return _to_read_a_sum(action, request, is_read=bool(notes))
    if action.type in (REPAYMENT, "claim_repayment") and request.of("figure"):
        return NEVER  # the grammar took that figure for a count
    if notes:
        return _over_money_notes(action, notes, request, turn)
    if action.type == REVERSAL:
        return OVER_THE_GRAMMAR if request.of("borrower") else LIKELY
    is_definite = any(map(says_who_paid, grammar.drafts)) or any(draft.date for draft in firm)
    if is_definite and action.type in (PROMISE, "pay_loan"):
        return BEYOND_DOUBT
    if action.type == PROMISE and not _speaks_of_a_loan(request):
        return CERTAIN
    is_costly = action.has_a_grammar or action.passes_words_on  # a promise, or somebody's time
    if action.type == "request_human" and not firm:
        return FOR_A_CARD  # a complaint that is lost costs more
    if is_costly or any(is_about_money(draft, turn) for draft in firm):
        return OVER_THE_GRAMMAR
    usual, beside_a_remark = (LIKELY, FOR_A_CARD) if action.is_harmless else (FOR_A_CARD, OVER_THE_GRAMMAR)
    return usual if grammar.remark == "other" else beside_a_remark


def _to_read_a_sum(action: ActionRules, request: Request, *, is_read: bool) -> float:
    """The router cannot pair sums, and is a poor judge of whether money moved."""
    if len(request.of("sum")) > 1 or len(words_beside(request.text, request.note.spans)) < 2:
        return NEVER
    if action.type == DEPOSIT:  # which the grammar reads as a repayment if the word for savings is new to it
        return CERTAIN
    return NEVER if is_read else OVER_A_SUM


def _over_money_notes(action: ActionRules, notes: list[Draft], request: Request, turn: Turn) -> float:
    """Only an action that has a use for their sum takes their place."""
    is_a_read_list = len(notes) > 1 and not any(draft.flags or draft.doubt_about("borrower") for draft in notes)
    is_spoken_for = is_a_read_list or (not action.takes("reference") and _has_a_plain_repayment(request, turn))
    is_spoken_for |= bool(request.ctx.sender.is_staff and notes[0].borrower and not action.takes("borrower"))
    uses_the_sum = (action.takes("amount") and not is_spoken_for) or action.passes_words_on
    if action.has_a_grammar or not uses_the_sum:
        return NEVER
    return CERTAIN if action.type == "settle_loan" else OVER_THE_GRAMMAR  # people also close their shops


def _is_a_fragment(draft: Draft) -> bool:
    """An order with no payee, or a name and a sum with no verb."""
    if draft.type == UNCLEAR:
        return not draft.target and any((one.field, one.kind) == ("intent", "ambiguous") for one in draft.doubts)
    return draft.type == "send_payment" and not (draft.target or draft.doubt_about("target"))


def _has_a_plain_repayment(request: Request, turn: Turn) -> bool:
    """As "Peter paid 900" is, whatever follows it. Only an action that itself takes money in may use that sum."""
    clauses = [clause for clause in request.note.clauses if clause.has("sum") and clause.does("pay")]
    parts = (turn.rules(request.within(request.text[one.start : one.end]).note) for one in clauses[:1])
    return len(request.note.clauses) > 1 and any(
        is_settled(part, turn) and part.drafts[0].type == REPAYMENT for part in parts if part.drafts
    )


def _is_no_order(request: Request) -> bool:
    """To a linear model, "do not waive it" and "waive it if he pays" are nearly "waive it"."""
    # A Swahili verb in that form also means "while".
    is_conditional = any(token.has("if") and not token.has("conjugated") for token in request.note.tokens)
    return is_conditional or mentions("command.forbids", request.text)
