"""A hand-over: staff see the conversation, and what the person writes next reaches them until it is closed."""

import json
from dataclasses import replace

from config.replies import Phrase, say
from graphs.context import TurnContext
from graphs.conversation.effects import Conclusion, Decide, Tell
from ledger.people import Person
from ledger.proposals import Proposal
from ledger.store.auditing import audit
from ledger.store.database import Reader
from ledger.store.identity import people
from ledger.store.messaging import requests
from ledger.store.schema.conversation import audit_log

HANDOVER, DISPUTE = TOPICS = ("handover", "dispute")
LONGEST_LINE = 200  # characters of each message that is shown


def open_of(db: Reader, person: Person) -> list[Proposal]:
    return requests.of_owner(db, person.id, TOPICS)


def attendants(db: Reader, handover: Proposal) -> list[Person]:
    return people.supervisors(db, handover.branch, but=[handover.owner, handover.barred])


def conversation(db: Reader, person: Person, most: int) -> list[Phrase]:
    """Their last messages and the bot's answers, oldest first."""
    spoken = (audit_log.c.actor == person.id, audit_log.c.event.in_(("message", "reply")), audit_log.c.text != "")
    lines = []
    for row in audit.last(db, 3 * most, *spoken):  # a turn also writes to other people
        if row["event"] == "message":
            lines.append(say("handover.they_said", name=person.name, words=shortened(row["text"])))
        elif json.loads(row["detail"])["to"] == person.id:
            lines.append(say("handover.bot_said", words=shortened(row["text"])))
    return lines[-most:]


def relayed(ctx: TurnContext, conclusion: Conclusion) -> Conclusion:
    """The turn's ending, with the sender's words passed on if staff are attending to them."""
    sender, words = ctx.sender, ctx.message.text
    was_not_for_the_bot = conclusion.outcome in ("none", "ask") and not conclusion.drafts
    was_not_for_the_bot &= not any(isinstance(one, Decide) for one in conclusion.effects)
    # An officer goes on working meanwhile, and their notes are no part of the conversation.
    if not words or conclusion.outcome == "handover" or (sender.is_staff and not was_not_for_the_bot):
        return conclusion
    readers = dict.fromkeys(one.id for handover in open_of(ctx.db, sender) for one in attendants(ctx.db, handover))
    if not readers:
        return conclusion
    passed_on = tuple(Tell(reader, tuple(more_from(sender, words))) for reader in readers)
    if was_not_for_the_bot:
        return Conclusion("handover", (Tell(sender.id, (say("handover.relayed"),)), *passed_on))
    return replace(conclusion, effects=(*conclusion.effects, *passed_on))


def more_from(person: Person, words: str) -> list[Phrase]:
    return [say("handover.more", who=person, words=" ".join(words.split())), how_to_answer(person)]


def how_to_answer(person: Person) -> Phrase:
    return say("handover.how_to_answer", id=person.id)


def shortened(text: str) -> str:
    """On one line, so that nobody's words can pose as the bot's."""
    words = " ".join(text.split())
    return words if len(words) <= LONGEST_LINE else f"{words[:LONGEST_LINE]}..."
