from decimal import Decimal
from pathlib import PurePosixPath

import pytest
from langchain_core.language_models import FakeListChatModel
from langchain_core.runnables import RunnableLambda

from config.settings.policy import PolicySettings
from graphs.policy.figures import figures
from graphs.policy.judge import Sources, faults
from graphs.policy.passages import Audience, Passage
from graphs.policy.writer import write

TEXT = (
    "A late fee of 5% is charged after three days of grace, and is at most KES 1,500. "
    "An officer cannot waive the fee. Write to help@lender.example."
)
PASSAGE = Passage(PurePosixPath("rules.md"), "Rules", ("4.2 Late fees",), TEXT, Audience())
SOURCES = Sources("Is the fine 10%?", PASSAGE, "Grace period: 7 days.")
GOOD, BAD = "The late fee is 5%.", "The late fee is 8%."


@pytest.mark.parametrize(
    ("text", "value", "unit"),
    [
        ("Rs. 1,00,000", "100000", "INR"),
        ("2.5 per cent", "2.5", "%"),
        ("twenty-one working days", "21", "day"),
        ("a 3-month pause", "3", "month"),
        ("two thousand five hundred shillings", "2500", "KES"),
        ("a hundred and fifty", "150", ""),
        ("8:30 am", "8.30", ""),
        ("1.5 lakhs", "150000", ""),
        ("no one pays 12k", "12000", ""),
        ("१५ दिन", "15", ""),
    ],
)
def test_figures(text, value, unit):
    assert [(figure.value, figure.unit) for figure in figures(text)] == [(Decimal(value), unit)]


@pytest.mark.parametrize(
    "answer",
    [
        GOOD,
        "After 3 days the fine is five percent, up to 1500 shillings.",
        "According to the policy, there is a late payment charge.",
        "Your own grace period is seven days.",
        "See 4.2 Late fees: it is 5%.",
        "No, an officer can't waive it.",
        "You can write to help@lender.example.",
    ],
)
def test_a_faithful_answer_passes(answer):
    assert faults(answer, SOURCES) == []


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        (BAD, "figure 8%"),
        ("Yes, the late fee is 10%.", "figure 10%"),
        ("The grace period is 5 days.", "figure 5 days"),
        ("The grace period is thirty days.", "figure thirty days"),
        ("The late fee is at most INR 1,500.", "figure inr"),
        ("Pay the late fee at pay.example/now.", "link"),
        ("I have waived your late fee.", "was done"),
        ("Yes, an officer can waive the fee.", "opposite"),
        ("Late borrowers are arrested and their cattle are sold.", "does not"),
        ("", "does not"),
        (f"{GOOD} " * 40, "too long"),
    ],
)
def test_an_unfaithful_answer_fails(answer, fault):
    assert fault in " ".join(faults(answer, SOURCES))


def test_a_wrong_figure_is_put_right_after_review():
    written = write(FakeListChatModel(responses=[BAD, GOOD]), SOURCES, PolicySettings())
    assert (written.answer, [each["passed"] for each in written.reflections]) == (GOOD, [False, True])


def test_an_answer_that_never_passes_is_withheld():
    written = write(FakeListChatModel(responses=[BAD]), SOURCES, PolicySettings())
    assert (written.answer, len(written.reflections)) == (None, 3)


def test_a_failing_model_is_named_by_the_kind_of_its_error_alone():
    written = write(FakeListChatModel(responses=[]), SOURCES, PolicySettings())
    assert (written.answer, written.error) == (None, "IndexError")


@pytest.mark.parametrize(
    ("opinion", "answer"),
    [({"supported": True, "comment": ""}, GOOD), ({"supported": False, "comment": ""}, None), ("Fine!", None)],
)
def test_the_model_can_be_asked_to_judge_too(opinion, answer):
    class Model(FakeListChatModel):
        def with_structured_output(self, schema, **options):
            return RunnableLambda(lambda prompt: opinion)

    assert write(Model(responses=[GOOD]), SOURCES, PolicySettings(model_judge=True)).answer == answer
