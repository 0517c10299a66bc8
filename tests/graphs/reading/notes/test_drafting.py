from dataclasses import replace

import pytest

from graphs.reading import Roster, preparse, read
from tests.graphs.reading.branch import INDIA, KAMAU, KENYA, KENYANS, RAMESH, drafts_of, reading, table

MONEY = {"record_repayment", "claim_repayment", "pay_loan", "send_payment", "reverse_repayment"}


@pytest.mark.parametrize(
    ("said", "meant"),
    table(r"""
    8832:3000 => paid 8832 3000
    UCB1AAAAA3 is for 8015 => paid 8015 UCB1AAAAA3
    pay 500 to 0700 000 512 on delivery => send +254700000512 500
    pay 500 to 0700 000 512 3 times => send +254700000512 500
    pay 500 to 0700 000 512 for each of 3 bags => send +254700000512 500
    Lucy psid 500 ystrdy => paid 7889 500 03-10
    Lucy ame-pay 2k => paid 7889 2000
    nimepewa 500 na Lucy => paid 7889 500
    Peter amemlipia Lucy 2000 => paid 7889 2000
    Peter paid 2000 on behalf of Lucy => paid 7889 2000
    Lucy paid 2000 out of 3500 => paid 7889 2000
    Lucy paid 5000 including 500 advance => paid 7889 5000 advance 500
    Lucy 4000 + 500 advance => paid 7889 4500 advance 500
    Lucy paid 5000, 4500 for this month and the rest is advance => paid 7889 5000 advance 500
    Lucy paid 2000 balance on friday => paid 7889 2000; remind 7889 03-13
    Lucy promised 3000 but brought 2000 => paid 7889 2000
    Kamau paid 500 I mean Lucy => paid 7889 500
    Lucy paid 500 yesterday sorry Monday => paid 7889 500 03-09
    Peter, I mean Lucy paid 500 => paid 7889 500
    Lucy promises 4000 on Monday once her container is cleared => remind 7889 4000 03-16
    Lucy paid 2000 strike that 2500 => paid 7889 2500
    Lucy sold her maize on Monday. She paid 500 => paid 7889 500 ?date:ambiguous
    Lucy paid 2000, she paid 2500 => paid 7889 ?amount:ambiguous
    Lucy paid 1400 and Peter also paid => paid 7889 1400; paid 8015
    The husband to Lucy has brought 1000 => paid 7889 1000
    Lucy says she sent 1500 but I only see 1400 => paid 7889 ?amount:ambiguous
    Lucy paid 1400, or was it Peter => paid 1400 ?borrower:ambiguous
    Lucy paid 1400 yesterday, Monday => paid 7889 1400 ?date:ambiguous
    Lucy paid 50 in dollars => paid 7889 USD 50
    Lucy's 500 should be 5000 => unclear 7889 5000 ?intent:ambiguous
    Day summary\nLucy 500\nPeter 300\nCash in hand 800 => paid 7889 500; paid 8015 300
    Lucy 500\nPeter 300\ncollected 900 => paid 7889 500 ?total:total; paid 8015 300
    Tabaka group leo: Lucy 500, Peter 300 => paid 7889 500; paid 8015 300
    Joe Kamau 8832 paid 500 => paid 8832 500
    Lucy alilipa 500 wiki jana => paid 7889 500 ?date:ambiguous
    Lucy alilipa 500 Ijumaa wiki jana => paid 7889 500 03-06
    Lucy paid like 500 => paid 7889 500 !hedged
    Lucy paid her instalment => paid 7889 ?amount:instalment
    Lucy cleared the loan => paid 7889 ?amount:balance
    Lucy paid 500 last week => paid 7889 500 ?date:ambiguous
    Lucy paid 20 euros => paid 7889 EUR 20
    9999 amelipa 500 => paid 500 ?borrower:unknown
    Lucy (8015) paid 500 => paid 500 ?borrower:disagree
    Jana Kamau alilipa 3000 na Lucy 2000 => paid 8832 3000 03-10; paid 7889 2000 03-10
    500 each from Kamau and Lucy => paid 8832 500; paid 7889 500
    Kamau and Lucy paid 900 => paid 8832 ?amount:ambiguous; paid 7889 ?amount:ambiguous
    Paid:\nKamau 500\nPeter 0\nMoraa 300\nNot paid:\nLucy 400 => paid 8832 500; paid 1678 300
    Attendance: 4/5\nKamau 500\nLucy 400 => paid 8832 500; paid 7889 400
    Lucy paid 1570\n*1750 => paid 7889 1750
    Lucy paid 3,500 (three thousand five hundred) => paid 7889 3500
    Lucy paid 3,500 (three thousand eight hundred) => paid 7889 ?amount:ambiguous
    Lucy paid 1500 (500 x 2, 100 x 5) => paid 7889 1500
    Lucy gave 3000, I returned 200 change, so her repayment is 2800 => paid 7889 2800
    The overdue 2600 has been recovered from Lucy => paid 7889 2600
    Lucy paid 500 on Monday but my phone was off => paid 7889 500 03-09
    Lucy amefika ofisi na 1850 => paid 7889 1850
    Promised for Friday:\nKamau 500\nLucy 400 => remind 8832 500 03-13; remind 7889 400 03-13
    Kamau 500 Lucy 400 total 1000 => paid 8832 500 ?total:total; paid 7889 400
    Lucy's 500 was double posted, remove one => reverse 7889 500
    send 500 each to 0700000512 and 0700000513 => send +254700000512 500; send +254700000513 500
    pay 500 to till 512345 => send 512345 500
    0700000512 500 => unclear +254700000512 500 ?intent:ambiguous
    Peter came and gave me 1500, it is Lucy's instalment => paid 7889 1500
    Lucy is sick so Peter brought her instalment of 1500 => paid 7889 1500
    Lucy sent Peter with 1500 => paid 7889 1500
    Peter handed me 1500 from Lucy => paid 7889 1500
    Peter gave me 3500, 2000 is his and 1500 is Lucy's => paid 8015 2000; paid 7889 1500
    Peter gave me 3500, 1500 of it for Lucy => paid 8015 2000; paid 7889 1500
    Kamau and Lucy paid 400 and 500 respectively => paid 8832 400; paid 7889 500
    Mary (Atieno not Wanjiku) paid 500 => paid 2774 500
    Name: Lucy\nPrincipal: 50,000\nDue: 5,450\nCollected: 3,000 => paid 7889 3000
    Client: Lucy. Stock value: 9,000. Collected: nil =>
    Lucy due 5450 paid 5000\nGrace due 3580 paid 0 => paid 7889 5000
    I wish to report that Mr. Kamau (A/C 8832) has today remitted KES 7,640.00 => paid 8832 7640
    Lucy 500, Peter 300, Grace 400. Sorry, Peter is 350 => paid 7889 500; paid 8015 350; paid 8630 400
    Lucy 500, Peter 300. Lucy 550 not 500 => paid 7889 550; paid 8015 300
    Lucy 500, Peter 300. The first one is 550 => paid 7889 550; paid 8015 300
    Lucy 500, Peter 300. It is Grace not Peter => paid 7889 500; paid 8630 300
    Lucy 500, Peter 300, Grace 400. Remove Peter => paid 7889 500; paid 8630 400
    Lucy 500\nPeter ditto => paid 7889 500; paid 8015 500
    YESTERDAY. LUCY 500. PETER 300. => paid 7889 500 03-10; paid 8015 300 03-10
    Lucy 500\nPeter 300\nMonday => paid 7889 500 03-09; paid 8015 300 03-09
    Defaulters. Lucy 500. Peter 300. =>
    Lucy paid five thousand and five hundred of that is for next month => paid 7889 5000 advance 500
    Lucypaid500 => paid 7889 500
    Lucy amelipaelfumbili => paid 7889 2000
    Lucy paid 3,OOO => paid 7889 3000
    Lucy paid too thousand => paid 7889 2000
    Lucy gave two 1000 notes and one 500 => paid 7889 2500
    Lucy amenipa noti tatu za mia mbili => paid 7889 600
    Lucy paid 1500 (500 x 4) => paid 7889 ?amount:ambiguous
    Lucy amelipa milion mbili => paid 7889 2000000
    send 500 to 0700.000.512 => send +254700000512 500
    send 500 to +254 (0) 700 000 512 => send +254700000512 500
    They say Lucy paid 500 but I have received nothing => unclear 7889 500 ?intent:unknown
    Lucy ataenda kanisani jumapili =>
    is Lucy up to date => status 7889
    can a guarantor be a cousin => policy
    Lucy paid 500. do we insure goats? => paid 7889 500; policy 7889
    niunganishe na meneja => human
    """),
)
def test_an_officer_in_kenya(said, meant):
    assert reading(said) == meant


