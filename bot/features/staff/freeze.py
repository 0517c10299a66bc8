"""A stolen phone: everything that it could do stops at once, and a new invite brings the person back."""

import json
import shlex
from collections.abc import Iterator, Sequence
from datetime import datetime

from bot.actions.command import CommandAction, always_a_card
from bot.core.unit_of_work import UnitOfWork
from bot.features.staff import staffing
from bot.features.support.handovers import shortened
from config.commands import heard, heard_all
from config.replies import Phrase, say
from graphs.context import TurnContext
from graphs.findings import Finding, Refused
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.money import Money
from ledger.people import SUPERVISORS, Person
from ledger.store.auditing import audit
from ledger.store.identity import people
from ledger.store.messaging import requests
from ledger.store.schema.conversation import audit_log

LAST_DEEDS = 12


def may_be_frozen(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    person = ctx.person(draft.details["person"])
    if person is None or not ctx.sender.may_see(person):
        yield Refused(say("freeze.unknown", name=shortened(draft.details["person"])))
    elif person.role == "admin" and ctx.sender.role != "admin":
        yield Refused(say("freeze.only_an_admin"))
    elif not person.is_active:
        yield Refused(say("refuse.no_access", who=person))


def _people_in(phrases: list[str], ctx: TurnContext) -> list[Person]:
    """Whom each opens with, as in "amina's account" or "amina now, her phone was stolen". The longest name is first."""
    runs = [" ".join(phrase.split()[:length]).strip(",.:;") for phrase in phrases for length in (3, 2, 1)]
    return [person for run in runs if (person := ctx.person(run) or ctx.person(run.removesuffix("'s")))]


class Freeze(CommandAction):
    type = "freeze"
    roles = SUPERVISORS
    checks = (may_be_frozen,)
    rules = (always_a_card,)

    def hear(self, note: Note, ctx: TurnContext) -> Sequence[Draft]:
        if not ctx.sender.is_staff or "?" in note.text:
            return []
        if heard("freeze.my_phone", note.text) is not None and not ctx.sender.supervises:
            return [Draft(type="request_human", quote=note.text)]
        ordered = [slots["who"] for slots in heard_all("freeze.freeze", note.text)]
        # These words are also said of borrowers and meetings, so they count only of staff.
        hinted = _people_in([slots["who"] for slots in heard_all("freeze.of_staff", note.text)], ctx)
        named = _people_in(ordered, ctx) or [one for one in hinted if one.is_staff and ctx.sender.supervises]
        borrowers = [span.value[0] for span in note.of("borrower") if span.text in ordered and len(span.value) == 1]
        names = [*(one.id for one in named), *borrowers, *(name for name in ordered if len(name.split()) <= 2)]
        return [Draft(type=self.type, details={"person": name}) for name in names[:1]]

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        return [say("freeze.card", who=ctx.person(draft.details["person"]))]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        person = people.get(uow.conn, draft.details["person"])
        inherited = len(requests.put_to(uow.conn, person.id))
        voided, stopped = staffing.end_access(uow, person, "frozen")
        deeds = list(_last_deeds(person, uow))
        counts = {"voided": voided, "stopped": stopped, "inherited": inherited}
        uow.tell(ctx.sender, say("freeze.done", who=person))
        uow.tell(ctx.sender, *(say(f"freeze.{what}", count=count) for what, count in counts.items() if count))
        uow.tell(ctx.sender, say("freeze.to_restore", who=person, id=shlex.quote(person.id)))
        uow.tell(ctx.sender, say("freeze.last_deeds" if deeds else "freeze.no_deeds"), *deeds)


def _last_deeds(person: Person, uow: UnitOfWork) -> Iterator[Phrase]:
    theirs = (audit_log.c.actor == person.id, audit_log.c.event.in_(("message", "posting", "payment")))
    currency = person.country.currency
    for row in audit.last(uow.conn, LAST_DEEDS, *theirs):
        moment = datetime.fromisoformat(row["at"]).astimezone(person.country.zone)
        when, detail = {"day": moment.date(), "time": f"{moment:%H:%M}"}, json.loads(row["detail"])
        if row["event"] == "message":
            yield say("freeze.wrote", **when, words=shortened(row["text"] or ""))
        elif row["event"] == "payment":
            yield say("freeze.paid", **when, amount=Money.of(detail["amount"], currency), target=detail["target"])
        elif "amount" in detail:
            key = "freeze.reversed" if detail["kind"].endswith("reversal") else "freeze.booked"
            whose = people.find(uow.conn, row["borrower"] or detail.get("officer", "")) or "-"
            yield say(key, **when, amount=Money.of(detail["amount"], detail.get("currency", currency)), borrower=whose)


class Unfreeze(CommandAction):
    """It only says how: a word in chat cannot tell that the phone is back in the right hands."""

    type = "explain_restoring"
    roles = SUPERVISORS

    def hear(self, note: Note, ctx: TurnContext) -> Sequence[Draft]:
        named = _people_in([slots["who"] for slots in heard_all("freeze.unfreeze", note.text)], ctx)
        frozen = [
            one for one in named if one.standing == "frozen" and ctx.sender.supervises and ctx.sender.may_see(one)
        ]
        return [Draft(type=self.type, details={"person": person.id}) for person in frozen[:1]]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        person = people.get(ctx.db, draft.details["person"])
        uow.tell(ctx.sender, say("freeze.to_restore", who=person, id=shlex.quote(person.id)))


ACTIONS = (Freeze, Unfreeze)
