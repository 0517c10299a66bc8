"""Carrying out the graph's commands, inside the turn's transaction."""

from dataclasses import replace

from bot.app import App
from bot.clerk import Clerk
from graphs.conversation.commands import Command, Decide, Perform, Propose, Tell
from graphs.vetting import vet
from ledger.people import Person
from ledger.store import people
from ledger.store.database import Conflict


def carry_out(app: App, commands: tuple[Command, ...], sender: Person, clerk: Clerk) -> None:
    locked = people.lock(clerk.conn, {sender.id, *(who for command in commands for who in _concerned(command))})
    if locked[sender.id] != sender:
        raise Conflict("the sender's rights have changed")
    for command in commands:
        match command:
            case Tell(person, phrases):
                clerk.tell(locked[person], *phrases)
            case Propose(proposal):
                clerk.propose(proposal)
            case Decide(proposal, state):
                clerk.decide(proposal, state)
            case Perform() if app.dry_run:
                with clerk.conn.begin_nested() as rehearsal:
                    _perform(app, command, locked, clerk)
                    rehearsal.rollback()
            case Perform():
                _perform(app, command, locked, clerk)


def _concerned(command: Command) -> list[str]:
    match command:
        case Tell(person):
            return [person]
        case Perform(drafts, desk):
            return [desk.sender.id, *(draft.borrower for draft in drafts if draft.borrower)]
    return []


def _perform(app: App, command: Perform, locked: dict[str, Person], clerk: Clerk) -> None:
    desk = replace(command.desk, db=clerk.conn, sender=locked[command.desk.sender.id])
    desk.remember(locked)
    # The graph read without a lock, so rights, limits and duplicates are checked again under it.
    vetting = vet(command.drafts, desk, app.actions)
    if vetting.next_step(command.consent, desk.approver) != "act" or tuple(vetting.drafts) != command.drafts:
        raise Conflict("the book has changed")

    undoing = []
    for draft in sorted(command.drafts, key=lambda draft: not app.actions[draft.type].runs_first):
        if undo := app.actions[draft.type].perform(draft, desk, clerk):
            undoing.append(undo)
        desk.forget()
    if undoing:
        clerk.offer_undo(desk.sender, undoing)
