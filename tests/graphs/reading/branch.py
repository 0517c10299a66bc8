"""Two small branches of made-up borrowers, and a short way to write down what was read."""

from datetime import date

from config.countries import COUNTRIES
from graphs.reading import ParseContext, Roster, preparse, read

TODAY = date(2026, 3, 11)  # a Wednesday
KENYANS = {
    "8832": "Joseph Kamau", "4539": "Mary Wanjiku", "2774": "Mary Atieno", "8015": "Peter Otieno",
    "7889": "Lucy Wambui", "1678": "Janet Moraa", "8630": "Grace Njeri", "7570": "Daniel Ndung'u",
    "LN1042": "Zuhura Said",
}  # fmt: skip
INDIANS = {"7490": "Ramesh Kumar", "7078": "Suresh Yadav", "4390": "Lakshmi Iyer", "3754": "Farida Begum"}

KENYA = ParseContext(TODAY, COUNTRIES["KE"], Roster(KENYANS.items()), lender_names=("Umoja Credit",))
INDIA = ParseContext(TODAY, COUNTRIES["IN"], Roster(INDIANS.items()))
KAMAU = ParseContext(TODAY, KENYA.country, KENYA.roster, borrower="8832")
RAMESH = ParseContext(TODAY, INDIA.country, INDIA.roster, borrower="7490")

_VERBS = {
    "record_repayment": "paid", "claim_repayment": "claims", "pay_loan": "pays", "send_payment": "send",
    "reverse_repayment": "reverse", "schedule_follow_up": "remind", "loan_status": "status",
    "policy_question": "policy", "request_human": "human", "unclear": "unclear",
}  # fmt: skip


def written(drafts):
    """As in "paid 7889 5000 advance 500 03-10": `?` marks a doubt and `!` a flag."""
    return "; ".join(_written(draft) for draft in drafts)


def _written(draft):
    foreign = draft.currency not in (None, "KES", "INR") and draft.currency
    facts = [draft.borrower, draft.target, foreign, draft.amount, draft.advance and f"advance {draft.advance}"]
    facts += [draft.date not in (None, TODAY) and f"{draft.date:%m-%d}", draft.reference]
    marks = [f"?{doubt.field}:{doubt.kind}" for doubt in draft.doubts] + [f"!{flag.kind}" for flag in draft.flags]
    return " ".join(str(part) for part in (_VERBS[draft.type], *facts, *marks) if part)


def drafts_of(text, scene=KENYA):
    return read(preparse(text, scene)).drafts


def reading(text, scene=KENYA):
    """What was read, whether or not it fits a shape."""
    return written(drafts_of(text, scene)).replace(" !not_understood", "")


def not_understood(text, scene=KENYA):
    return "".join(
        flag.said for draft in drafts_of(text, scene) for flag in draft.flags if flag.kind == "not_understood"
    )


def table(lines):
    """Cases from lines of "said => meant", where a typed \\n is a new line."""
    rows = (line.strip().replace("\\n", "\n") for line in lines.strip().splitlines())
    return [tuple(cell.strip() for cell in row.split("=>")) for row in rows]
