"""Adding a member who has no loan, and putting a member in a group or taking them out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import regex

from bot.actions.command import CommandAction, always_a_card
from bot.core.unit_of_work import UnitOfWork
from bot.features.loans import cautions
from bot.features.loans.new_loans import enter, newcomer
from bot.features.loans.terms_parser import LONGEST_NAME, terms_in
from bot.features.savings import service as savings
from config.commands.words import blanked, wordings
from config.replies import Phrase, say
from graphs import checks
from graphs.catalogue.arguments import Arguments, Borrower, Group, Phone, borrower_fields
from graphs.catalogue.groups import among, group_in, member_ids
from graphs.catalogue.request import Request
from graphs.context import TurnContext
from graphs.findings import Finding, Missing, Refused
from graphs.reading.note import Note
from graphs.reading.router.training import shipped_examples
from ledger.drafts import Draft
from ledger.people import STAFF, Person
from ledger.proposals import Question
from ledger.store.identity import people

ADD = "add_member"
_WORD = regex.compile(r"[\p{L}\p{M}]+(?:['’.-][\p{L}\p{M}]+)*")
_NATIONAL_ID = regex.compile(
    rf"{wordings('savings.national_id')}[\s.:#]*(?P<number>\d{{7,12}})(?!\d)", regex.IGNORECASE
)


class MemberArguments(Arguments):
    target: Phone = None
    group: Group = ""
    name: str = ""  # of a new member; one who is in the book is the draft's borrower
    national_id: str | None = None  # of a new member


class UndoMemberArguments(Arguments):
    group: str | None = None  # the one that they were in, if they were in the book


@cache
def _request_words() -> frozenset[str]:
    """A new name is free text, so it is found as the words that no example of this request uses."""
    texts = (example.text for example in shipped_examples(ADD))
    return frozenset(word for text in texts for word in _WORD.findall(text) if not word.istitle())


def _name_in(text: str) -> str:
    """The longest run of such words. One with capitals comes first."""
    has_names_marked = not (text.istitle() or text.isupper())

    def mark(word: regex.Match[str]) -> str:
        is_a_name = has_names_marked and word[0].istitle() and word.start() > 0
        return "," if not is_a_name and not {word[0], word[0].casefold()}.isdisjoint(_request_words()) else word[0]

    marked = _WORD.sub(mark, text)
    runs = regex.findall(rf"{_WORD.pattern}(?: {_WORD.pattern})*", marked)
    name: str = max(runs, key=lambda run: (sum(word[0].isupper() for word in run.split()), len(run)), default="")
    return "" if len(name) > LONGEST_NAME else name.title() if name.islower() else name


def _member(draft: Draft, ctx: TurnContext) -> Person:
    """As they will be."""
    asked = MemberArguments.of(draft)
    new = replace(newcomer(asked.name, draft.target, asked.group, ctx), national_id=asked.national_id)
    return replace(ctx.borrower(draft), group_name=new.group_name) if draft.borrower else new


def is_named(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if not (draft.borrower or draft.doubt_about("borrower") or MemberArguments.of(draft).name):
        yield Missing("name", say("savings.whose_name"))


def is_new(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    member = _member(draft, ctx)
    if draft.borrower:
        if member.group_name in (None, ctx.borrower(draft).group_name):
            yield Refused(say("savings.member_already", borrower=member))
        return
    for known in people.borrowers_with_phone(ctx.db, member.phone) if member.phone else ():
        if known.name.casefold() == member.name.casefold() and ctx.sender.may_see(known):
            yield Refused(say("savings.member_already", borrower=known))
    for known in people.borrowers_with_national_id(ctx.db, member.national_id) if member.national_id else ():
        # A paybill payment under a shared number would belong to nobody.
        is_seen = ctx.sender.may_see(known)
        yield Refused(say("savings.member_already", borrower=known) if is_seen else say("refuse.other_branch"))
    yield from cautions.about_the_phone(member, ctx)
    yield from cautions.about_a_newcomer(member, ctx)


class AddMember(CommandAction):
    type = ADD
    description = "Add a member who only saves, or put a member in a group"
    arguments = MemberArguments
    belongs_to_core = True
    roles = STAFF
    checks = (checks.borrower_is_theirs, checks.needs(), is_named)
    rules = (is_new, always_a_card)

    def drafts_for(self, request: Request) -> Sequence[Draft]:
        """Somebody in the book is named by id, or by nothing but their name. With a phone, they are new."""
        card = _NATIONAL_ID.search(request.text)
        if card and card["number"] not in request.note.scene.roster:
            drafts = self.drafts_for(request.within(blanked(request.text, [card.span()])))
            return [one if one.borrower else one.with_details(national_id=card["number"]) for one in drafts]
        (draft,) = super().drafts_for(request)
        text = blanked(request.text, [(one.start, one.end) for one in (*request.of("group"), *request.of("phone"))])
        if not request.of("group") and (group := terms_in(text)[0].get("group")):
            draft, text = draft.with_details(group=group), text.replace(group, ",")
        name, named = _name_in(text), request.of("borrower")
        is_known = any(one.text in request.note.scene.roster for one in named) or (
            not draft.target and any(_is_called(name, id, request.ctx) for one in named for id in one.value)
        )
        return [draft.settled(**borrower_fields(named)) if is_known else draft.with_details(name=name)]

    def answer(self, note: Note, drafts: tuple[Draft, ...], question: Question) -> tuple[Draft, ...] | None:
        if question.field != "name":
            return super().answer(note, drafts, question)
        name, phones = _name_in(note.text), [span.value for span in note.of("phone") if span.value]
        if note.sums or not name:
            return None
        return (drafts[0].with_details(name=name).settled(target=next(iter(phones), drafts[0].target)),)

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        member = _member(draft, ctx)
        if draft.borrower:
            return [say("savings.join_card", borrower=member, group=member.group_name)]
        card = [say("savings.member_card", name=member.name, phone=member.phone or "-"), *_group_line(member)]
        return [*card, say("savings.national_id", number=member.national_id)] if member.national_id else card

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> Draft:
        member = _member(draft, ctx)
        if draft.borrower:
            before = ctx.borrower(draft)
            _regroup(uow, before, member.group_name, ctx.sender)
            return Draft(type=UndoMember.type, borrower=member.id, details={"group": before.group_name or ""})
        member = enter(uow, member)
        uow.tell(ctx.sender, say("savings.member_added", borrower=member), *_group_line(member))
        uow.tell(member, say("savings.welcome", name=member.name, id=member.id), *_group_line(member))
        return Draft(type=UndoMember.type, borrower=member.id)


def _is_called(name: str, who: str, ctx: TurnContext) -> bool:
    person = ctx.person(who)
    return person is not None and set(name.casefold().split()) <= set(person.name.casefold().split())


def _group_line(member: Person) -> list[Phrase]:
    return [say("status.group", group=member.group_name)] if member.group_name else []


def _regroup(uow: UnitOfWork, member: Person, group: str | None, by: Person) -> None:
    people.change(uow.conn, member, group_name=group)
    uow.trail.record("group_changed", borrower=member.id, group=group, before=member.group_name)
    for reader in (by, member):
        uow.tell(reader, say("savings.joined" if group else "savings.in_no_group", borrower=member, group=group))


class LeavingArguments(Arguments):
    borrower: Borrower
    group: Group = ""


def is_in_the_group(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    member = ctx.borrower(draft)
    if not member.group_name or LeavingArguments.of(draft).group not in ("", member.group_name):
        yield Refused(say("savings.not_a_member", borrower=member))


class LeaveGroup(CommandAction):
    type = "leave_group"
    description = "Take a member out of their group"
    arguments = LeavingArguments
    belongs_to_core = True
    before_answers = False  # "remove Mary from Tumaini" may be about the meeting's open card
    roles = STAFF
    checks = (checks.borrower_is_theirs, checks.needs("borrower"))
    rules = (is_in_the_group, always_a_card)

    def drafts_for(self, request: Request) -> Sequence[Draft]:
        members = member_ids(group_in(request.text, request.ctx), request.ctx)
        return [among(members, draft, request.note) for draft in super().drafts_for(request)]

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        member = ctx.borrower(draft)
        return [say("savings.leave_card", borrower=member, group=member.group_name)]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> Draft:
        member = ctx.borrower(draft)
        _regroup(uow, member, None, ctx.sender)
        return Draft(type=UndoMember.type, borrower=member.id, details={"group": str(member.group_name)})


def has_no_entries(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    member = ctx.borrower(draft)
    if UndoMemberArguments.of(draft).group is None and (ctx.loans_of(member.id) or savings.saved(ctx.db, member)):
        yield Refused(say("savings.member_has_entries", borrower=member))


class UndoMember(CommandAction):
    """A member who was added by mistake keeps their row, so that their id is never given again."""

    type = "undo_add_member"
    arguments = UndoMemberArguments
    roles = STAFF
    checks = (checks.borrower_is_theirs, checks.needs("borrower"))
    rules = (has_no_entries, always_a_card)

    def describe(self, draft: Draft, ctx: TurnContext) -> Sequence[Phrase]:
        key = "remove_card" if UndoMemberArguments.of(draft).group is None else "unjoin_card"
        return [say(f"savings.{key}", borrower=ctx.borrower(draft))]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        member, group = ctx.borrower(draft), UndoMemberArguments.of(draft).group
        if group is not None:
            _regroup(uow, member, group or None, ctx.sender)
            return
        people.change(uow.conn, member, standing="removed", group_name=None, phone=None, officer=None, national_id=None)
        uow.trail.record("borrower_removed", borrower=member.id)
        uow.tell(ctx.sender, say("savings.member_removed", borrower=member))


ACTIONS = (AddMember, LeaveGroup, UndoMember)
