import pytest

from bot.features.learning import service
from config.errors import UserError
from graphs.reading.router import FILE, Router, shipped, training
from ledger.store.messaging import examples


@pytest.fixture
def few_examples(monkeypatch):
    pytest.importorskip("sklearn", reason="training needs the train extra")
    kept = [one for one in training.shipped_examples() if one.label in ("none", "loan_status", "list_arrears")][::8]
    monkeypatch.setattr(training, "shipped_examples", lambda: iter(kept))


def waiting(lender):
    return examples.in_state(lender.app.db, "proposed")


def accept(lender, number, label=None):
    with lender.app.unit_of_work("cli") as uow:
        service.accept(uow, number, label)


def propose(lender, texts):
    sender = lender.app.person("amina")
    with lender.app.unit_of_work("cli") as uow:
        for number, text in enumerate(texts):
            examples.propose(uow.conn, str(number), sender, text, uow.now)


def test_a_tap_carries_on_with_the_words_and_is_listed_without_their_names(lender):
    knows_nothing = Router(shipped().weights | {"features": {}, "intercepts": [0] * len(shipped().weights["labels"])})
    lender.app.router = lambda: knows_nothing
    answer = lender.say("amina", "that matter of Grace")
    assert (answer.outcome, len(answer.replies[0]["buttons"])) == ("ask", 3)
    assert [(one.text, one.label) for one in waiting(lender)] == [("that matter of {borrower}", None)]
    (tapped,) = lender.say("amina", button=answer.replies[0]["buttons"][0]["data"]).actions
    assert tapped["borrower"] == "8630"
    assert [one.label.partition(".")[0] for one in waiting(lender)] == [tapped["type"]]


def test_an_accepted_example_is_understood_after_training(lender, few_examples):
    assert lender.say("amina", "zumba kwela report").actions != ({"type": "list_arrears"},)
    propose(lender, ["zumba kwela"])
    (proposed,) = waiting(lender)
    with pytest.raises(UserError, match="one of these labels"):
        accept(lender, proposed.id)
    accept(lender, proposed.id, "list_arrears")
    trained = service.train(lender.app.db, lender.home)
    assert (trained.before.own, trained.after.own, trained.is_kept) == (0, 1, True)
    assert lender.say("amina", "zumba kwela report").actions == ({"type": "list_arrears"},)


def test_a_worse_router_is_not_kept(lender, few_examples):
    propose(lender, [f"{one.text} ." for one in training.shipped_examples() if one.label != "none"])
    for proposed in waiting(lender):
        accept(lender, proposed.id, "none")
    assert not service.train(lender.app.db, lender.home).is_kept
    assert not (lender.home / FILE).exists()
