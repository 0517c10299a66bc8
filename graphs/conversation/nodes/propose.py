"""The propose node: a question, a card, or a request for approval."""

from collections.abc import Iterator
from dataclasses import replace

from config.replies import Phrase, say
from graphs.checks import echoed
from graphs.context import TurnContext
from graphs.conversation.effects import Conclusion, Decide, Effect, Propose, Tell, reply_only
from graphs.conversation.state import Case, State, Turn
from graphs.conversation.validation import Validation, is_a_guess
from graphs.findings import Missing, NeedsApproval
from ledger.drafts import Draft
from ledger.money import Money
from ledger.proposals import LIFETIME, MOST_OPEN, Kind, Option, Proposal, Question
from ledger.store.identity import people

MOST_FRUITLESS_QUESTIONS = 3

_PUBLIC_FIELD = {"total": "amount", "method": "target"}


def propose(state: State) -> State:
    turn, case, validation = state["turn"], state["case"], state["validation"]
    step = validation.next_step(case.consent, case.ctx.approver)
    if step != "approve" and len(case.ctx.open_items) >= MOST_OPEN:
        conclusion = reply_only(case.ctx, "refused", say("refuse.too_many_open", most=MOST_OPEN))
    elif step != "ask" and len(case.branches) > 1 and validation.all(NeedsApproval):
        conclusion = reply_only(case.ctx, "refused", say("refuse.several_branches"), after=_voiding(case.ctx))
    elif step == "ask":
        conclusion = _question(case, validation, turn)
    elif step == "confirm":
        conclusion = _card(case, validation, turn)
    else:
        conclusion = _approval(case, validation, turn)
    return {"conclusion": replace(conclusion, drafts=case.drafts)}


def question_due(case: Case, validation: Validation) -> tuple[Question, Missing, Proposal | None]:
    """The next question, counting how often it has been asked in vain, and the open one that it replaces."""
    index, missing = next((index, finding) for index, finding in validation.findings if isinstance(finding, Missing))
    before = case.ctx.answering or _same_note_again(case, missing)
    number = 1
    if before and (last := before.question) and (last.index, last.field) == (index, missing.field):
        # The answer to a question that is still to come is not in vain.
        has_told_more = case.drafts[index].public().keys() - before.drafts[index].public().keys() - {missing.field}
        number = last.number + (not has_told_more)
    return Question(index=index, field=missing.field, number=number), missing, before


def _same_note_again(case: Case, missing: Missing) -> Proposal | None:
    # "Mary paid 500" twice may be two Marys, so that is never taken for a repeat.
    items = [item for item in case.ctx.open_items[-1:] if item.question and case.ctx.message.could_answer(item)]
    return next((item for item in items if item.drafts == case.drafts and missing.field != "borrower"), None)


def _question(case: Case, validation: Validation, turn: Turn) -> Conclusion:
    question, missing, before = question_due(case, validation)
    index, drafts = question.index, case.drafts
    options = [
        Option(
            label=choice.label, drafts=(*drafts[:index], drafts[index].settled(**choice.fields), *drafts[index + 1 :])
        )
        for choice in missing.choices
    ]
    # In a list or a burst of notes, a bare "How much?" would not say which one is meant.
    quote = drafts[index].quote
    text = [say("ask.about", quote=echoed(quote))] if quote and missing.field != "total" else []
    proposal = _proposal("question", case, turn, [*text, missing.question], options, question=question)
    fields = dict.fromkeys(_PUBLIC_FIELD.get(found.field, found.field) for found in validation.all(Missing))
    return Conclusion("ask", (*_closing(before), Propose(proposal)), missing=tuple(fields))


def _card(case: Case, validation: Validation, turn: Turn) -> Conclusion:
    options = [Option(label=say("card.confirm"), drafts=case.drafts), Option(label=say("card.cancel"))]
    text = [*_lines(case, turn), *validation.warnings.values()]
    if validation.all(NeedsApproval):
        text.append(say("card.then_a_supervisor"))
    proposal = _proposal("card", case, turn, text, options, warned=tuple(validation.warnings))
    return Conclusion("confirm", (*_closing(case.ctx.answering), Propose(proposal)))


def _approval(case: Case, validation: Validation, turn: Turn) -> Conclusion:
    ctx = case.ctx
    reasons = [needed.reason for needed in validation.all(NeedsApproval)]
    reasons = [reason for place, reason in enumerate(reasons) if reason not in reasons[:place]]
    # A warning that has arisen since they were asked goes back to the supervisors, as it would to a sender.
    closed = (Decide(ctx.answering, "replaced" if ctx.approver else "accepted"),) if ctx.answering else ()
    options = [Option(label=say("card.approve"), drafts=case.drafts), Option(label=say("card.decline"))]
    text = [say("card.approval_for", who=ctx.sender), *_lines(case, turn), *validation.warnings.values(), *reasons]
    proposal = _proposal("approval", case, turn, text, options, decider=None, warned=tuple(validation.warnings))
    has_approver = bool(people.supervisors(ctx.db, case.branches[0], but=[ctx.sender.id]))
    # Money that has come in can wait days for a supervisor to be appointed. An order to pay cannot.
    if not has_approver and proposal.expires_at != ctx.now + LIFETIME:
        return reply_only(ctx, "refused", *reasons, say("refuse.no_supervisor"), after=_voiding(ctx))
    if ctx.approver:
        return Conclusion("approval", (*closed, Tell(ctx.approver.id, (say("card.look_again"),)), Propose(proposal)))
    waiting = Tell(ctx.sender.id, (*reasons, say("card.sent_for_approval" if has_approver else "card.no_approver")))
    return Conclusion("approval", (*closed, waiting, Propose(proposal)))


def _lines(case: Case, turn: Turn) -> Iterator[Phrase]:
    sums = [draft for draft in case.drafts if turn.actions[draft.type].moves_money and draft.amount is not None]
    for draft in case.drafts:
        action = turn.actions[draft.type]
        yield from action.describe(draft, case.ctx) or [say("common.go_on", action=action.label())] * is_a_guess(
            draft, action
        )
    kinds = {(turn.actions[draft.type].totalled_with or draft.type, draft.currency) for draft in sums}
    if len(sums) > 1 and len(kinds) == 1:
        yield say("card.total", count=len(sums), total=_total(sums))


def _total(drafts: list[Draft]) -> Money:
    return Money.total((draft.money for draft in drafts), drafts[0].money.currency)


def _proposal(
    kind: Kind, case: Case, turn: Turn, text: list[Phrase], options: list[Option], **more: object
) -> Proposal:
    ctx = case.ctx
    fields = {
        "kind": kind,
        "owner": ctx.sender.id,
        "decider": ctx.sender.id,
        "branch": case.branches[0],
        "thread": ctx.thread,
        "shown_at": ctx.now,
        "expires_at": ctx.now + min(turn.actions[draft.type].card_lifetime for draft in case.drafts),
        "text": text,
        "drafts": case.drafts,
        "options": options,
        "request": case.request and case.request.token,
    }
    return Proposal.model_validate(fields | more)


def _closing(before: Proposal | None) -> tuple[Effect, ...]:
    return (Decide(before, "accepted" if before.question else "replaced"),) if before else ()


def _voiding(ctx: TurnContext) -> tuple[Effect, ...]:
    return (Decide(ctx.answering, "voided"),) if ctx.answering else ()
