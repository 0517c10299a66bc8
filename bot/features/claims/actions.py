"""A borrower says that they paid. It is a claim until an officer confirms it."""

from collections.abc import Iterator, Sequence

from bot.actions.base import Action
from bot.core.unit_of_work import UnitOfWork
from bot.features.claims import service as claims
from bot.features.repayments import closing
from bot.features.repayments.record import REPAYMENT_CHECKS, particulars, receipt_is_new
from config.replies import Phrase, say
from graphs import checks
from graphs.catalogue.arguments import Arguments, Code, Day, PartOfSum, Sum
from graphs.context import TurnContext
from graphs.conversation.amendments import fresh_entries
from graphs.findings import Caution, Finding, Refused
from ledger.claims import WAITING, Claim
from ledger.drafts import OTHER_REFERENCES, Draft
from ledger.people import BORROWERS, STAFF
from ledger.proposals import Option
from ledger.store.identity import people
from ledger.store.lending import claims as stored_claims

MOST_WAITING = 10  # claims of one borrower


class ClaimArguments(Arguments):
    amount: Sum
    advance: PartOfSum = None
    date: Day = None
    reference: Code = None
    other_references: str = ""  # the same payment's further codes
    in_place_of: int | None = None  # an earlier claim
    another: bool = False  # they have said that it is not the money that is known already


class VerdictArguments(Arguments):
    claim: int


def not_too_many(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if len(stored_claims.unsettled_of(ctx.db, ctx.sender.id)) >= MOST_WAITING:
        yield Refused(say("claim.too_many", most=MOST_WAITING))


class ClaimRepayment(Action):
    type = "claim_repayment"
    description = "A borrower says that they have paid"
    arguments = ClaimArguments
    has_a_grammar = True
    roles = BORROWERS
    moves_money = True
    safe_if_forged = True
    checks = (*REPAYMENT_CHECKS, closing.closing_words_are_understood)
    rules = (receipt_is_new, not_too_many)

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        return [say("claim.card", amount=draft.money, when=checks.on_day(draft.date, ctx)), *particulars(draft)]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        assert draft.date is not None
        borrower, loan = ctx.sender, ctx.loan(draft)
        claim = Claim(borrower.id, loan.id, draft.money, draft.date, draft.reference, borrower.officer, uow.now)
        for earlier in stored_claims.unsettled_of(uow.conn, borrower.id):
            if earlier.id == ClaimArguments.of(draft).in_place_of and earlier.state != "disputed":
                claims.move(uow, earlier, "replaced")
        codes = {key: value for key, value in draft.details.items() if key == OTHER_REFERENCES}
        if not ClaimArguments.of(draft).another and (known := _known_already(claim, draft, ctx, uow)):
            another = Option(
                label=say("claim.another"), drafts=(draft.settled(flags=(), details=codes | {"another": "yes"}),)
            )
            uow.tell(borrower, known, buttons=uow.offer(borrower, another))
            return
        claim = stored_claims.add(uow.conn, claim)
        uow.trail.record("claim", borrower=borrower.id, claim=claim.id, state=claim.state, amount=draft.amount)
        kind = closing.SETTLE if closing.is_to_close(draft, ctx) else "record_repayment"
        repayment = draft.settled(type=kind, flags=(), details=codes)
        request = claims.put_to_officer(uow, borrower, claim, repayment)
        uow.tell(borrower, say("claim.filed" if request.decider else "claim.filed_with_office", amount=draft.money))


def _known_already(claim: Claim, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> Phrase | None:
    """What to say if this money seems to be booked or claimed. A claim that now has its code replaces the old one."""
    if sum(other.type == draft.type for other in ctx.batch) > 1:
        return None  # "500 on Monday and 500 on Tuesday" says itself that they are two
    for paid in reversed(ctx.loan(draft).repayments):
        if paid.stands and claim.is_same_money(paid):
            return say("claim.booked_before", amount=paid.amount, day=paid.on, number=paid.id)
    for earlier in filter(claim.is_same_money, stored_claims.unsettled_of(ctx.db, claim.borrower)):
        says_more = claim.reference and (claim.reference, claim.amount) != (earlier.reference, earlier.amount)
        if not says_more or earlier.state == "disputed":
            return say("claim.waiting", amount=earlier.amount, day=earlier.on)
        claims.move(uow, earlier, "replaced")
        break
    return None


def _claim(draft: Draft, ctx: TurnContext) -> Claim:
    return stored_claims.get(ctx.db, VerdictArguments.of(draft).claim)


def claim_is_waiting(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if _claim(draft, ctx).state not in WAITING:
        yield Refused(say("card.already_accepted"))


def nothing_was_booked_meanwhile(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """Whoever booked another sum, or the same for another day, may have been answering the claim."""
    claim, of_other_claims = _claim(draft, ctx), stored_claims.receipts_of(ctx.db, str(draft.borrower))
    for paid in fresh_entries(claim.borrower, ctx, within=ctx.now - claim.filed_at):
        if paid.booked_at > claim.filed_at and paid.id not in of_other_claims:
            yield Caution(
                f"since {paid.id}", say("claim.booked_since", amount=paid.amount, day=paid.on, number=paid.id)
            )


class AcceptClaim(Action):
    """It goes with the repayment that Accept books, and says which claim that repayment settles."""

    type = "accept_claim"
    arguments = VerdictArguments
    roles = STAFF
    runs_first = True
    rules = (claim_is_waiting, nothing_was_booked_meanwhile)

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        claims.move(uow, _claim(draft, ctx), "accepted")


class RejectClaim(Action):
    type = "reject_claim"
    arguments = VerdictArguments
    roles = STAFF
    rules = (claim_is_waiting,)

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        claim, borrower, sender = _claim(draft, ctx), ctx.borrower(draft), ctx.sender
        values = {"amount": claim.amount, "day": claim.on, "who": sender, "borrower": borrower}
        if sender.supervises and sender.id != claim.officer:
            claims.move(uow, claim, "rejected")
            uow.tell(borrower, say("claim.rejected", **values))
            uow.tell(sender, say("claim.you_rejected", **values))
            return
        claim = claims.move(uow, claim, "disputed")
        repayment = Draft(
            type="record_repayment",
            borrower=borrower.id,
            loan=claim.loan,
            amount=claim.amount.major,
            currency=claim.amount.currency,
            date=claim.on,
            reference=claim.reference,
        )
        claims.put_to_supervisors(uow, borrower, claim, repayment, say("claim.officer_rejected", who=sender))
        uow.tell(borrower, say("claim.disputed", **values))
        if not people.supervisors(uow.conn, borrower.branch, but=[sender.id]):
            uow.tell(borrower, say("handover.nobody"))
        uow.tell(sender, say("claim.you_disputed", **values))


ACTIONS = (ClaimRepayment, AcceptClaim, RejectClaim)
