"""Questions on the lender's rules, answered from its documents and from the borrower's own loan."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from bot.actions.base import Action
from bot.core.unit_of_work import UnitOfWork
from config.replies import DEFAULT_LANGUAGE, Phrase, render, say, verbatim
from graphs.catalogue.arguments import Arguments, Borrower
from graphs.catalogue.request import Request
from graphs.checks import borrower_is_theirs, known_borrower, needs
from graphs.context import TurnContext
from graphs.findings import Finding
from graphs.policy.chooser import choose
from graphs.policy.documents.outline import without_number
from graphs.policy.embeddings import embeddings_for
from graphs.policy.index import FOLDER, LONGEST_QUESTION_CHARS, PolicyIndex
from graphs.policy.judge import Sources
from graphs.policy.own_terms import own_terms
from graphs.policy.passages import Asker, Audience, Passage
from graphs.policy.words import lexicon
from graphs.reading.note import Note
from ledger.drafts import Draft, Frozen
from ledger.people import Person
from ledger.proposals import Option

LONGEST_LABEL_CHARS = 40
MOST_NAMED_FILES = 5
MOST_BUTTONS = 3  # what every chat app shows


class PolicyArguments(Arguments):
    borrower: Borrower = None
    passage: str = ""  # whose button was tapped
    others: str = ""  # the passages to offer again
    reply: str = ""  # made before the transaction


class Reply(Frozen):
    """Made before the transaction, and carried into it in the draft."""

    phrases: tuple[Phrase, ...]
    options: tuple[Option, ...] = ()


def named_borrower_is_theirs(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if draft.borrower or draft.doubts:
        yield from borrower_is_theirs(draft, ctx)


class PolicyQuestion(Action):
    type = "policy_question"
    description = "A question on the lender's rules"
    arguments = PolicyArguments
    is_harmless = True
    is_an_aside = True
    safe_if_forged = True
    checks = (named_borrower_is_theirs, needs())

    @cached_property
    def policy_index(self) -> PolicyIndex:
        return PolicyIndex(self.app.settings.home / FOLDER, embeddings_for(self.app.settings.policy))

    def drafts_for(self, request: Request) -> Sequence[Draft]:
        """A word that only may be a name is not worth a question."""
        return [draft.settled(doubts=()) for draft in super().drafts_for(request)]

    def overhear(self, note: Note, ctx: TurnContext) -> Sequence[Draft]:
        """No word list knows this lender's topics, but its documents do: "my cheque bounced" needs no question mark."""
        draft = Draft(type=self.type, quote=note.text)
        return [draft] if self.policy_index.search(note.text, _asker(draft, ctx)).sure else []

    def prepare(self, draft: Draft, ctx: TurnContext) -> Draft:
        reply = self._chosen(draft, ctx) if PolicyArguments.of(draft).passage else self._searched(draft, ctx)
        return draft.with_details(reply=reply.model_dump_json())

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        reply = Reply.model_validate_json(PolicyArguments.of(draft).reply)
        buttons = uow.offer(ctx.sender, *reply.options) if reply.options else ()
        uow.tell(ctx.sender, *reply.phrases, buttons=buttons)

    def _searched(self, draft: Draft, ctx: TurnContext) -> Reply:
        borrower, question = _whose_loan(draft, ctx), _question(draft, ctx)
        draft = draft.settled(quote=question)
        found = self.policy_index.search(_without_name(question, borrower), _asker(draft, ctx))
        if self.app.model and found.candidates and not found.sure:
            found, error, tokens = choose(self.app.model, question, found)
            ctx.trail.record("model_call", error=error, purpose="policy", tokens=tokens)
        ctx.trail.record(
            "policy_search",
            borrower=draft.borrower,
            method=found.method,
            score=f"{found.score:.2f}",
            answer=found.answer and _reference(found.answer),
            others=[_reference(other) for other in found.others],
        )
        subject = f"{question}. {found.answer.section}" if found.answer else question
        terms = own_terms(subject, borrower, ctx.loans_of(borrower.id)) if borrower else []
        # Beside a receipt the reply's buttons are Undo's, and a second set would split it in two.
        alone = len(ctx.batch) == 1
        if found.answer is None:
            declined = (*terms, say("policy.no_more" if terms else "policy.not_said"), *self._unreadable(draft, ctx))
            if not alone:
                return Reply(phrases=(*declined, say("policy.ask_for_person")))
            nearest = _sections(draft, found.others[: MOST_BUTTONS - 1])
            return Reply(
                phrases=declined + (say("policy.nearest"),) * bool(nearest), options=(_person(draft), *nearest)
            )
        written = self._written(Sources(question, found.answer, render(terms, DEFAULT_LANGUAGE)), ctx)
        answer = (*terms, *written, *_quoted(found.answer))
        if not alone or not found.others:
            return Reply(phrases=answer)
        return Reply(phrases=(*answer, say("policy.see_also")), options=_sections(draft, found.others))

    def _chosen(self, draft: Draft, ctx: TurnContext) -> Reply:
        """A section's button was tapped. The section may since have changed, or been kept for staff."""
        readable = {passage.id: passage for passage in self.policy_index.passages(_asker(draft, ctx))}
        passage = readable.get(PolicyArguments.of(draft).passage)
        if passage is None:
            return Reply(phrases=(say("policy.changed"),))
        ctx.trail.record("policy_section", answer=_reference(passage))
        others = [readable[other] for other in PolicyArguments.of(draft).others.split() if other in readable]
        return Reply(phrases=tuple(_quoted(passage)), options=(*_sections(draft, others), _person(draft)))

    def _written(self, sources: Sources, ctx: TurnContext) -> list[Phrase]:
        if self.app.model is None or not ctx.settings.policy.written_answers:
            return []
        from graphs.policy.writer import write  # it loads the reflection agent

        written = write(self.app.model, sources, ctx.settings.policy)
        for review, tokens in zip(written.reflections, written.tokens, strict=False):
            ctx.trail.record("model_call", text=review["answer"], error=None, purpose="policy", tokens=tokens)
            ctx.trail.record(
                "policy_review",
                text=review["comment"] or None,
                attempt=review["iteration"],
                score=review["score"],
                passed=review["passed"],
            )
        if written.error:
            ctx.trail.record("model_call", error=written.error, purpose="policy", tokens=0)
        ctx.trail.record("policy_answer", by="model" if written.answer else "passage")
        return [verbatim(written.answer)] if written.answer else []

    def _unreadable(self, draft: Draft, ctx: TurnContext) -> list[Phrase]:
        """The answer may be in one of these, and staff can have that put right."""
        asker = _asker(draft, ctx)
        files = [
            entry.file
            for entry in self.policy_index.entries()
            if entry.fault and asker.may_read(Audience.of(entry.file))
        ]
        names = ", ".join(file.name for file in files[:MOST_NAMED_FILES])
        return [say("policy.unreadable", files=names)] if files and asker.is_staff else []


