"""Checks that many actions share. Each is a small function that yields what it finds."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from config.replies import Phrase, has_phrase, say, verbatim
from graphs.context import TurnContext
from graphs.findings import Check, Choice, Filled, Finding, Missing, Refused
from ledger.drafts import Doubt, Draft
from ledger.money import LARGEST_SUM, Money, in_whole_cents
from ledger.people import Person
from ledger.settlement import to_settle

MOST_CHOICES = 8
PHONE_ENDING = 3  # digits
LONGEST_ECHO = 60  # characters of the sender's words that a question repeats


def needs(*fields: str) -> Check:
    """Ask about whatever is in doubt, and about each of these fields that was not given."""

    def nothing_is_missing(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
        for doubt in draft.doubts:
            yield Missing(doubt.field, _question(doubt), tuple(_choices(doubt, draft, ctx))[:MOST_CHOICES])
        for field in fields:
            if is_unsaid(draft, field):
                yield Missing(field, say(f"ask.{field}"))

    return nothing_is_missing


def is_unsaid(draft: Draft, field: str) -> bool:
    return getattr(draft, field) is None and draft.doubt_about(field) is None


def known_borrower(draft: Draft, ctx: TurnContext) -> Person | None:
    """The draft's borrower, if there is one whom the sender may see. They may have been removed since its card."""
    borrower = ctx.person(draft.borrower) if draft.borrower else None
    if borrower is None or borrower.is_staff or borrower.standing == "removed":
        return None
    return borrower if ctx.sender.may_see(borrower) else None


