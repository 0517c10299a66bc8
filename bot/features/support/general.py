"""Help, the list of what is open, the choice of language, and a sum that came with no verb."""

from collections.abc import Iterator, Sequence

from bot.actions.base import Action
from bot.core.unit_of_work import UnitOfWork
from bot.features.support import handovers
from config.commands import heard
from config.replies import Phrase, say
from graphs.catalogue.arguments import Arguments, Language
from graphs.catalogue.request import Request
from graphs.checks import needs
from graphs.context import TurnContext
from graphs.findings import Finding, Missing
from ledger.drafts import UNCLEAR, Draft
from ledger.people import Role
from ledger.proposals import MOST_OPEN, Proposal
from ledger.store import proposals
from ledger.store.identity import people

MOST_SHOWN_AGAIN = 5  # each is a message of its own, so the rest are only listed


class LanguageArguments(Arguments):
    language: Language


class Help(Action):
    type = "help"
    description = "What the bot can do, and how to use it"
    is_harmless = True
    menu = "help"
    safe_if_forged = True

    def drafts_for(self, request: Request) -> Sequence[Draft]:
        """What follows "start" may be a spent invite, but not the rest of a sentence."""
        rest = (heard("exact.help", request.text) or {}).get("text", "")
        return [] if " " in rest else super().drafts_for(request)

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        uow.tell(ctx.sender, *help_for(ctx.sender.role), renews_menu=True)


def help_for(role: Role) -> list[Phrase]:
    if role == "borrower":
        return [say("help.borrower")]
    return [say("help.officer")] if role == "officer" else [say("help.officer"), say("help.supervisor")]


class Pending(Action):
    type = "pending"
    description = "What waits for the sender: cards, approvals, claims and their own requests"
    is_harmless = True
    menu = "pending"
    safe_if_forged = True

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        sender = ctx.sender
        # A typed answer goes to the newest item, so that is always shown, and last.
        older, newest = ctx.open_items[:-1], ctx.open_items[-1:]
        others = [*older, *proposals.waiting_for(ctx.db, sender, ctx.now, limit=MOST_OPEN)]
        handovers.hide_from_the_accused(ctx.db, ctx.trail, others)
        room = MOST_SHOWN_AGAIN - len(newest)
        asked_for = [item for item in ctx.open_proposals if item.kind == "approval"]
        if not (newest or others or asked_for):
            uow.tell(sender, say("card.nothing_open"))
        for item in asked_for[-MOST_SHOWN_AGAIN:]:
            withdraw = say("card.cancel"), item.buttons()[-1][1]
            uow.tell(sender, say("card.with_a_supervisor"), _listed(item), buttons=[withdraw], apart=True)
        if rest := [*asked_for[:-MOST_SHOWN_AGAIN], *others[room:]]:
            uow.tell(sender, say("card.more_pending", count=len(rest)), *map(_listed, rest), apart=True)
        for item in (*others[:room], *newest):
            uow.tell(sender, *item.text, *_age(item, ctx), buttons=item.buttons(), apart=True)


def _age(item: Proposal, ctx: TurnContext) -> list[Phrase]:
    days = (ctx.now - item.shown_at).days
    return [say("handover.age", days=days)] if days and item.topic in handovers.TOPICS else []


def _listed(item: Proposal) -> Phrase:
    return say("card.listed", line=item.matter[0])


class SetLanguage(Action):
    type = "set_language"
    description = "Change the language of the replies"
    arguments = LanguageArguments
    is_harmless = True
    menu = "language"
    safe_if_forged = True

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        people.change(uow.conn, ctx.sender, language=LanguageArguments.of(draft).language)
        uow.tell(people.get(uow.conn, ctx.sender.id), say("common.language_set"), renews_menu=True)


def intent_is_unknown(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if not draft.doubt_about("intent"):
        yield Missing("intent", say("ask.intent"))


class Unclear(Action):
    """Never performed: it is asked about until it becomes another action."""

    type = UNCLEAR
    safe_if_forged = True
    checks = (intent_is_unknown, needs())

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        raise AssertionError("a draft with no intent passed the checks")


ACTIONS = (Help, Pending, SetLanguage, Unclear)
