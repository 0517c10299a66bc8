from dataclasses import replace
from datetime import date

from ledger.journal import BRANCH, OVERPAYMENTS, PORTFOLIO, balances
from ledger.loan import Adjustment, Loan, Repayment
from ledger.money import Money
from tests.ledger.loans import terms

DAY = date(2026, 6, 1)
AGREED = Loan(1, "8832", "nairobi", terms())
OWED = AGREED.latest().outstanding


def refunded(*paid):
    repayments = tuple(Repayment(1, amount, DAY, BRANCH, "amina", None, id=1) for amount in paid)
    return replace(AGREED, repayments=repayments, adjustments=(Adjustment("refund", DAY, 500_00, after_receipt=1),))


def test_a_refund_closes_an_overpaid_loan():
    position = refunded(OWED + Money.of(500, "KES")).latest()
    assert (position.status, position.paid, balances(position)[OVERPAYMENTS]) == ("closed", OWED, 0)


def test_a_refund_of_money_that_was_then_reversed_is_owed_back():
    position = refunded(OWED + Money.of(200, "KES")).latest()
    assert (position.status, position.outstanding.major, balances(position)[PORTFOLIO]) == ("open", 300, 300_00)