def borrower_is_theirs(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    """Another branch's borrower is answered like one who does not exist."""
    if not ctx.sender.is_staff:
        if is_unsaid(draft, "borrower"):
            yield Filled({"borrower": ctx.sender.id})
        elif draft.borrower != ctx.sender.id:
            yield Refused(say("refuse.not_your_loan"))
    elif draft.borrower and not known_borrower(draft, ctx):
        yield _doubted(draft, Doubt(field="borrower", kind="unknown", said=draft.borrower))


def loan_is_chosen(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    borrower = known_borrower(draft, ctx)
    if borrower is None or (draft.loan is not None and ctx.loan(draft).borrower == borrower.id):
        return
    loans = ctx.loans_of(borrower.id)
    if not loans:
        yield Refused(say("refuse.no_loan", borrower=borrower))
    elif len(loans) == 1:
        yield Filled({"loan": loans[0].id})
    else:
        choices = tuple(
            Choice(
                say("ask.loan_choice", principal=loan.terms.principal, since=loan.terms.disbursed_on), {"loan": loan.id}
            )
            for loan in loans[:MOST_CHOICES]
        )
        yield Missing("loan", say("ask.loan", borrower=borrower), choices)


def currency_is_the_branchs(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    own = currency_for(draft, ctx)
    if draft.currency is None:
        if draft.amount is not None and is_unsaid(draft, "currency"):
            yield Filled({"currency": own})
    elif draft.currency != own:
        question = say("ask.foreign_currency", foreign=draft.currency, own=own)
        yield Missing("currency", question)
        yield Missing("amount", question)


def currency_for(draft: Draft, ctx: TurnContext) -> str:
    return (known_borrower(draft, ctx) or ctx.sender).country.currency


def amount_is_money(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if draft.amount is None:
        return
    if not 0 < draft.amount <= LARGEST_SUM or not in_whole_cents(draft.amount):
        yield _doubted(draft, Doubt(field="amount", kind="invalid", said=f"{draft.amount:f}"))
    elif draft.advance is not None and not (0 <= draft.advance <= draft.amount and in_whole_cents(draft.advance)):
        yield Missing("amount", say("ask.advance_too_large", advance=f"{draft.advance:f}", amount=f"{draft.amount:f}"))


def paid_on_a_past_day(draft: Draft, ctx: TurnContext) -> Iterator[Finding]:
    if is_unsaid(draft, "date"):
        yield Filled({"date": ctx.written_on})
    elif draft.date and draft.date > ctx.today:
        today = Choice(say("common.today"), {"date": ctx.today})
        yield Missing("date", say("ask.date_in_future", date=draft.date), (today,))
    elif draft.date and draft.loan is not None and draft.date < (lent_on := ctx.loan(draft).terms.disbursed_on):
        yield Missing("date", say("ask.date_before_loan", date=draft.date, lent_on=lent_on))


def on_day(day: date | None, ctx: TurnContext) -> Phrase:
    """A card can be read tomorrow, so even today comes with its date."""
    return say("common.today_on" if day == ctx.today else "common.on_day", day=day)


def echoed(text: str) -> Phrase:
    """The sender's own words, on one line and cut short."""
    words = " ".join(text.split())
    return verbatim(words if len(words) <= LONGEST_ECHO else f"{words[:LONGEST_ECHO]}...")


def _doubted(draft: Draft, doubt: Doubt) -> Filled:
    return Filled({doubt.field: None, "doubts": (*draft.doubts, doubt)})


def _other_doubts(draft: Draft, settled: Doubt) -> tuple[Doubt, ...]:
    return tuple(doubt for doubt in draft.doubts if doubt != settled)


def _question(doubt: Doubt) -> Phrase:
    keys = [f"ask.{doubt.field}_{doubt.kind}", f"ask.{doubt.kind}"] if doubt.said else []
    key = next(filter(has_phrase, [*keys, f"ask.{doubt.field}"]), "ask.again")
    return say(key, said=doubt.said[:LONGEST_ECHO])


def _choices(doubt: Doubt, draft: Draft, ctx: TurnContext) -> Iterator[Choice]:
    currency = currency_for(draft, ctx)
    if doubt.kind in ("instalment", "balance") and draft.loan is not None:
        position = ctx.position(ctx.loan(draft))
        oldest = position.money(position.oldest_unpaid.total if position.oldest_unpaid else 0)
        first = ctx.loan(draft).instalments[0]
        usual = position.money(first.principal + first.interest)
        owed = [oldest, min(usual, position.outstanding), position.due_now]
        figures = [to_settle(position)] if doubt.kind == "balance" else sorted(owed)
        for figure in dict.fromkeys(filter(None, figures)):
            yield Choice(verbatim(figure), {"amount": figure.major})
    if doubt.kind == "total":
        yield Choice(say("ask.lines_are_right"), {"doubts": _other_doubts(draft, doubt)})
        return
    for value in doubt.choices[:MOST_CHOICES]:
        match doubt.field:
            case "borrower" if (person := ctx.person(value)) and ctx.sender.may_see(person):
                yield Choice(_told_apart(person, doubt, ctx), {"borrower": person.id})
            case "amount" if in_whole_cents(Decimal(value)):
                yield Choice(verbatim(Money.of(value, currency)), {"amount": Decimal(value)})
            case "date":
                yield Choice(say("common.day", day=value), {"date": date.fromisoformat(value)})
            case "intent" if has_phrase(f"ask.intent_{value}"):
                yield Choice(say(f"ask.intent_{value}"), {"type": value, "doubts": _other_doubts(draft, doubt)})
            case "method" if has_phrase(f"ask.method_{value}"):
                yield Choice(say(f"ask.method_{value}"), {"method": value})


def _told_apart(person: Person, doubt: Doubt, ctx: TurnContext) -> Phrase:
    """An officer knows namesakes by their group or their phone, and seldom by their id."""
    groups = [other.group_name for one in doubt.choices[:MOST_CHOICES] if (other := ctx.person(one))]
    if person.group_name and groups.count(person.group_name) == 1:
        return verbatim(f"{person}, {person.group_name}")
    return verbatim(f"{person}, …{person.phone[-PHONE_ENDING:]}" if person.phone else person)
