"""A message can be plain by itself and doubtful after what came before it. It then gets a card that says why."""

from collections.abc import Iterable
from datetime import timedelta

from config.commands.words import mentions
from graphs import reading
from graphs.context import TurnContext
from graphs.conversation.amendments import AMENDED_WITHIN, fresh_entries
from graphs.conversation.memory import aside_before
from graphs.conversation.quoting import quoted_receipt
from graphs.conversation.state import Memory
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.loan import FRESH_FOR
from ledger.proposals import Proposal
from ledger.store.gateways import payments
from ledger.store.lending import claims, deposits, loans

DENIED_SUM_IS_LOOKED_FOR = timedelta(days=35)  # a monthly instalment, and some days over
LONGEST_PICK = 3  # words, as in "the second one"


def of_a_note(drafts: Iterable[Draft], note: Note, ctx: TurnContext, memory: Memory) -> tuple[Draft, ...]:
    """Read as new, a correction would move the money a second time."""
    aside = aside_before(ctx, memory)
    regrets = aside == "regret" or (reading.is_a_second_thought(note) and not reading.corrects_itself(note))

    def weighed(draft: Draft) -> Draft:
        if draft.type == "send_payment":
            has_paid = regrets and payments.spent_since(
                ctx.db, ctx.sender.id, ctx.now - AMENDED_WITHIN, ctx.sender.country.currency
            )
            return draft.flagged("payment_stands") if has_paid else draft
        if draft.type == "claim_repayment" and regrets:
            return in_place_of_a_claim(draft, ctx)
        if draft.type != "record_repayment":
            return draft
        doubt = draft.doubt_about("borrower")
        for borrower in [draft.borrower] if draft.borrower else doubt.choices if doubt else ():
            if receipt := _receipt_revised(borrower, draft, note, ctx, regrets):
                return draft.flagged("earlier_stands", receipt)
            if any(_lists(item, borrower) for item in ctx.open_items):
                return draft.flagged("on_an_open_card")
        # "and Grace 1650", after a promise or a heading, is no payment of today.
        leans_on_the_last = aside or reading.runs_on(note)
        return draft.flagged("unsure") if leans_on_the_last and not reading.has_a_verb(note) else draft

    return tuple(map(weighed, drafts))


def of_an_answer(
    drafts: tuple[Draft, ...], item: Proposal, note: Note, ctx: TurnContext, memory: Memory
) -> tuple[Draft, ...]:
    """After "wait, not yet" or a promise, a bare figure may be about that. So may one that is somebody's id."""
    asked, aside = item.question and item.question.field, aside_before(ctx, memory)
    may_be_about_the_aside = aside == "regret" or (aside and asked != "borrower")
    is_an_id = asked == "amount" and note.text.strip() in note.scene.roster
    is_a_late_order = memory.get("is_overtaken") and item.drafts[0].type == "send_payment"
    says_otherwise = reading.is_a_second_thought(note) or mentions("savings.savings", note.text)
    was_not_heeded = says_otherwise and drafts == item.drafts  # "no, she didn't"
    is_a_stray_pick = asked == "borrower" and not note.of("borrower") and len(note.text.split()) > LONGEST_PICK
    is_doubtful = is_a_stray_pick or may_be_about_the_aside or is_an_id or is_a_late_order or was_not_heeded
    return tuple(draft.flagged("unsure") if is_doubtful else draft for draft in drafts)


def _receipt_revised(borrower: str, draft: Draft, note: Note, ctx: TurnContext, regrets: bool) -> str | None:
    """The number of one of the same borrower's, or of the sender's last if it has the same sum."""
    if (quoted := quoted_receipt(ctx)) and quoted[0] == borrower and quoted[1].stands:
        return str(quoted[1].id)
    points_back = regrets or mentions("card.points_back", note.text) or _is_that_sum(draft, note)
    revises = points_back or mentions("card.revises", note.text) or note.text.rstrip().endswith("*")
    is_pasted = reading.is_pasted(note)
    if not (revises or is_pasted):
        return None
    denied = set(note.sums) - {draft.amount} if regrets else set()
    for paid in fresh_entries(borrower, ctx, DENIED_SUM_IS_LOOKED_FOR):
        is_fresh = revises and ctx.now - paid.booked_at <= FRESH_FOR
        was_typed_first = is_pasted and paid.reference is None and paid.on == (draft.date or ctx.today)
        if is_fresh or was_typed_first or paid.amount.major in denied:
            return str(paid.id)
    for saved in reversed(deposits.of_borrower(ctx.db, borrower)) if denied else ():
        if saved.amount.major in denied and ctx.now - saved.booked_at <= FRESH_FOR:
            return saved.number
    own = loans.booked_by(ctx.db, ctx.sender.id, limit=1, since=ctx.now - FRESH_FOR) if points_back else []
    return next((str(paid.id) for _, paid in own if paid.amount.major == draft.amount), None)


def _is_that_sum(draft: Draft, note: Note) -> bool:
    """As in "that 500 was from Peter"."""
    leads = (note.text[: span.start].split()[-1:] for span in note.of("sum") if span.value == draft.amount)
    return any(mentions("card.that", word) for lead in leads for word in lead)


def in_place_of_a_claim(draft: Draft, ctx: TurnContext) -> Draft:
    """As in "sorry, I paid 600", after a claim of another sum for the same day."""
    for claim in reversed(claims.unsettled_of(ctx.db, ctx.sender.id)):
        if claim.state == "filed" and claim.on == (draft.date or ctx.today) and claim.amount.major != draft.amount:
            return draft.with_details(in_place_of=str(claim.id)).flagged("in_place_of", str(claim.amount))
    return draft


def _lists(item: Proposal, borrower: str) -> bool:
    """A list or a meeting that is not yet booked, or savings or a new loan, whose sum this may be."""
    is_a_list = len(item.drafts) > 1 or item.drafts[0].type in ("propose_loan", "record_deposit")
    return is_a_list and any(draft.borrower == borrower for draft in item.drafts)
