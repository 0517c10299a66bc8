"""Validation: every draft goes through its action's checks, and the findings say what happens next."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeVar

from config.replies import Phrase, has_phrase, say
from graphs.catalogue import arguments
from graphs.catalogue.action import ActionRules, Catalogue
from graphs.context import TurnContext
from graphs.conversation.core_system import is_cores_business
from graphs.findings import Caution, Check, Filled, Finding, Missing, NeedsApproval, Refused
from ledger.drafts import Draft
from ledger.people import Person

MOST_ACTIONS = 200  # in one message
GUESSED = ("routed", "remembered", "model_only")

Step = Literal["refuse", "ask", "confirm", "approve", "act"]
Kind = TypeVar("Kind", bound=Finding)


@dataclass(frozen=True, slots=True)
class Consent:
    """A tap that agreed, and the warnings that its card showed."""

    warned: tuple[str, ...] = ()


@dataclass
class Validation:
    drafts: list[Draft]
    findings: list[tuple[int, Finding]] = field(default_factory=list)  # each with the index of its draft

    def all(self, kind: type[Kind]) -> list[Kind]:
        return [finding for _, finding in self.findings if isinstance(finding, kind)]

    @property
    def warnings(self) -> dict[str, Phrase]:
        return {caution.reason: caution.warning for caution in self.all(Caution) if caution.warning}

    def next_step(self, consent: Consent | None, approver: Person | None) -> Step:
        if self.all(Refused):
            return "refuse"
        if self.all(Missing):
            return "ask"
        if self.warnings.keys() - consent.warned if consent else self.all(Caution):
            return "approve" if approver else "confirm"
        return "approve" if self.all(NeedsApproval) and not approver else "act"

    def apply(self, index: int, checks: Sequence[Check], ctx: TurnContext) -> None:
        for check in checks:
            for finding in check(self.drafts[index], ctx):
                self.findings.append((index, finding))
                if isinstance(finding, Filled):
                    self.drafts[index] = self.drafts[index].settled(**finding.fields)
                if isinstance(finding, Refused):
                    return

    def complete(self, index: int, action: ActionRules, ctx: TurnContext) -> None:
        """The action's checks, and a question for each argument that they neither fill nor ask for."""
        declared, details = arguments.declared(action.arguments), self.drafts[index].details
        # The checks may count on the officer or the group that the action is about.
        if not any(one.names_the_subject and name not in details for name, one in declared.items()):
            self.apply(index, action.checks, ctx)
        asked = {found.field for at, found in self.findings if at == index and isinstance(found, Missing)}
        questions = arguments.missing(self.drafts[index], action.arguments, ctx)
        self.findings += [(index, question) for question in questions if question.field not in asked]

    def leave_to_core(self, index: int, ctx: TurnContext) -> None:
        """Where to do it is the whole answer, whatever else the checks found."""
        own = [found for at, found in self.findings if at == index]
        lacks_borrower = any(isinstance(found, Missing) and found.field == "borrower" for found in own)
        if is_cores_business(self.drafts[index], ctx, lacks_borrower=lacks_borrower):
            self.findings = [(at, found) for at, found in self.findings if at != index]
            self.findings.append((index, Refused(say("fineract.do_it_there"))))


def validate_drafts(drafts: Sequence[Draft], ctx: TurnContext, actions: Catalogue) -> Validation:
    validation = Validation(list(drafts))
    if len(drafts) > MOST_ACTIONS:
        validation.findings.append((0, Refused(say("refuse.too_many_actions", most=MOST_ACTIONS))))
        return validation
    for index, draft in enumerate(drafts):
        action = actions[draft.type]
        refusals = [(index, refusal) for refusal in _sender_may(action, ctx)]
        validation.findings += refusals
        if not refusals:
            validation.complete(index, action, ctx)
            if action.belongs_to_core:
                validation.leave_to_core(index, ctx)
        if action.moves_money and not validation.all(Refused):
            validation.apply(index, (_loan_has_started,), ctx)
    if any(isinstance(finding, Refused | Missing) for _, finding in validation.findings):
        return validation

    complete = tuple(validation.drafts)
    for kind in dict.fromkeys(draft.type for draft in complete):
        if (reworked := actions[kind].rework(complete, ctx)) != complete:
            return validate_drafts(reworked, ctx, actions)

    ctx.batch = complete
    for index, draft in enumerate(drafts):
        action = actions[draft.type]
        heeds_flags = action.moves_money or is_a_guess(draft, action)
        validation.apply(index, (_flags_bring_a_card, *action.rules) if heeds_flags else action.rules, ctx)
    if sum(actions[draft.type].moves_money for draft in drafts) > 1:
        validation.findings.append((0, Caution("several")))
    return validation


def is_a_guess(draft: Draft, action: ActionRules) -> bool:
    """One that must be shown on a card."""
    return any(flag.kind in GUESSED for flag in draft.flags) and (action.needs_certainty or not action.is_harmless)


def _sender_may(action: ActionRules, ctx: TurnContext) -> Iterator[Refused]:
    if not ctx.sender.is_active:
        yield Refused(say("refuse.no_access", who=ctx.sender))
    elif ctx.sender.role not in action.roles:
        yield Refused(
            say("refuse.needs_supervisor" if ctx.sender.is_staff and "supervisor" in action.roles else "refuse.role")
        )
    elif ctx.message.forgeable and not action.safe_if_forged:
        yield Refused(say("refuse.forgeable"))


def _loan_has_started(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """Most likely the machine's clock is wrong, and an entry would be dated before its loan."""
    if draft.loan is not None and ctx.today < (lent_on := ctx.loan(draft).terms.disbursed_on):
        yield Refused(say("refuse.before_the_loan", today=ctx.today, lent_on=lent_on))


def _flags_bring_a_card(draft: Draft, ctx: TurnContext) -> Iterator[Caution]:
    for flag in draft.flags:
        if flag.kind == "model_only" and not ctx.settings.cards.model_readings:
            continue
        key = f"card.flag_{flag.kind}"
        yield Caution(f"{flag.kind} {flag.said}".strip(), say(key, said=flag.said) if has_phrase(key) else None)
