"""Which "no", "nahi" or "wait" takes back a slip, and which means something else."""

from collections.abc import Callable

from graphs.reading.lexicon import VERB_TAGS
from graphs.reading.tokens import Row

VALUES = ("quantity", "borrower", "date", "target", "reference")


def _no(row: Row, at: int) -> None:
    """As in "loan no 8832", "3000 no 3500" and "no receipt"."""
    token, before, following = row[at], row[at - 1], row[at + 1]
    if token.has("guessed"):
        token.become("filler")
    if token.key != "no":
        return
    numbered = (
        before.has("bare")
        and len(before.key) < 3
        and row[row.skip(at + 1, "stop", most=1)].has("locative_before", "label")
    )
    if numbered:
        token.become("label")  # "10 no. market"
    elif before.has("id", "label", "code", "loan", "till", "channel", "my", "their", "that", "to") or following.has(
        "owner"
    ):
        token.become("number")
    elif following.has(
        *VALUES, "stop", "comma", "correction", "not", "that", "i", "they", "filler", "retract", "auxiliary", "it_was"
    ):
        token.become("correction", "weak")
    else:
        token.become("not")


def _not_after(row: Row, at: int) -> None:
    """Hindi "3000 nahi 3500" corrects, where "3000 nahi diye" denies."""
    before = row[row.skip(at - 1, "doer", "source", "recipient", "owner", "title", step=-1)]
    following = row[row.skip(at + 1, "comma", "correction", "only", most=2)]
    same_kind = any(before.has(kind) and following.has(kind) for kind in VALUES)
    afterthought = before.has("comma", "stop") and not before.has("edge", "line") and following.has(*VALUES)
    after_verb = before.has("past") and row[at - 2].has("quantity") and row[at + 1].has("quantity")
    if row[at + 1].has("after") and row[row.skip(at + 2, "comma", "only", most=2)].has(*VALUES):  # "nai nai 3500"
        row[at + 1].become("correction")
        row[at].become("correction")
    elif same_kind or afterthought or after_verb:
        row[at].become("correction")


def _coaxing(row: Row, at: int) -> None:
    """As in "update kar do na"."""
    urged = row[at - 1].has("book", "send", "do", "light") and not row[at - 1].has("past")
    if row[at].key in ("na", "ना") and urged and row[at + 1].has("stop", "comma", "title", "please"):
        row[at].become("please")
    elif row[at].key in ("na", "ना") and row[at - 1].has("past") and row[at + 1].has("comma"):
        row[at].become("tag_question")  # "de di na, add kar do"


def _retract(row: Row, at: int) -> None:
    """As in "send 2000, ruko 2400" or "paid 2000, strike that, 2400"."""
    if row[at].has("retract") and row[at + 1].has("quantity") and row[at].key not in ("ignore", "disregard", "stop"):
        row[at].become("correction")
    elif row[row.skip(at - 1, "comma", "stop", step=-1)].has("quantity") and row[at + 1].key == "that":
        value = row.skip(at + 2, "comma", "it_was")
        if row[value].has("quantity") and row[value + 1].has("stop"):
            row[at].become("correction")


def _actually(row: Row, at: int) -> None:
    """As in "did not actually pay"."""
    if row[at].key == "actually" and row[at + 1].has(*VERB_TAGS) and not row[at - 1].has("stop", "comma", *VALUES):
        row[at].become("filler")


def _star(row: Row, at: int) -> None:
    """A last line of "*1750" corrects."""
    apart = row[at - 1].has("line") or not row.touches(at)
    if apart and row[at + 1].has(*VALUES) and row.touches(at + 1) and row[at + 2].has("edge"):
        row[at].become("correction")


SLIP_RULES: dict[str, Callable[[Row, int], None]] = {
    "weak": _no,
    "not": _coaxing,
    "correction": _actually,
    "star": _star,
    "after": _not_after,
    "retract": _retract,
    "cancel": _retract,
}
