"""A stolen phone: everything that it could do stops at once, and a new invite brings the person back."""

import json
from collections.abc import Iterator, Sequence
from datetime import datetime

from bot.actions.command import Command, always_a_card
from bot.clerk import Clerk
from bot.duties import staffing
from bot.duties.handovers import shortened
from config.commands import heard_all
from config.replies import Phrase, say
from graphs.desk import Desk
from graphs.findings import Finding, Refused
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.people import SUPERVISORS, Person
from ledger.store import audit, people, requests
from ledger.store.schema.conversation import audit_log

LAST_DEEDS = 12


def may_be_frozen(draft: Draft, desk: Desk) -> Iterator[Finding]:
    person = desk.person(draft.details["person"])
    if person is None or not desk.sender.may_see(person):
        yield Refused(say("freeze.unknown", name=shortened(draft.details["person"])))
    elif person.role == "admin" and desk.sender.role != "admin":
        yield Refused(say("freeze.only_an_admin"))
    elif not person.is_active:
        yield Refused(say("refuse.no_access", who=person))


class Freeze(Command):
    type = "freeze"
    roles = SUPERVISORS
    checks = (may_be_frozen,)
    rules = (always_a_card,)

    def hear(self, note: Note, desk: Desk) -> Sequence[Draft]:
        if not desk.sender.is_staff or "?" in note.text:
            return []
        names = [slots["who"] for slots in heard_all("freeze.freeze", note.text)]
        # "freeze amina now, her phone was stolen": the longest run of first words that names somebody.
        runs = [" ".join(name.split()[:length]).strip(",.:;") for name in names for length in (3, 2, 1)]
        known = next((run for run in runs if desk.person(run)), None)
        name = known or next((name for name in names if len(name.split()) <= 2), None)
        return [Draft(type=self.type, details={"person": name})] if name else []

    def describe(self, draft: Draft, desk: Desk) -> Sequence[Phrase]:
        return [say("freeze.card", who=desk.person(draft.details["person"]))]

    def perform(self, draft: Draft, desk: Desk, clerk: Clerk) -> None:
        person = people.get(clerk.conn, draft.details["person"])
        inherited = len(requests.put_to(clerk.conn, person.id))
        voided = staffing.end_access(clerk, person, "frozen")
        deeds = list(_last_deeds(person, clerk))
        clerk.tell(desk.sender, say("freeze.done", who=person, id=person.id, voided=voided, inherited=inherited))
        clerk.tell(desk.sender, say("freeze.last_deeds" if deeds else "freeze.no_deeds"), *deeds)


def _last_deeds(person: Person, clerk: Clerk) -> Iterator[Phrase]:
    theirs = (audit_log.c.actor == person.id, audit_log.c.event.in_(("message", "posting", "payment")))
    for row in audit.last(clerk.conn, LAST_DEEDS, *theirs):
        moment = datetime.fromisoformat(row["at"]).astimezone(person.country.zone)
        when, detail = {"day": moment.date(), "time": f"{moment:%H:%M}"}, json.loads(row["detail"])
        if row["event"] == "message":
            yield say("freeze.wrote", **when, words=shortened(row["text"] or ""))
        elif row["event"] == "payment":
            yield say("freeze.paid", **when, amount=detail["amount"], target=detail["target"])
        elif "amount" in detail:
            key = "freeze.reversed" if detail["kind"].endswith("reversal") else "freeze.booked"
            yield say(key, **when, amount=detail["amount"], borrower=row["borrower"] or "-", number=detail["source"])


ACTIONS = (Freeze,)
