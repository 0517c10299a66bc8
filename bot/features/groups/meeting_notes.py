"""Finding the meetings in a message: which groups are named, and which words are about which."""

from itertools import pairwise

import regex

from bot.features.groups.collection_sheets import read_sheet
from bot.features.groups.meeting_parser import JOINT, KNOWN, as_savings, read_meeting
from bot.features.groups.meeting_verbs import ALL_PAID, only_some_did_not_pay, without_verbs
from bot.features.savings.parser import DEPOSIT, PAUSE, REPAYMENT, entries, extras_in
from config.commands.words import blanked, mentions, words, words_beside
from graphs import reading
from graphs.catalogue.groups import Named, among, group_like, groups_in, member_ids
from graphs.context import TurnContext
from graphs.reading.note import Note
from ledger.drafts import Draft

MEETING = "group_meeting"
_OF_A_MEETING = tuple(
    f"group.{key}" for key in ("all_paid", "as_before", "except", "in_full", "everyone", "the_rest", "unpaid")
)
_OF_SAVING = ("savings.put_in", *(f"group.{key}" for key in ("everyone", "each", "only", "and", "meeting", "kind")))

Together = list[Named]  # groups that the same words are about, as in "Lakshmi and Durga"


def meetings_in(note: Note, ctx: TurnContext, *, is_routed: bool = False) -> list[Draft]:
    """Each meeting, followed by its exceptions. Words about a group that are no meeting are read or quoted."""
    people, is_worded = note.of("borrower"), any(mentions(key, note.text) for key in _OF_A_MEETING)
    may_be_a_sheet = "\n" in note.text
    if people and all(len(span.value) == 1 for span in people) and not (is_worded or is_routed or may_be_a_sheet):
        return []  # a plain note, for which the branch's groups need not be read
    named = _groups_named(note, ctx)
    if len(named) < 2:
        groups = named[0] if named else []
        meeting = _meeting(note, groups, ctx, is_routed)
        return meeting or _members_by_name(note, groups, ctx) or _after_the_group(note, groups, ctx)
    cuts = [_last_pause(note.text, last[-1].end, this[0].start) for last, this in pairwise(named)]
    meetings, others, unread = list[Draft](), list[Draft](), list[str]()
    for groups, (start, end) in zip(named, pairwise([0, *cuts, len(note.text)]), strict=True):
        part = reading.preparse(blanked(note.text[:end], [(0, start)]), note.scene)
        if read := _meeting(part, groups, ctx, is_routed=False):
            meetings += read
        elif part.sums and part.of("borrower") and (listed := entries(part)):
            others += [among(_members(groups, ctx), draft, part) for draft in listed]
        else:
            unread.append(part.text.strip(" ,.;\n"))
    if not meetings and is_routed:
        return _meeting(note, named[0], ctx, is_routed)
    if meetings and unread:
        meetings[0] = meetings[0].flagged("not_understood", " ... ".join(unread))
    return [*meetings, *others] if meetings else []


def _groups_named(note: Note, ctx: TurnContext) -> list[Together]:
    """A name that a group and a borrower share is the group's only right before "all paid", or if no other is."""
    text, named = note.text, list[Together]()
    for one in groups_in(text, ctx):
        if named and not words_beside(text[named[-1][-1].end : one.start], (), "group.and", "group.kind"):
            named[-1].append(one)
        else:
            named.append([one])

    def is_a_group(groups: Together) -> bool:
        is_a_name = any(span.start < groups[-1].end and groups[-1].start < span.end for span in note.of("borrower"))
        verb = ALL_PAID.search(text, groups[-1].end)
        return not is_a_name or bool(verb and not words_beside(text[groups[-1].end : verb.start()], (), "group.kind"))

    like = group_like(note, ctx) if not named and ALL_PAID.search(text) else None
    return list(filter(is_a_group, named)) or named[:1] or ([[like]] if like else [])


def _last_pause(text: str, start: int, end: int) -> int:
    return max((found.start() for found in JOINT.finditer(text, start, end)), default=end)


def _members(groups: Together, ctx: TurnContext) -> list[str]:
    return [member for named in groups for member in member_ids(named, ctx)]


