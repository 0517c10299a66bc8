"""The checks that refuse a message before it is read: the rate limit, access, length and edits."""

from bot.app import App
from bot.messages import LONGEST_MESSAGE, Incoming, is_longer_than
from config.replies import Phrase, say, verbatim
from ledger.people import Person
from ledger.store.messaging import inbox
from ledger.store.messaging.queues import Job

TAPS_A_MESSAGE = 3  # a message can cost a few taps
FLOOD_WARNING_EVERY = 25  # answering all of a flood would make a second one


def flood_excess(app: App, job: Job, incoming: Incoming) -> int:
    """By how many this message is over its sender's limit for the minute."""
    if app.dry_run:
        return 0
    is_tap = incoming.button is not None
    most = app.settings.worker.messages_a_minute * (TAPS_A_MESSAGE if is_tap else 1)
    return max(0, inbox.count_in_minute(app.db, job.lane, job.id, incoming.sent_at, is_tap) - most)


def objection(app: App, job: Job, incoming: Incoming, sender: Person) -> list[Phrase] | None:
    """What to say in place of reading the message, or `None` to let it in."""
    if excess := flood_excess(app, job, incoming):
        return [say("refuse.flood")] if incoming.person or excess % FLOOD_WARNING_EVERY == 1 else []
    if not sender.is_active:
        return [say("refuse.no_access", who=sender)]
    if is_longer_than(incoming.text, LONGEST_MESSAGE):
        return [say("refuse.too_long", most=f"{LONGEST_MESSAGE:,}")]
    if incoming.edit_of:
        return _about_an_edit(app, incoming, sender)
    return None


def _about_an_edit(app: App, edit: Incoming, sender: Person) -> list[Phrase]:
    original = inbox.find(app.db, edit.channel, edit.edit_of or "")
    if original and edit.text and original.payload.get("text") == edit.text:
        return []  # Telegram also reports changes that nobody can see
    replies = original.result.get("replies", []) if original and original.result else []
    own = [verbatim(reply["text"]) for reply in replies if reply["to"] == sender.id]
    return [say("refuse.edited"), *([say("refuse.what_stands"), *own] if own else [])]