@pytest.mark.parametrize(
    ("said", "meant"),
    table("""
    Ramesh ne 3000 nahi 3500 diye => paid 7490 3500
    Ramesh ne 3000 me se 2000 diye => paid 7490 2000
    Ramesh ki taraf se Suresh ne 500 diye => paid 7490 500
    Ramesh ki kist 3800 thi lekin 2000 hi di => paid 7490 2000
    Ramesh ki kist 1800 h pr 1000 hi diya => paid 7490 1000
    Ramesh ke 1740 aur Suresh ke 1520, dono aa gaye => paid 7490 1740; paid 7078 1520
    607058273641 Ramesh 4200 => paid 7490 4200 607058273641
    Ramesh ka paytm aaya 2480 ref 6070 1184 9927 => paid 7490 2480 607011849927
    Ramesh 1200 diye.. nai nai 1400 diye => paid 7490 1400
    Ramesh 950 nikaal ke diya => paid 7490 950
    Ramesh 500, Suresh 300, baaki koi nahi aaya => paid 7490 500; paid 7078 300
    Ramesh ne do teen hazaar diye => paid 7490 ?amount:ambiguous
    रमेश ने तीन हजार दिए जिसमें से पाँच सौ अगली किस्त के हैं => paid 7490 3000 advance 500
    Ramesh 500 aur Suresh 600 kal denge => remind 7490 500 03-12; remind 7078 600 03-12
    रमेश की 500 वाली एंट्री हटा दो => reverse 7490 500
    Ramesh ne 200 ke 6 note diye => paid 7490 1200
    lakshmine aathhazaar diye => paid 4390 8000
    Ramesh ne 500 diye, phir wapas le gaya =>
    pay upi://pay?pa=Shop@ybl&am=250 => send shop@ybl 250
    pay 200 upi://pay?pa=shop@ybl&am=250 => send shop@ybl ?amount:disagree
    """),
)
def test_an_officer_in_india(said, meant):
    assert reading(said, INDIA) == meant


