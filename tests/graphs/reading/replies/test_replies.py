import pytest

from graphs.reading import answer, correct, preparse, verdict
from tests.graphs.reading.branch import KAMAU, KENYA, drafts_of, table, written


def answered(note, field, reply, scene=KENYA):
    drafts = answer(preparse(reply, scene), drafts_of(note, scene), 0, field)
    return "another message" if drafts is None else written(drafts)


@pytest.mark.parametrize(
    ("note", "field", "reply", "meant"),
    table("""
    Mary paid 500 => borrower => Atieno => paid 2774 500
    Mary paid 500 => borrower => 2774 => paid 2774 500
    Mary paid 500 => borrower => the second one => paid 2774 500
    Mary paid 500 => borrower => Mary Wanjiku paid 500 => paid 4539 500
    Mary paid 500 => borrower => 9999 => paid 500 ?borrower:unknown
    Mary paid 500 => borrower => ni yule Atieno => paid 2774 500
    Mary paid 500 => borrower => 8832 => paid 8832 500 !not_understood
    Mary paid 500 => borrower => Atieno is sick => paid 2774 500 !not_understood
    received 500 => borrower => I am with Joseph => paid 8832 500 !not_understood
    Lucy paid => amount => arrears are 700 => paid 7889 700 !not_understood
    Lucy paid => amount => I have 3000 cash => paid 7889 3000 !not_understood
    Lucy paid 500 on 30/2 => date => office closed yesterday => paid 7889 500 03-10 !not_understood
    send 500 to the fundi => target => call me on 0700000512 => send +254700000512 500 !not_understood
    Lucy paid => amount => 2 => paid 7889 2 !not_understood
    Lucy paid => amount => elfu mbili => paid 7889 2000
    Lucy paid => amount => 4539 => paid 7889 4539
    Lucy paid => amount => about 700 => paid 7889 700 !hedged
    Lucy paid => amount => 4000 plus 500 advance => paid 7889 4500 advance 500
    Lucy cleared the loan => amount => she owed 2000 => paid 7889 2000
    Lucy paid 20 euros => currency => 2800 shillings at 140 => paid 7889 2800 !not_understood
    Mary paid 500 => borrower => Atieno, Wanjiku paid last week => paid 2774 500 !not_understood
    Lucy paid => amount => dont know => paid 7889
    Lucy paid 20 euros => currency => 2800 bob => paid 7889 2800
    Lucy paid 500 on 30/2 => date => yesterday => paid 7889 500 03-10
    send 500 to 07000005 => target => 0700 000 512 => send +254700000512 500
    Kamau and Lucy paid 900 => amount => Kamau 400 Lucy 500 => paid 8832 400; paid 7889 500
    Kamau 500 Lucy 400 total 1000 => total => Lucy 500 => paid 8832 500; paid 7889 500
    Kamau 500 Lucy 400 total 1000 => total => Peter 100 => paid 8832 500; paid 7889 400; paid 8015 100
    Kamau 500 Lucy 400 total 1000 => total => 900 => paid 8832 500; paid 7889 400
    0700000512 500 => intent => send it => send +254700000512 500
    """),
)
def test_an_answer_is_merged(note, field, reply, meant):
    assert answered(note, field, reply) == meant


def test_a_borrower_says_what_a_bare_sum_meant():
    assert answered("700", "intent", "nililipa jana", KAMAU) == "claims 700 03-10"
    assert answered("700", "intent", "I want to pay it", KAMAU) == "pays 700"


@pytest.mark.parametrize(
    ("note", "field", "reply"),
    table("""
    Mary paid 500 => borrower => 8015 paid 700
    Mary paid 500 => borrower => 8015 paid 500
    Mary paid 500 => borrower => 8015 500
    Mary paid 500 => borrower => Peter paid
    Mary paid 500 => borrower => Peter will pay on Friday
    Mary paid 500 => borrower => Peter absent
    Mary paid 500 => borrower => 8832 is sick
    Mary paid 500 => borrower => call 8832
    Mary paid 500 => borrower => Peter's balance?
    Mary paid 500 => borrower => Mary Atieno paid 5000, 500 of it advance
    balance => borrower => Peter came late, he paid 450
    Lucy paid => amount => 8015 paid 1000, 8832 paid 2000, Lucy paid 1500
    Lucy paid => amount => 8015 paid 700
    Lucy paid => amount => Caroline paid 700
    Lucy paid => amount => send 700 to 0700000512
    Lucy paid 500 on 30/2 => date => Peter paid yesterday
    send 500 to the fundi => target => send 700 to 0700000512
    send money to 0700000512 => amount => Lucy paid 700
    """),
)
def test_the_next_note_of_a_burst_is_no_answer(note, field, reply):
    assert answered(note, field, reply) == "another message"


@pytest.mark.parametrize(
    ("note", "reply", "meant"),
    table("""
    Lucy paid 12000 => make it 4500 => paid 7889 4500
    Lucy paid 12000 => no, yesterday => paid 7889 12000 03-10
    Lucy paid 12000 => it was Atieno => paid 2774 12000
    Lucy 500, Moraa 6500 => Moraa 6000 not 6500 => paid 7889 500; paid 1678 6000
    send 500 to 0700000512 => wrong number, 0700000521 => send +254700000521 500
    Lucy 500, Moraa 6500 => make it 4500 => another message
    Lucy paid 12000 => Lucy paid 300 => another message
    Lucy paid 12000 => sorry, Peter paid 300 => another message
    Lucy paid 12000 => Peter did not pay => another message
    Lucy paid 12000 => sorry, balance? => another message
    """),
)
def test_only_a_plain_correction_changes_a_draft(note, reply, meant):
    drafts = correct(preparse(reply, KENYA), drafts_of(note))
    assert ("another message" if drafts is None else written(drafts)) == meant


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        *((said, "yes") for said in ("Yes!", "ok, confirm", "ndio sawa", "हाँ जी", "haan kar do")),
        *((said, "no") for said in ("cancel it", "No thanks", "hapana", "नहीं", "don't send")),
        *((said, None) for said in ("ok", "asante", "👍", "yes?", "yes 4500", "no, yesterday", "yes no", "")),
    ],
)
def test_a_verdict_is_the_whole_message(said, meant):
    assert verdict(said) == meant
