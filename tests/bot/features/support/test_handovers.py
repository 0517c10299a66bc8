import pytest

from bot.features.support import accused, handovers
from bot.messages import Incoming
from bot.turns.direct import converse
from config.errors import UserError
from ledger.store.auditing import audit, conversations
from ledger.store.auditing.audit_queries import visible_to


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("Amina's friend took it", ["amina"]),
        ("the supervisor shouted at me", ["wekesa"]),
        ("tell the manager to stop calling my mother", ["wekesa"]),
        ("meneja alinitukana", ["wekesa"]),
        ("मैनेजर ने रिश्वत माँगी", ["wekesa"]),
        ("I want to talk to the manager", []),
        ("nataka kuongea na msimamizi", []),
        ("manager se baat karni hai", []),
        ("deepa is in another branch", []),
    ],
)
def test_whom_words_are_about(lender, words, named):
    assert accused.named_in(lender.app.db, words, lender.app.person("8832")) == named


@pytest.mark.both_databases
def test_staff_read_answer_and_close_one_hand_over(lender):
    app, wekesa = lender.app, lender.app.person("wekesa")
    lender.say("8832", "balance")
    lender.say("8832", "your officer was rude to me")
    (complaint,) = handovers.open_for(app.db, wekesa, app.clock())
    with pytest.raises(UserError), app.unit_of_work("deepa") as uow:
        handovers.answer(uow, complaint, app.person("deepa"), "hello")
    with app.unit_of_work("wekesa") as uow:
        handovers.answer(uow, complaint, wekesa, "When was that?")
    lender.say("8832", "on Monday,\nat the market")

    lines = conversations.of(app.db, complaint)
    assert [(line.by, line.words) for line in lines if line.by] == [
        ("8832", "balance"),
        ("8832", "your officer was rude to me"),
        ("wekesa", "When was that?"),
        ("8832", "on Monday,\nat the market"),
    ]
    assert sum(line.by is None for line in lines) == 3
    with app.unit_of_work("wekesa") as uow:
        handovers.close(uow, complaint, wekesa)
    assert handovers.open_for(app.db, wekesa, app.clock()) == []


def test_a_supervisor_cannot_read_a_complaint_about_them_in_the_audit_log(lender):
    for words in ("wekesa asked me for a bribe", "it was a bribe of 500", "balance"):
        lender.say("8832", words)

    def texts(reader):
        return " ".join(
            row["text"] or "" for row in audit.after(lender.app.db, 0, visible_to(lender.app.person(reader)))
        )

    assert ("bribe" in texts("wekesa"), "bribe of 500" in texts("admin")) == (False, True)


def test_words_that_come_with_a_tap_on_decline_are_its_reason(lender):
    lender.say("amina", "8832 paid 700 on 20/02/2026")
    tap = {"button": lender.button("wekesa", "Decline"), "text": "no slip", "sent_at": lender.clock()}
    answer = converse(lender.app, Incoming(channel="console", key="1", person="wekesa", **tap))
    assert answer.replies[-1]["text"].endswith("Their reason: no slip")
