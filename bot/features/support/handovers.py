"""A hand-over is a call for a person, a complaint or a dispute. It is an open request until staff close it."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime

from bot.core.unit_of_work import UnitOfWork
from config.errors import UserError
from config.replies import Phrase, say
from graphs.audit_trail import AuditTrail
from graphs.context import TurnContext
from graphs.conversation.effects import Conclusion, Decide, Tell
from ledger.people import Person
from ledger.proposals import COMPLAINT, DISPUTE, HANDOVER, MOST_OPEN, Proposal
from ledger.store import proposals
from ledger.store.auditing import conversations
from ledger.store.database import Reader
from ledger.store.identity import people
from ledger.store.messaging import requests

TOPICS = (COMPLAINT, DISPUTE, HANDOVER)  # the gravest first
LONGEST_LINE = 200  # characters that are shown of each of the bot's messages


def open_of(db: Reader, person: Person) -> list[Proposal]:
    """The gravest first."""
    return sorted(requests.of_owner(db, person.id, TOPICS), key=lambda one: TOPICS.index(one.topic))


def open_for(db: Reader, staff: Person, now: datetime) -> list[Proposal]:
    """Those that this person may attend to, oldest first."""
    return [one for one in proposals.waiting_for(db, staff, now, limit=MOST_OPEN * 10) if one.topic in TOPICS]


def attendants(db: Reader, handover: Proposal) -> list[Person]:
    """Who is sent what its owner writes."""
    admins = [one for one in people.admins(db) if handover.may_be_decided_by(one)] if handover.is_escalated else []
    return list(dict.fromkeys((*people.supervisors(db, handover.branch, but=handover.kept_from), *admins)))


def answer(uow: UnitOfWork, handover: Proposal, staff: Person, words: str, key: str | None = None) -> None:
    """The hand-over stays open. A caller that may be sent the same words again finds them by their `key`."""
    person = _owner_for(uow, handover, staff)
    uow.trail.record(conversations.ANSWER, borrower=person.id, text=words, key=key)
    uow.tell(person, say("handover.answer", who=staff, words=words))


def close(uow: UnitOfWork, handover: Proposal, staff: Person) -> None:
    """This one alone, of all that its owner has open."""
    person = _owner_for(uow, handover, staff)
    uow.decide(handover, "accepted")
    tell_closed(uow, person, staff, handover.subject if handover.topic == COMPLAINT else "")


def tell_closed(uow: UnitOfWork, person: Person, staff: Person, complaint: str) -> None:
    uow.tell(person, say("handover.complaint_closed" if complaint else "handover.closed", who=staff, number=complaint))


def _owner_for(uow: UnitOfWork, handover: Proposal, staff: Person) -> Person:
    if handover.topic not in TOPICS or handover.state != "open" or not handover.may_be_decided_by(staff):
        raise UserError(say("handover.none_open").render(staff.language))
    hide_from_the_accused(uow.conn, uow.trail, [handover])
    return people.get(uow.conn, handover.owner)


def keep_from(uow: UnitOfWork, person: Person, accused: Collection[str]) -> list[Proposal]:
    """Bar these staff from all that the person has open, since it is one conversation. Gives those hand-overs."""
    for handover in open_of(uow.conn, person):
        if newly := [one for one in accused if one not in handover.kept_from]:
            before = attendants(uow.conn, handover)
            amended = proposals.amend(uow.conn, handover, also_barred=(*handover.also_barred, *newly))
            uow.trail.record("barred", proposal=handover.token[:6], staff=newly)
            show_again(uow, amended, [one for one in attendants(uow.conn, amended) if one not in before])
    return open_of(uow.conn, person)


def show_again(uow: UnitOfWork, handover: Proposal, readers: Sequence[Person], *why: Phrase) -> None:
    """To staff who come to it late, with all that has been written since it was opened."""
    since = as_phrases(conversations.of(uow.conn, handover, lines_before=0)[1:], people.get(uow.conn, handover.owner))
    for reader in readers:
        uow.tell(reader, *why, *handover.text, *since, buttons=handover.buttons())


def hide_from_the_accused(db: Reader, trail: AuditTrail, items: Sequence[Proposal]) -> None:
    """A supervisor reads their branch's audit log, so a turn that holds words about one is for admins alone."""
    barred = {who for item in items if item.topic in TOPICS for who in item.kept_from[1:]}
    trail.is_for_admins |= any(people.get(db, who).supervises for who in barred)


def relayed(ctx: TurnContext, conclusion: Conclusion) -> Conclusion:
    """The turn's ending, with the sender's words passed on if staff are attending to them."""
    sender, words = ctx.sender, ctx.message.text
    was_not_for_the_bot = conclusion.outcome in ("none", "ask") and not conclusion.drafts
    was_not_for_the_bot &= not any(isinstance(one, Decide) for one in conclusion.effects)
    is_passed_on = conclusion.outcome == "handover" or any(one.type == "dispute_receipt" for one in conclusion.drafts)
    # An officer goes on working meanwhile, and their notes are no part of the conversation.
    if not words or is_passed_on or (sender.is_staff and not was_not_for_the_bot):
        return conclusion
    theirs = open_of(ctx.db, sender)
    hide_from_the_accused(ctx.db, ctx.trail, theirs)
    readers = dict.fromkeys(one.id for handover in theirs for one in attendants(ctx.db, handover))
    if not readers:
        return conclusion
    passed_on = tuple(Tell(reader, tuple(more_from(sender, words))) for reader in readers)
    if was_not_for_the_bot:
        return Conclusion("handover", (Tell(sender.id, (say("handover.relayed"),)), *passed_on))
    return replace(conclusion, effects=(*conclusion.effects, *passed_on))


def more_from(person: Person, words: str) -> list[Phrase]:
    return [say("handover.more", who=person, words=on_one_line(words)), how_to_answer(person)]


def how_to_answer(person: Person) -> Phrase:
    return say("handover.how_to_answer", id=person.id)


def as_phrases(lines: Sequence[conversations.Line], person: Person) -> list[Phrase]:
    """People's words are whole, and only the bot's are cut."""
    return [
        say("handover.they_said", name=person.name if line.by == person.id else line.by, words=on_one_line(line.words))
        if line.by
        else say("handover.bot_said", words=shortened(line.words))
        for line in lines
    ]


def on_one_line(text: str) -> str:
    """So that nobody's words can pose as the bot's."""
    return " ".join(text.split())


def shortened(text: str) -> str:
    words = on_one_line(text)
    return words if len(words) <= LONGEST_LINE else f"{words[:LONGEST_LINE]}..."
