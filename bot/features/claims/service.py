"""Putting a claim to the officer, then to the supervisors if it is rejected or waits too long, and closing it."""

from collections.abc import Sequence

from bot.core.unit_of_work import UnitOfWork
from config.replies import Phrase, say
from ledger.claims import Claim, ClaimState
from ledger.drafts import Draft
from ledger.loan import Repayment
from ledger.people import Person
from ledger.proposals import Option, Proposal
from ledger.store.identity import people
from ledger.store.lending import claims
from ledger.store.messaging import requests

TOPIC = "claim"


def put_to_officer(uow: UnitOfWork, borrower: Person, claim: Claim, repayment: Draft) -> Proposal:
    """`repayment` is what Accept books. With no officer at work, the supervisors are asked."""
    if claim.officer and not people.at_work_in(uow.conn, borrower.branch, claim.officer):
        return put_to_supervisors(uow, borrower, claim, repayment, say("claim.officer_gone", who=claim.officer))
    return _ask(uow, borrower, claim, repayment, [], decider=claim.officer)


def put_to_supervisors(uow: UnitOfWork, borrower: Person, claim: Claim, repayment: Draft, why: Phrase) -> Proposal:
    """Money that they accept was not handed to them, so it counts as the officer's."""
    if claim.officer is None:
        return _ask(uow, borrower, claim, repayment, [why])
    is_in_the_country = people.get(uow.conn, claim.officer).country == borrower.country
    text = [why, say("claim.counts_as_cash", officer=claim.officer)] if is_in_the_country else [why]
    return _ask(uow, borrower, claim, repayment.with_details(collector=claim.officer), text, barred=claim.officer)


def take_from(uow: UnitOfWork, officer: Person) -> None:
    """The supervisors are asked in place of an officer who has gone. They have an overdue claim already."""
    for request in requests.put_to(uow.conn, officer.id):
        if request.topic != TOPIC:
            continue
        uow.decide(request, "replaced")
        claim, borrower = claims.get(uow.conn, int(request.subject)), people.get(uow.conn, request.owner)
        if not requests_about(uow, claim):
            put_to_supervisors(uow, borrower, claim, request.drafts[0], say("claim.officer_gone", who=officer))


def pass_on(uow: UnitOfWork, borrower: Person, officer: Person) -> None:
    """Their new officer is asked. The money was given to the old one, so it still counts as the old one's."""
    for claim in claims.unsettled_of(uow.conn, borrower.id):
        asked = requests_about(uow, claim)
        if claim.state == "disputed" or not asked:
            continue
        for request in asked if claim.state == "filed" else [one for one in asked if one.decider]:
            uow.decide(request, "replaced")
        repayment, whose = asked[0].drafts[0], claim.officer or officer.id
        text = [say("claim.counts_as_cash", officer=whose)]
        _ask(uow, borrower, claim, repayment.with_details(collector=whose), text, decider=officer.id)


def move(uow: UnitOfWork, claim: Claim, to: ClaimState, receipt: int | None = None) -> Claim:
    """Whoever still has its buttons loses them."""
    for request in requests_about(uow, claim):
        uow.decide(request, "accepted" if to in ("accepted", "booked") else "voided")
    uow.trail.record("claim", borrower=claim.borrower, claim=claim.id, state=to, amount=claim.amount.major)
    return claims.move(uow.conn, claim, to, receipt)


def requests_about(uow: UnitOfWork, claim: Claim) -> list[Proposal]:
    theirs = requests.of_owner(uow.conn, claim.borrower, [TOPIC])
    return [request for request in theirs if request.subject == str(claim.id)]


def settle(uow: UnitOfWork, borrower: Person, repayment: Repayment) -> None:
    """A claim and a booking of the same money make one repayment, whoever booked it."""
    fitting = [claim for claim in claims.unsettled_of(uow.conn, borrower.id) if claim.is_same_money(repayment)]
    if not fitting:
        return
    claim = min(fitting, key=lambda claim: (claim.state != "accepted", abs(claim.on - repayment.on)))
    move(uow, claim, "booked", repayment.id)
    values = {"amount": claim.amount, "day": claim.on, "number": repayment.id}
    if claim.amount != repayment.amount:
        uow.tell(borrower, say("claim.booked_otherwise", **values, booked=repayment.amount), purpose="receipt")
        differs = say("claim.sums_differ", **values, borrower=borrower, booked=repayment.amount, code=claim.reference)
        uow.tell_supervisors(borrower.branch, differs)
        return
    uow.tell(borrower, say("claim.booked", **values), purpose="receipt")
    if claim.state != "accepted" and uow.actor == repayment.booked_by == claim.officer:
        uow.tell(people.get(uow.conn, uow.actor), say("claim.settled_by_entry", borrower=borrower))


def receipt_buttons(uow: UnitOfWork, borrower: Person, repayment: Repayment) -> list[tuple[Phrase, str]]:
    dispute = Draft(type="dispute_receipt", borrower=borrower.id, details={"receipt": str(repayment.id)})
    return uow.offer(borrower, Option(label=say("handover.this_is_wrong"), drafts=(dispute,)))


def _ask(
    uow: UnitOfWork,
    borrower: Person,
    claim: Claim,
    repayment: Draft,
    more: Sequence[Phrase],
    decider: str | None = None,
    barred: str | None = None,
) -> Proposal:
    verdict = {"borrower": borrower.id, "details": {"claim": str(claim.id)}}
    options = [
        Option(label=say("claim.accept"), drafts=(repayment, Draft(type="accept_claim", **verdict))),
        Option(label=say("claim.reject"), drafts=(Draft(type="reject_claim", **verdict),)),
    ]
    text = [say("claim.request", borrower=borrower, amount=claim.amount, day=claim.on)]
    if claim.reference:
        text.append(say("repayment.reference", reference=claim.reference))
    return uow.request(TOPIC, borrower, [*text, *more], options, subject=claim.id, decider=decider, barred=barred)
