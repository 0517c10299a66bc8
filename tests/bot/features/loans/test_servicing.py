"""What a transcript cannot show of a loan's life: its files, its accounts, and the days that follow."""

from decimal import Decimal

import pytest

from bot.features.reports.views import loan_view
from ledger.journal import BRANCH, FEE_INCOME, INSURANCE_PAYABLE, TAX_PAYABLE
from ledger.payments import DISBURSING
from ledger.store.accounting import journal, standings
from ledger.store.identity import accounts
from ledger.store.identity.accounts import ChatAccount
from ledger.store.lending import loans
from tests.gateway_lender import connect_gateway
from tests.lender import NOW
from tests.live import go_live
from tests.servers.daraja import Daraja
from tests.servers.own_system import OwnSystem
from tests.transcript import Stage

PRODUCT = {"annual_rate_percent": 24, "interest_method": "flat", "processing_fee_percent": 3, "fee_tax_percent": 20}


def view(lender, borrower):
    (loan,) = loans.current(lender.app.db, borrower)
    return loan_view(lender.app.person(borrower), loan, lender.clock().date())


def files_sent(lender):
    sent = []
    lender.app.before_commit.append(lambda uow: sent.extend(message for message in uow.messages if message.file))
    return sent


def test_each_charge_has_its_account_and_a_cancellation_takes_them_back(lender):
    def balances():
        accounts = (BRANCH, FEE_INCOME, INSURANCE_PAYABLE, TAX_PAYABLE)
        return [journal.balance(lender.app.db, account, "KES").major for account in accounts]

    lender.restart(products={"duka": PRODUCT | {"insurance_percent": 1, "financed_charges": ["insurance"]}})
    before, approved = balances(), "\namina taps Confirm\nwekesa taps Approve"
    Stage(lender).play(f"amina: new loan Jane Akinyi, 10,000 product duka, 6 months, cash{approved}")
    assert [now - then for now, then in zip(balances(), before, strict=True)] == [-9640, -300, -100, -60]
    assert (view(lender, "9306")["principal"], view(lender, "9306")["net_disbursed"]) == ("10100.00", "9640.00")
    Stage(lender).play(f"amina: cancel loan 9306{approved}")
    assert (balances(), view(lender, "9306")["cancelled"]) == (before, True)


def test_the_key_facts_are_a_file_in_the_borrowers_language(lender):
    lender.say("8832", "language sw")
    sent = files_sent(lender)
    Stage(lender).play(
        "amina: new loan 8832, 12,000 at 24% flat, 12 months, cash\namina taps Confirm\nwekesa taps Approve"
    )
    (text,) = {message.file.content.decode("utf-8-sig") for message in sent}
    assert {message.to for message in sent} == {"8832", "amina"}
    assert (text.count("KES 1,240 (deni kuu KES 1,000, riba KES 240)"), "(APR): 41.70%" in text) == (12, True)


def test_nobody_is_reminded_or_fined_after_their_death(lender):
    go_live(lender)
    Stage(lender).play("amina: new loan Lucy Auma 0700 000 099, 10,000 at 26% flat, 10 weeks, cash\namina taps Confirm")
    lender.tap("wekesa", "Approve")
    lender.wait(days=6)
    lender.say("amina", "Lucy died yesterday")
    reminded = {message["to"] for message in lender.run_scheduled_jobs()}
    assert "8630" in reminded and "9306" not in reminded
    lender.wait(days=6)
    assert view(lender, "9306")["penalties"] == "100.00"
    lender.tap("wekesa", "Confirm")
    lender.wait(days=90)
    assert [view(lender, "9306")[key] for key in ("penalties", "outstanding")] == ["0.00", "10035.71"]


def test_a_waiver_forgives_the_late_fee_that_is_still_owed(lender):
    go_live(lender)
    Stage(lender).play("amina: new loan Lucy Auma, 10,000 at 26% flat, 10 weeks, cash\namina taps Confirm")
    lender.tap("wekesa", "Approve")
    lender.wait(days=19)
    Stage(lender).play("""
amina: 9306 paid 1,000
bot: late fees of KES 100
wekesa: waive 9306 penalty, she was ill
wekesa taps Confirm
wekesa: waive 9306 penalty, she was ill
bot: owes no late fees
""")
    assert view(lender, "9306")["outstanding"] == "9600.00"


def test_the_approval_names_the_officer_whose_phone_it_is(lender):
    with lender.app.db.transaction() as conn:
        accounts.link(conn, ChatAccount("whatsapp", "254700000077"), "amina", NOW)
    Stage(lender).play("""
amina: new loan Jane Akinyi 0700 000 077, 12,000 at 24% flat, 4 months, mpesa
amina taps Confirm
bot to wekesa: the phone of a staff member, amina
""")


@pytest.mark.both_databases
def test_a_top_up_whose_payout_comes_back_is_cancelled_and_the_old_loan_runs_again(lender):
    with connect_gateway(go_live(lender), OwnSystem) as connected:
        connected.say("amina", "top up 8832 by 50,000, mpesa, less 2% processing fee")
        connected.tap("amina", "Confirm")
        connected.tap("wekesa", "Approve")
        connected.hear()
        assert (connected.with_gateway(), connected.balance(DISBURSING)) == (Decimal("-48162.14"), 0)
        connected.gateway.reverse(connected.gateway.payouts[0])
        connected.hear(*connected.withhold())
        connected.tap("wekesa", "Cancel the loan")
        assert (connected.with_gateway(), connected.balance(DISBURSING), connected.balance(FEE_INCOME)) == (0, 0, 0)
        assert view(connected.lender, "8832")["outstanding"] == "49500.00"


def test_a_borrower_who_pays_the_quote_by_m_pesa_closes_the_loan(lender):
    with connect_gateway(lender, Daraja) as connected:
        connected.say("8832", "I want to pay off my loan")
        (prompt,) = connected.gateway.prompts.values()
        connected.gateway.answer_prompts()
        connected.hear()
        closed = view(connected.lender, "8832")
        assert (prompt["Amount"], closed["outstanding"], closed["overpaid"]) == (41_893, "0.00", "0.14")


def test_a_correction_leaves_the_reports_of_earlier_days_as_they_were(lender):
    def principal_on(day):
        rows = standings.on(lender.app.db, standings.Scope(), day)
        return [row.principal_outstanding for row in rows if row.borrower == "9306"]

    approved = "\namina taps Confirm\nwekesa taps Approve"
    Stage(lender).play(f"amina: new loan Jane Akinyi, 20,000 at 24% flat, 12 months, cash{approved}")
    lender.wait(days=2)
    Stage(lender).play(f"amina: loan 9306 should be 15,000 not 20,000{approved}")
    assert (principal_on(NOW.date()), principal_on(lender.clock().date())) == ([20_000_00], [15_000_00])