def _meeting(note: Note, groups: Together, ctx: TurnContext, is_routed: bool) -> list[Draft]:
    as_before = words("group.as_before").search(note.text)
    gone = [(one.start, one.end) for one in groups] + ([as_before.span()] if as_before else [])
    rest = reading.preparse(blanked(note.text, gone), note.scene)
    meeting, members = Draft(type=MEETING), _members(groups, ctx)
    if groups:
        names = "\n".join(dict.fromkeys(one.group for one in groups))
        meeting = meeting.with_details(branch=groups[0].branch, group=names)
    all_paid = ALL_PAID.search(rest.text)
    if not (all_paid or as_before):
        if "\n" in rest.text and (sheet := read_sheet(meeting, rest, members)):
            return sheet
        if groups and _only_saved(rest):
            meeting, *exceptions = read_meeting(meeting.with_details(each="0"), rest, (0, 0), members)
            return [meeting, *(map(as_savings, exceptions) if "savings" in meeting.details else exceptions)]
        if groups and only_some_did_not_pay(rest):
            return read_meeting(meeting, rest, (0, 0), members)
    as_one = None if all_paid or as_before else _paid_as_one(rest, groups)
    verb = all_paid or as_one or (as_before if as_before and _is_as_before(rest, as_before) else None)
    if verb and not all_paid and any(span.end <= verb.start() for span in note.of("borrower")) and len(groups) < 2:
        return []  # "Grace paid 500" is hers, though a group has her name
    before = rest.text[: verb.start()] if verb else words("group.except").split(rest.text)[0]
    if not (verb or is_routed) or mentions("group.not_so", JOINT.split(before)[-1 if verb else 0]):
        return []
    if not (groups or is_routed or (verb and _can_lack_its_group(rest, verb, bool(as_before)))):
        return []
    said = {"as_one": as_one, "as_before": as_before, "only_as_before": as_before and not all_paid}
    details = {name: "yes" for name, found in said.items() if found}
    return read_meeting(meeting.with_details(**details), rest, verb.span() if verb else (0, 0), members)


def _only_saved(note: Note) -> bool:
    """As in "everyone saved 100", which says nothing of their loans."""
    end = min((span.start for span in note.of("borrower")), default=len(note.text))
    heading = reading.preparse(without_verbs(words("group.except").split(note.text[:end])[0]), note.scene)
    extras, days = extras_in(heading), heading.of("date")
    is_of_all = mentions("group.everyone", heading.text) or mentions("group.each", heading.text)
    return bool(extras) and is_of_all and not words_beside(heading.text, [*extras, *days], *_OF_SAVING)


def _can_lack_its_group(note: Note, verb: regex.Match[str], is_as_before: bool) -> bool:
    """As in "all paid except Peter" or "same as last week", after which the group is asked for."""
    is_a_meeting = is_as_before or mentions("group.except", note.text[verb.end() :])
    return is_a_meeting and all(span.start > verb.start() for span in note.of("borrower"))


def _is_bare(note: Note, *also_known: str) -> bool:
    """Before any exception, it names no member and has no other words: not "Zawadi of Tumaini paid for the hall"."""
    heading = words("group.except").split(note.text)[0]
    return not words_beside(heading, [span for span in note.spans if span.kind != "borrower"], *KNOWN, *also_known)


def _is_as_before(note: Note, verb: regex.Match[str]) -> bool:
    """What follows its pause are exceptions."""
    pause = PAUSE.search(note.text, verb.end())
    return _is_bare(reading.preparse(note.text[: pause.start()], note.scene) if pause else note, "group.paid_as_one")


def _paid_as_one(note: Note, groups: Together) -> regex.Match[str] | None:
    """The verb of "Tumaini paid 7,150" or "Tumaini paid in full"."""
    verb = words("group.paid_as_one").search(note.text)
    is_the_payer = verb and groups and groups[-1].end <= verb.start() and _is_bare(note, "group.in_full", "group.kind")
    return verb if is_the_payer and (note.sums or mentions("group.in_full", note.text)) else None


def _members_by_name(note: Note, groups: Together, ctx: TurnContext) -> list[Draft]:
    """A list under a group's name is an ordinary list, but its "Mary" is the group's Mary."""
    people = note.of("borrower")
    is_in_doubt = note.sums and any(len(span.value) > 1 for span in people)
    if not (groups and is_in_doubt and groups[0].end <= people[0].start and reading.read_by_grammar(note).sure):
        return []
    read = list(entries(note))
    narrowed = [among(_members(groups, ctx), draft, note) for draft in read]
    return narrowed if narrowed != read else []


def _after_the_group(note: Note, groups: Together, ctx: TurnContext) -> list[Draft]:
    """In "Tumaini Grace gave 500", the reader takes the group's name for a part of a stranger's."""
    strangers = [span for span in note.of("borrower") if not span.value]
    if not (groups and any(span.start <= groups[0].start < span.end for span in strangers)):
        return []
    rest = reading.preparse(blanked(note.text, [(one.start, one.end) for one in groups]), note.scene)
    members = _members(groups, ctx)
    read = [among(members, draft, rest).flagged("routed") for draft in entries(rest)]
    return read if all(draft.type in (REPAYMENT, DEPOSIT) and draft.borrower in members for draft in read) else []
