"""Freezing a person, as when their phone is stolen. Their access ends at once, and a new invite restores it."""

import json
import shlex
from collections.abc import Iterator, Sequence
from datetime import datetime

from bot.actions.command import CommandAction, always_a_card
from bot.core.unit_of_work import UnitOfWork
from bot.features.staff import staffing
from bot.features.support.handovers import shortened
from config.commands import heard
from config.commands.words import mentions
from config.replies import Phrase, say
from graphs.catalogue.arguments import Arguments, Somebody
from graphs.catalogue.request import Request
from graphs.context import TurnContext
from graphs.findings import Finding, Refused
from ledger.drafts import Draft
from ledger.money import Money
from ledger.people import SUPERVISORS, Person
from ledger.store.auditing import audit
from ledger.store.identity import people
from ledger.store.messaging import requests
from ledger.store.schema.conversation import audit_log

LAST_ACTIONS = 12

LONGEST_NAME = 3  # words


class FreezeArguments(Arguments):
    person: Somebody


def may_be_frozen(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    person = ctx.person(FreezeArguments.of(draft).person)
    if person is None or not ctx.sender.may_see(person):
        yield Refused(say("freeze.unknown", name=shortened(FreezeArguments.of(draft).person)))
    elif person.role == "admin" and ctx.sender.role != "admin":
        yield Refused(say("freeze.only_an_admin"))
    elif not person.is_active:
        yield Refused(say("refuse.no_access", who=person))


class Freeze(CommandAction):
    type = "freeze"
    description = "End somebody's access at once, as when a phone is stolen"
    arguments = FreezeArguments
    roles = SUPERVISORS
    checks = (may_be_frozen,)
    rules = (always_a_card,)

    def drafts_for(self, request: Request) -> Sequence[Draft]:
        """An officer's own lost phone is for a supervisor to hear of. A borrower's alone freezes nobody."""
        if not (request.of("person") or request.ctx.sender.supervises):
            return [Draft(type="request_human", quote=request.text)]
        if not (request.of("person") or request.of("borrower")) and (slots := heard("exact.freeze", request.text)):
            is_a_name = len(slots["text"].split()) <= LONGEST_NAME
            return [Draft(type=self.type, details={"person": slots["text"]})] if is_a_name else []
        is_ordered = request.of("officer") or not request.of("person") or mentions("freeze.order", request.text)
        return super().drafts_for(request) if is_ordered else []

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        return [say("freeze.card", who=ctx.person(FreezeArguments.of(draft).person))]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        person = people.get(uow.conn, FreezeArguments.of(draft).person)
        inherited = len(requests.put_to(uow.conn, person.id))
        voided, stopped = staffing.end_access(uow, person, "frozen")
        last_actions = list(_last_actions(person, uow))
        counts = {"voided": voided, "stopped": stopped, "inherited": inherited}
        uow.tell(ctx.sender, say("freeze.done", who=person))
        uow.tell(ctx.sender, *(say(f"freeze.{what}", count=count) for what, count in counts.items() if count))
        uow.tell(ctx.sender, say("freeze.to_restore", who=person, id=shlex.quote(person.id)))
        uow.tell(ctx.sender, say("freeze.last_deeds" if last_actions else "freeze.no_deeds"), *last_actions)


def _last_actions(person: Person, uow: UnitOfWork) -> Iterator[Phrase]:
    theirs = (audit_log.c.actor == person.id, audit_log.c.event.in_(("message", "posting", "payment")))
    currency = person.country.currency
    for row in audit.last(uow.conn, LAST_ACTIONS, *theirs):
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
    """It only says how: a chat message cannot prove that the owner has the phone again."""

    type = "explain_restoring"
    description = "How to give a frozen person their access back"
    arguments = FreezeArguments
    is_harmless = True
    roles = SUPERVISORS

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        person = people.get(ctx.db, FreezeArguments.of(draft).person)
        uow.tell(ctx.sender, say("freeze.to_restore", who=person, id=shlex.quote(person.id)))


ACTIONS = (Freeze, Unfreeze)
