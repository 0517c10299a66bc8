"""The validate node: plain code checks the model's pointing, and then the drafts."""

from dataclasses import replace

from config.replies import DEFAULT_LANGUAGE
from graphs.audit_trail import AuditTrail
from graphs.conversation.confidence import LIKELY
from graphs.conversation.memory import focus_of
from graphs.conversation.nodes.extract import new_case
from graphs.conversation.references import with_focus
from graphs.conversation.state import State, Turn
from graphs.conversation.validation import Validation, validate_drafts
from graphs.findings import Mended, Missing, Refused
from graphs.model.arbitration import weigh
from graphs.model.client import Attempt
from graphs.model.grounding import ground


def validate(state: State) -> State:
    turn, case, attempts = state["turn"], state["case"], state.get("attempts", ())
    if attempts and (calls := attempts[-1].calls) is not None:
        request = state["request"]
        drafts, misreads = ground(calls, request, turn.actions)
        for fault in misreads:
            turn.ctx.trail.record("fault", kind="misread", field=fault.field, text=fault.why)
        if misreads and _may_try_again(attempts, turn):
            return {"misreads": misreads}
        likely = {guess.action for guess in state["guesses"] if guess.chance >= LIKELY}
        weighed = weigh(request.note, state["reading"], drafts, misreads, turn.actions, likely)
        case = new_case(with_focus(weighed, request, focus_of(turn.ctx, state), turn), turn, "model", sure=not misreads)

    validation = validate_drafts(case.drafts, case.ctx, turn.actions)
    _record(validation, turn.ctx.trail)
    return {"misreads": [], "validation": validation, "case": replace(case, drafts=tuple(validation.drafts))}


def _may_try_again(attempts: tuple[Attempt, ...], turn: Turn) -> bool:
    repeats_itself = attempts[-1].calls in (attempt.calls for attempt in attempts[:-1])
    return len(attempts) < turn.ctx.settings.model.max_tries and not repeats_itself


def _record(validation: Validation, trail: AuditTrail) -> None:
    for index, finding in validation.findings:
        borrower = validation.drafts[index].borrower
        match finding:
            case Mended():
                trail.record("correction", borrower=borrower, by="code", why=finding.why, **finding.fields)
            case Missing():
                trail.record("fault", borrower=borrower, kind="missing", field=finding.field)
            case Refused():
                trail.record("fault", borrower=borrower, kind="refused", text=finding.reason.render(DEFAULT_LANGUAGE))