@pytest.mark.parametrize(
    ("said", "meant"),
    table("""
    my husband Peter paid 500 for me => claims 500
    can I pay 2000 now? => pays 2000
    I can only pay 1000 => remind 1000
    nipee hadi Ijumaa => remind 03-13
    naomba umtumie muuzaji wangu 2000, namba yake 0700000512 => send +254700000512 2000
    I want to pay 2000, his number is 0700000512 => send +254700000512 2000
    nimelipa 500 tayari => claims 500
    I paid 60 => claims 60
    I wish to inform you that I have paid 2000 => claims 2000
    2000 bhar chuka hu => claims 2000
    leo sina kitu kesho nitaleta 450 => remind 450 03-12
    Scan the QR code to pay 500 to john@paytm => send john@paytm 500
    pay my loan 500 to john@paytm => send john@paytm 500
    I paid 500 to Uzima Credit => claims 500
    nitaenda kanisani jumapili =>
    700 => unclear 700 ?intent:ambiguous
    balance 7889 => status 7889
    """),
)
def test_a_borrower(said, meant):
    assert reading(said, KAMAU) == meant


@pytest.mark.parametrize(
    ("scene", "said"),
    [
        (KENYA, "Kamau owes 3000, Lucy 2000"),
        (KENYA, "Kamau paid his supplier 3000"),
        (KENYA, "Kamau has paid 30000 so far"),
        (KENYA, "Kamau angelipa 3000"),
        (KENYA, "Lucy amekataa kulipa 500"),
        (KENYA, "I gave Lucy 500"),
        (KENYA, "Lucy alikuja na 500 lakini sijachukua kitu"),
        (KENYA, "Lucy got 3000 from her chama"),
        (KENYA, "Lucy ametumiwa 3000 na mwanawe"),
        (KENYA, "Lucy paid 3000?"),
        (KENYA, "Lucy paid 3000. dont book it yet"),
        (KENYA, "went to collect 500 from Lucy"),
        (KENYA, "should I send 500 to 0700000512?"),
        (KENYA, "send 500 to 0700000512 if he calls"),
        (KENYA, "send 500 to 0700000512. no wait, cancel"),
        (KENYA, "I sent 500 to 0700000512"),
        (KENYA, "Lucy says the council took 500 from her"),
        (INDIA, "Ramesh wala 4000 reverse mat karna"),
        (INDIA, "kal ki demand sheet:\nRamesh 1380\nSuresh 1180"),
        (INDIA, "Ramesh ko 500 diye"),
        (INDIA, "9000000512 pe 500 bhejna tha"),
        (KAMAU, "I received 5000 from my brother"),
        (KAMAU, "I paid 300 twice at the restaurant"),
        (KAMAU, "give me my money back"),
        (RAMESH, "किस्त देर से देने पर क्या होगा?"),
    ],
)
def test_no_money_moves(scene, said):
    assert not MONEY & {draft.type for draft in drafts_of(said, scene)}


