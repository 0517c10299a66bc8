"""Balance, arrears, the next instalment, what it takes to clear a loan, and the statement."""

from collections.abc import Iterator, Sequence

from bot.actions.base import Action
from bot.actions.command import borrower_fields, other_words, with_ids
from bot.core.unit_of_work import UnitOfWork
from bot.features.loans.statements import statement
from bot.features.repayments.booking import standing
from bot.features.savings import service as savings
from config.commands.words import mentions
from config.replies import Phrase, say
from graphs import checks
from graphs.context import TurnContext
from graphs.reading.note import Note
from ledger.drafts import Draft
from ledger.loan import Loan
from ledger.people import Person
from ledger.store.lending import claims, follow_ups, loans


class LoanStatus(Action):
    type = "loan_status"
    menu = "balance"
    safe_if_forged = True
    checks = (checks.borrower_is_theirs, checks.needs("borrower"))

    def hear(self, note: Note, ctx: TurnContext) -> Sequence[Draft]:
        """The reader knows most ways to ask. These it would take for a payment, or for a question on the rules."""
        asked = [words for words in ("status.statement", "status.what_clears") if mentions(words, note.text)]
        if mentions("status.how_much", note.text):
            about = [words for words in ("status.clear", "savings.savings") if mentions(words, note.text)]
            asked += [*about, "status.how_much"] if about else []
        elif not ctx.sender.is_staff and mentions("savings.savings", note.text):
            asked.append("savings.savings")
        named = [span for span in with_ids(note) if span.kind == "borrower"] if asked else []
        if not asked or len(named) > 1 or other_words(note.text, named, *asked, "status.asking"):
            return []
        return [Draft(type=self.type, quote=note.text, **borrower_fields(named))]

    def perform(self, draft: Draft, ctx: TurnContext, uow: UnitOfWork) -> None:
        sender, borrower = ctx.sender, ctx.borrower(draft)
        current = ctx.loans_of(borrower.id)
        if not current:
            uow.tell(sender, say("refuse.no_loan", borrower=borrower))
            return
        lines = [line for loan in current for line in _of_loan(loan, borrower, draft, ctx)]
        saved = savings.balance(ctx.db, borrower)
        lines += saved or ([say("status.no_savings")] if mentions("savings.savings", draft.quote) else [])
        lines += _beside_the_loans(borrower, ctx)
        file = None
        if mentions("status.statement", draft.quote):
            every_loan = loans.of_borrower(ctx.db, borrower.id)
            file = statement(ctx.settings.lender.name, borrower, every_loan, borrower.day_of(ctx.now), sender.language)
        uow.tell(sender, *lines, file=file)


def _of_loan(loan: Loan, borrower: Person, draft: Draft, ctx: TurnContext) -> Iterator[Phrase]:
    position = ctx.position(loan)
    yield say("status.heading", borrower=borrower, principal=loan.terms.principal, paid=position.paid)
    yield from standing(position)
    if position.status == "open" and not position.arrears:
        yield say("status.no_arrears")
    if position.status == "open" and mentions("status.clear", draft.quote):
        yield say("status.to_clear", amount=position.outstanding)


def _beside_the_loans(borrower: Person, ctx: TurnContext) -> Iterator[Phrase]:
    for claim in claims.unsettled_of(ctx.db, borrower.id):
        yield say("claim.pending", amount=claim.amount, day=claim.on)
    dated = [promise for promise in follow_ups.promises_of(ctx.db, borrower.id) if promise.due_on]
    if dated and ctx.sender.is_staff:
        yield say(f"follow_up.{dated[-1].state}", day=dated[-1].due_on)


ACTIONS = (LoanStatus,)