def _whose_loan(draft: Draft, ctx: TurnContext) -> Person | None:
    return known_borrower(draft, ctx) if ctx.sender.is_staff else ctx.sender


def _asker(draft: Draft, ctx: TurnContext) -> Asker:
    borrower = _whose_loan(draft, ctx)
    sees_all = ctx.sender.role == "admin" and borrower is None
    return Asker(ctx.sender.is_staff, None if sees_all else (borrower or ctx.sender).branch)


def _question(draft: Draft, ctx: TurnContext) -> str:
    """All of a message that holds nothing else, since "My shop burnt down. What now?" needs both sentences."""
    whole = len(ctx.batch) == 1 and ctx.answering is None
    return ((whole and ctx.message.text) or draft.quote)[:LONGEST_QUESTION_CHARS]


def _without_name(question: str, borrower: Person | None) -> str:
    """No document knows the name, which would count against every passage. But "Grace" may be the subject too."""
    if borrower is None:
        return question
    names = [name for name in borrower.name.split() if not any(term.meanings for term in lexicon().terms(name))]
    return re.sub(rf"(?i)\b({'|'.join(map(re.escape, [borrower.name, *names, borrower.id]))})\b", " ", question)


def _quoted(passage: Passage) -> Iterator[Phrase]:
    yield say("policy.quote", text=passage.text)
    yield say("policy.source", document=passage.document, section=passage.section)
    if passage.audience.branch:
        yield say("policy.of_branch", branch=passage.audience.branch)
    if passage.audience.staff_only:
        yield say("policy.for_staff")


def _sections(draft: Draft, passages: list[Passage]) -> tuple[Option, ...]:
    """An offer takes one tap, so each button carries the others, to be offered again."""
    options = []
    for passage in passages:
        others = " ".join(other.id for other in passages if other is not passage)
        shares_name = any(other.section == passage.section for other in passages if other is not passage)
        name = passage.text if shares_name else without_number(passage.section) or passage.section
        label = verbatim(" ".join(name.split())[:LONGEST_LABEL_CHARS])
        options.append(Option(label=label, drafts=(draft.with_details(passage=passage.id, others=others),)))
    return tuple(options)


def _person(draft: Draft) -> Option:
    return Option(label=say("policy.person"), drafts=(Draft(type="request_human", quote=draft.quote),))


def _reference(passage: Passage) -> str:
    return f"{passage.file}: {passage.section}"


ACTIONS = (PolicyQuestion,)
