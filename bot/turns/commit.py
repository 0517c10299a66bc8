"""Carrying out the graph's effects, inside the turn's transaction."""

from dataclasses import replace

from bot.app import App
from bot.core.unit_of_work import UnitOfWork
from graphs.conversation.effects import Decide, Effect, Learn, Perform, Propose, Tell
from graphs.conversation.validation import validate_drafts
from ledger.people import Person
from ledger.store.database import Conflict
from ledger.store.identity import people
from ledger.store.messaging import examples


def carry_out(app: App, effects: tuple[Effect, ...], sender: Person, uow: UnitOfWork) -> None:
    locked = people.lock(uow.conn, {sender.id, *(who for effect in effects for who in _concerned(effect))})
    if locked[sender.id] != sender:
        raise Conflict("the sender's rights have changed")
    for effect in effects:
        match effect:
            case Tell(person, phrases):
                uow.tell(locked[person], *phrases)
            case Propose(proposal):
                uow.propose(proposal)
            case Decide(proposal, state):
                uow.decide(proposal, state)
            case Learn(token, text, None):
                examples.propose(uow.conn, token, sender, text, uow.now)
            case Learn(token, _, str(label)):
                examples.label_as_tapped(uow.conn, token, label)
            case Perform() if app.dry_run:
                with uow.conn.begin_nested() as savepoint:
                    _perform(app, effect, locked, uow)
                    savepoint.rollback()
            case Perform():
                _perform(app, effect, locked, uow)


def _concerned(effect: Effect) -> list[str]:
    match effect:
        case Tell(person):
            return [person]
        case Perform(drafts, ctx):
            return [ctx.sender.id, *(draft.borrower for draft in drafts if draft.borrower)]
    return []


def _perform(app: App, effect: Perform, locked: dict[str, Person], uow: UnitOfWork) -> None:
    ctx = replace(effect.ctx, db=uow.conn, sender=locked[effect.ctx.sender.id])
    ctx.remember(locked)
    # The graph read without a lock, so rights, limits and duplicates are checked again under it.
    validation = validate_drafts(effect.drafts, ctx, app.actions)
    if validation.next_step(effect.consent, ctx.approver) != "act" or tuple(validation.drafts) != effect.drafts:
        raise Conflict("the book has changed")

    undoing = []
    for draft in sorted(effect.drafts, key=lambda draft: not app.actions[draft.type].runs_first):
        if undo := app.actions[draft.type].perform(draft, ctx, uow):
            undoing.append(undo)
        ctx.forget()
    if undoing:
        uow.offer_undo(ctx.sender, undoing)
