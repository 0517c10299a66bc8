"""The nodes that end a case without another word from the sender: act, refuse, hand over."""

from dataclasses import replace
from itertools import islice

from langgraph.runtime import Runtime

from config.replies import Phrase, say
from graphs.checks import MOST_CHOICES
from graphs.conversation.amending import AMENDED_WITHIN, fresh_entries, named_in
from graphs.conversation.answering import matter_in_hand
from graphs.conversation.commands import Command, Conclusion, Decide, Perform, Tell, telling
from graphs.conversation.proposing import question_due
from graphs.conversation.state import State, Turn, remark_in
from graphs.desk import Desk
from graphs.findings import Refused
from ledger.drafts import Draft
from ledger.store import people

HAND_OVER = "request_human"


def act(state: State, runtime: Runtime[Turn]) -> State:
    turn, case = runtime.context, state["case"]
    desk = case.desk
    if not case.drafts:
        return {
            "conclusion": telling(
                desk, "none", _remark(state, desk), *_still_waiting(state, desk), *_still_booked(state, desk)
            )
        }
    commands: list[Command] = [Decide(settled, "accepted") for settled in (desk.answering, case.request) if settled]
    if desk.approver:
        commands.append(Tell(desk.sender.id, (say("card.approved_by", who=desk.approver),)))
        commands.append(Tell(desk.approver.id, (say("card.you_approved", who=desk.sender),)))
    prepared = tuple(turn.actions[draft.type].prepare(draft, desk) for draft in case.drafts)
    commands.append(Perform(prepared, desk, case.consent))
    only_a_person = all(draft.type == HAND_OVER for draft in case.drafts)
    return {"conclusion": Conclusion("handover" if only_a_person else "done", tuple(commands), case.drafts)}


def refuse(state: State, runtime: Runtime[Turn]) -> State:
    case, sender = state["case"], runtime.context.desk.sender
    desk = case.desk
    reasons = [refusal.reason for refusal in state["vetting"].all(Refused)[:1]] or [say("card.already_accepted")]
    if len(case.drafts) > 1:
        reasons.append(say("refuse.none_of_it"))
    # A forged message must not be able to void a real card.
    voided = [Decide(desk.answering, "voided")] if desk.answering and not desk.message.forgeable else []
    told = [Tell(person, tuple(reasons)) for person in dict.fromkeys((sender.id, desk.sender.id))]
    if alerts := tuple(refusal.alert for refusal in state["vetting"].all(Refused) if refusal.alert):
        told += [Tell(one.id, alerts) for one in people.supervisors(desk.db, case.branches[0], but=[sender.id])]
    # A borrower who names someone else does not learn that person's id.
    shown = (
        draft if sender.is_staff or draft.borrower == sender.id else draft.settled(borrower=None)
        for draft in case.drafts
    )
    return {"conclusion": Conclusion("refused", (*voided, *told), tuple(shown))}


def hand_over(state: State, runtime: Runtime[Turn]) -> State:
    case = state["case"]
    *_, asked = question_due(case, state["vetting"])
    assert asked is not None
    stuck = (Draft(type=HAND_OVER, quote=" / ".join(draft.quote for draft in case.drafts)),)
    commands = (
        Decide(asked, "voided"),
        Tell(case.desk.sender.id, (say("ask.giving_up"),)),
        Perform(stuck, replace(case.desk, answering=asked), consent=None),
    )
    return {"conclusion": Conclusion("handover", commands, stuck)}


def _remark(state: State, desk: Desk) -> Phrase:
    remark = remark_in(state)
    if remark in ("greeting", "no_money_moved", "other"):
        return say(f"common.{remark}_{'staff' if desk.sender.is_staff else 'borrower'}", name=desk.sender.name)
    return say(f"common.{remark}")


def _still_waiting(state: State, desk: Desk) -> list[Phrase]:
    """After "do not send the 3,500", nobody may think that its card or approval has gone."""
    item, note = matter_in_hand(desk), state.get("note")
    if item is None or note is None:
        return []
    said = [*named_in(note), *(span.value for span in note.spans)]
    facts = [fact for draft in item.drafts for fact in (draft.amount, draft.target, draft.borrower) if fact]
    is_a_nod = item.kind == "card" and remark_in(state) == "thanks"  # "ok" confirms nothing
    return [say("card.still_waiting"), item.matter[0]] if is_a_nod or any(fact in said for fact in facts) else []


def _still_booked(state: State, desk: Desk) -> list[Phrase]:
    """After "Peter did not pay", nobody may think that today's entry for him has gone."""
    if not (desk.sender.is_staff and remark_in(state) == "no_money_moved"):
        return []
    entries = (paid for one in sorted(named_in(state["note"])) for paid in fresh_entries(one, desk, AMENDED_WITHIN))
    return [say("card.still_booked", amount=paid.amount, number=paid.id) for paid in islice(entries, MOST_CHOICES)]
