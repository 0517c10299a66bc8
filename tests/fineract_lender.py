"""The demo's lender with one more branch, Nakuru, whose loans a stand-in Fineract keeps."""

from datetime import date

import pytest

from bot.features.fineract.pull import pull
from bot.features.fineract.reconciliation import reconcile
from bot.gateways.fineract import client
from ledger.people import Person
from ledger.store.identity import people
from ledger.store.lending import loans
from tests.gateway_lender import GatewayLender
from tests.servers.fineract import Fineract
from tests.servers.loopback import on_loopback

ROSE, SUPERVISOR = "Rose Chebet", "kiptoo"


class FineractLender(GatewayLender):
    """5101 owes 12 instalments of 1,130 from 5 January, and paid the first at the counter. 5102 is not due yet."""

    def __init__(self, lender, fineract, origin):
        super().__init__(lender, None, origin, None, None)
        self.fineract = fineract
        wanjiku = fineract.add_client("Wanjiku Mwangi", "5101", mobileNo="0722 510 100")
        self.loan = fineract.lend(wanjiku, 12_000, date(2025, 12, 5))
        self.at_counter = fineract.enter(self.loan, 1130, date(2026, 1, 5))
        self.other = fineract.lend(fineract.add_client("Barasa Simiyu", "5102"), 6000, date(2026, 3, 1), months=6)
        fineract.add_group("Umoja", wanjiku)
        with self.db.transaction() as conn:
            people.add_branch(conn, "nakuru", "KE")
            people.add(conn, [Person(SUPERVISOR, SUPERVISOR, "supervisor", "nakuru", "KE")])
        self.set(**fineract.settings(origin))

    @property
    def db(self):
        return self.lender.app.db

    def set(self, **values):
        app = self.lender.app
        app.settings = app.settings.model_validate(
            dict(app.settings) | {"fineract": dict(app.settings.fineract) | values}
        )

    def pull(self, every_loan=True, **options):
        self.lender.wait(seconds=1)
        pulled = pull(self.lender.app, every_loan=every_loan, **options)
        self.work()
        return pulled

    def wait(self, **time):
        self.lender.wait(**time)
        self.work()

    def copy(self, borrower="5101"):
        return loans.of_borrower(self.db, borrower)[-1]

    def owed(self, borrower="5101"):
        return self.copy(borrower).latest().outstanding.major

    def there(self):
        """Fineract's repayments on 5101's loan since the first. A reversed one is negative."""
        return [one.cents / (-100 if one.is_reversed else 100) for one in self.loan.transactions[1:]]

    def disagreements(self):
        found = reconcile(self.lender.app, lambda done, total: None).disagreements
        return {one.loan_id: " ".join(one.reasons) for one in found}


@pytest.fixture(scope="session")
def fineract_server():
    """One port for all tests, since a server takes a tenth of a second to stop."""
    serving = []

    async def site(scope, receive, send):
        if scope["type"] == "http":
            await serving[-1].site(scope, receive, send)

    with on_loopback(site) as origin:
        yield serving, origin


@pytest.fixture
def unsynced(lender, fineract_server, monkeypatch):
    monkeypatch.setattr(client, "FIRST_PAUSE_S", 0)
    serving, origin = fineract_server
    serving[:] = [Fineract(lender.clock)]
    return FineractLender(lender, serving[0], origin)


@pytest.fixture
def front(unsynced):
    unsynced.pull()
    return unsynced
