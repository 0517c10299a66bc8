"""Carrying out the graph's effects, inside the turn's transaction."""

from collections.abc import Iterator
from dataclasses import replace

from bot.actions.base import Lock
from bot.app import App
from bot.core.unit_of_work import UnitOfWork
from graphs.conversation.effects import Decide, Effect, Learn, Perform, Propose, Tell
from graphs.conversation.validation import validate_drafts
from ledger.people import Person
from ledger.store import locks
from ledger.store.database import Conflict
from ledger.store.identity import people
from ledger.store.messaging import examples


def carry_out(app: App, effects: tuple[Effect, ...], sender: Person, uow: UnitOfWork) -> None:
    locked = _hold({Lock("person", sender.id), *(lock for one in effects for lock in _locks(app, one, uow))}, uow)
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


def _locks(app: App, effect: Effect, uow: UnitOfWork) -> Iterator[Lock]:
    match effect:
        case Tell(person):
            yield Lock("person", person)
        case Perform(drafts, ctx):
            yield Lock("person", ctx.sender.id)
            for draft in drafts:
                yield from app.actions[draft.type].locks(draft, replace(ctx, db=uow.conn))


def _hold(wanted: set[Lock], uow: UnitOfWork) -> dict[str, Person]:
    """People first and then the rest, each in a fixed order, so that no two turns wait for each other."""
    locked = people.lock(uow.conn, [lock.name for lock in wanted if lock.kind == "person"])
    for lock in sorted(lock for lock in wanted if lock.kind != "person"):
        locks.hold(uow.conn, f"{lock.kind} {lock.name}")
    return locked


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
