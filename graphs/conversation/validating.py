"""The validate node: plain code checks the model's pointing, and then the drafts."""

from dataclasses import replace

from langgraph.runtime import Runtime

from config.replies import DEFAULT_LANGUAGE
from graphs.conversation.extracting import new_case
from graphs.conversation.state import State, Turn
from graphs.findings import Mended, Missing, Refused
from graphs.model.client import Attempt
from graphs.model.grounding import ground
from graphs.model.weighing import weigh
from graphs.trail import Trail
from graphs.vetting import Vetting, vet


def validate(state: State, runtime: Runtime[Turn]) -> State:
    turn, case, attempts = runtime.context, state["case"], state.get("attempts", ())
    if attempts and (pointing := attempts[-1].pointing):
        drafts, misreads = ground(pointing, state["note"])
        for fault in misreads:
            turn.desk.trail.record("fault", kind="misread", field=fault.field, text=fault.why)
        if misreads and _may_try_again(attempts, turn):
            return {"misreads": misreads}
        case = new_case(weigh(state["note"], state["reading"], drafts, misreads), turn, "model", sure=not misreads)

    vetting = vet(case.drafts, case.desk, turn.actions)
    _record(vetting, turn.desk.trail)
    return {"misreads": [], "vetting": vetting, "case": replace(case, drafts=tuple(vetting.drafts))}


def _may_try_again(attempts: tuple[Attempt, ...], turn: Turn) -> bool:
    repeats_itself = attempts[-1].pointing in (attempt.pointing for attempt in attempts[:-1])
    return len(attempts) < turn.desk.settings.model.max_tries and not repeats_itself


def _record(vetting: Vetting, trail: Trail) -> None:
    for index, finding in vetting.findings:
        borrower = vetting.drafts[index].borrower
        match finding:
            case Mended():
                trail.record("correction", borrower=borrower, by="code", why=finding.why, **finding.fields)
            case Missing():
                trail.record("fault", borrower=borrower, kind="missing", field=finding.field)
            case Refused():
                trail.record("fault", borrower=borrower, kind="refused", text=finding.reason.render(DEFAULT_LANGUAGE))
