"""The thread pauses with its card or question, and goes on with the value that resumes it."""

from dataclasses import replace

import pytest
from langgraph.types import Command

from graphs.conversation import thread
from ledger.store.auditing.erasure import erase_words
from ledger.store.checkpoints import HeldSaver


def interrupts(lender, who):
    graph = lender.app.conversation.copy({"checkpointer": HeldSaver(lender.app.db, who)})
    return [pause.value for pause in graph.get_state({"configurable": {"thread_id": who}}).interrupts]


def resume_with(monkeypatch, **said):
    monkeypatch.setattr(thread, "Command", lambda resume: replace(Command(), resume=resume | said))


@pytest.mark.both_databases
@pytest.mark.parametrize(("note", "kind"), [("8832 brought 12k", "card"), ("Mary paid 500", "question")])
def test_the_interrupts_value_is_what_the_sender_sees(lender, note, kind):
    (reply,) = lender.say("amina", note).replies
    (shown,) = interrupts(lender, "amina")
    assert (shown["kind"], shown["text"]) == (kind, reply["text"])
    assert shown["buttons"] == {button["data"]: button["label"] for button in reply["buttons"]}


def test_the_answer_is_taken_from_the_resume_value(lender, monkeypatch):
    assert lender.say("amina", "8832 paid").missing == ("amount",)
    resume_with(monkeypatch, text="700")
    lender.say("amina", "500")
    assert lender.booked("8832") == 700


def test_the_tap_is_taken_from_the_resume_value(lender, monkeypatch):
    (card,) = lender.say("amina", "8832 brought 12k").replies
    resume_with(monkeypatch, button=card["buttons"][-1]["data"])
    assert lender.tap("amina", "Confirm").outcome == "none"
    assert (lender.booked("8832"), interrupts(lender, "amina")) == (0, [])


def test_a_resume_value_answers_one_pause_only(lender):
    lender.say("amina", "Mary brought 12k")
    assert lender.tap("amina", "Mary Atieno").outcome == "confirm"
    assert [shown["kind"] for shown in interrupts(lender, "amina")] == ["card"]
    assert lender.booked("2774") == 0


@pytest.mark.both_databases
def test_erasure_reaches_the_words_of_a_pause(lender):
    lender.say("amina", "Mary paid 500")
    lender.wait(days=400)
    lender.run_scheduled_jobs()
    assert interrupts(lender, "amina")
    lender.wait(days=10)
    erase_words(lender.app.db, lender.clock())
    assert interrupts(lender, "amina") == []
    assert lender.say("amina", "8832 paid 500").outcome == "done"