@pytest.mark.parametrize(
    ("said", "meant"),
    table("""
    8832 paid 4539 => paid 8832 4539
    5000 3000 => paid 5000 3000
    got 2700 from 8015 => paid 8015 2700
    Lucy paid 1500, the remaining 1230 she will bring Friday => paid 7889 1500; remind 7889 1230 03-13
    send 1600 to 0700000512, no make that 1800 => send +254700000512 1800
    """),
)
def test_where_every_sum_is_also_an_id(said, meant):
    people = {str(id_): "Made Up" for id_ in range(1000, 10_000)} | KENYANS
    assert reading(said, replace(KENYA, roster=Roster(people.items()))) == meant


RECEIPT = "TCZ9XQ4L2M Confirmed. Ksh900.00 sent to {} for account 7889 on 10/3/26 at 6:12 PM."


def test_a_pasted_receipt():
    assert reading(RECEIPT.format("UMOJA CREDIT")) == "paid 7889 900.00 03-10 TCZ9XQ4L2M"
    assert reading(RECEIPT.format("CITY BUTCHERY")).endswith("!other_payee")
    assert "?amount:disagree" in reading("Lucy paid 950 " + RECEIPT.format("UMOJA CREDIT"))


@pytest.mark.parametrize("name", ["Ali", "Tatu", "Will", "Mark"])
def test_a_name_that_is_also_a_word(name):
    scene = replace(KENYA, roster=Roster([("5120", f"{name} Hassan")]))
    assert reading(f"{name} paid 2000", scene) == "paid 5120 2000"


def test_a_payment_keeps_its_purpose_and_account():
    (draft,) = drafts_of("pay 1200 to paybill 888880 account 45678 for water")
    assert (draft.method, draft.details) == ("paybill", {"account": "45678", "purpose": "water"})


@pytest.mark.parametrize(
    ("said", "remark"),
    table("""
    good morning => greeting
    asante sana => thanks
    Lucy hajalipa => no_money_moved
    pay upi://mandate?pa=shop@ybl&am=250 => unsafe_code
    """),
)
def test_a_message_with_no_action_is_named(said, remark):
    found = read(preparse(said, KENYA))
    assert (found.drafts, found.remark) == ((), remark)
