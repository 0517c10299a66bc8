"""Fineract's records, with only the fields that are used. It leaves out what is null, so nearly all are optional."""

from datetime import date
from decimal import Decimal
from typing import Annotated, Any

from pydantic import AliasChoices, AliasPath, BeforeValidator, ConfigDict, Field
from pydantic.alias_generators import to_camel

from bot.gateways.http import Body, Text
from ledger.money import LARGEST_SUM, rounded

# A loan's `status.id`.
ACTIVE = (300, 303, 304)  # the last two while its client is moving to another office
WRITTEN_OFF = 601
OVERPAID = 700
DISBURSED = (*ACTIVE, 600, WRITTEN_OFF, 602, OVERPAID)

# The kinds of transaction that are a borrower's money, by `type.id` and by the flag that says the same.
RECOVERY = {8: "recoveryRepayment"}
REPAYMENTS = {2: "repayment", 28: "downPayment", **RECOVERY}


def _day(given: Any) -> Any:
    """Most dates come as [2026, 1, 5], and some as "2026-01-05"."""
    return "{:0>4}-{:0>2}-{:0>2}".format(*given) if isinstance(given, list) and len(given) == 3 else given


def _minor(major: Any) -> int:
    try:
        if abs(Decimal(major)) <= LARGEST_SUM:
            return rounded(Decimal(major) * 100)
    except (ArithmeticError, TypeError, ValueError):
        pass
    raise ValueError(f"not a sum of up to {LARGEST_SUM:,}")


Day = Annotated[date, BeforeValidator(_day)]
Minor = Annotated[int, BeforeValidator(_minor)]
Id = Annotated[int, Field(ge=0, lt=2**63)]


class Record(Body):
    model_config = ConfigDict(alias_generator=to_camel)


class Office(Record):
    id: Id
    name: Text = ""


class Named(Record):
    id: Id
    office_id: Id | None = None
    external_id: Text = ""
    display_name: Text = Field("", validation_alias=AliasChoices("displayName", "fullname", "name"))
    firstname: Text = ""
    lastname: Text = ""

    @property
    def full_name(self) -> str:
        return f"{self.firstname} {self.lastname}".strip()


class Staff(Named):
    is_active: bool = True


class Client(Named):
    """A group has the same fields, and can hold a loan too."""

    account_no: Text = ""
    mobile_no: Text = ""
    staff_id: Id | None = None
    active: bool = True


class Group(Client):
    client_members: tuple[Named, ...] = ()


class Period(Record):
    period: int | None = None  # none on a disbursement's row
    due_date: Day
    complete: bool = False
    total_outstanding_for_period: Minor | None = None
    principal_due: Minor = 0
    principal_paid: Minor | None = None
    principal_outstanding: Minor | None = None
    interest_due: Minor = 0
    interest_paid: Minor | None = None
    fee_charges_due: Minor = 0
    fee_charges_paid: Minor = 0
    penalty_charges_due: Minor = 0
    penalty_charges_paid: Minor | None = None
    penalty_charges_outstanding: Minor | None = None


class Transaction(Record):
    id: Id
    type: dict[str, Any] = {}
    date: Day
    amount: Minor = 0
    external_id: Text = ""
    receipt_number: Text = Field("", validation_alias=AliasPath("paymentDetailData", "receiptNumber"))
    manually_reversed: bool = False
    reversed_on_date: Day | None = None

    @property
    def stands(self) -> bool:
        return not (self.manually_reversed or self.reversed_on_date)

    def is_one_of(self, kinds: dict[int, str]) -> bool:
        code = str(self.type.get("code")).rpartition(".")[2]
        return any(self.type.get("id") == id or self.type.get(flag) or code == flag for id, flag in kinds.items())


class Summary(Record):
    total_outstanding: Minor | None = None
    total_repayment: Minor | None = None
    principal_disbursed: Minor | None = None
    principal_outstanding: Minor | None = None
    principal_written_off: Minor | None = None


class ListedLoan(Record):
    id: Id
    account_no: Text = ""
    status: int = Field(validation_alias=AliasPath("status", "id"))
    currency: Text = Field(
        "", validation_alias=AliasChoices(AliasPath("currency", "code"), AliasPath("summary", "currency", "code"))
    )
    client_id: Id | None = None
    group_id: Id | None = Field(None, validation_alias=AliasChoices(AliasPath("group", "id"), "groupId"))
    loan_officer_id: Id | None = None
    summary: Summary = Summary()

    @property
    def totals(self) -> str:
        """What both the list of loans and the loan itself show, and nearly any change to it moves."""
        summary = self.summary
        return f"{self.status} {summary.total_outstanding} {summary.principal_outstanding} {summary.total_repayment}"


class WholeLoan(ListedLoan):
    principal: Minor | None = None
    total_overpaid: Minor | None = None
    loan_product_name: Text = ""
    annual_interest_rate: Annotated[Decimal, Field(ge=0, le=10_000)] = Decimal(0)
    interest_type: int = Field(0, validation_alias=AliasPath("interestType", "id"))  # 1 is flat
    disbursed_on: Day | None = Field(None, validation_alias=AliasPath("timeline", "actualDisbursementDate"))
    periods: tuple[Period, ...] = Field((), validation_alias=AliasPath("repaymentSchedule", "periods"))
    transactions: tuple[Transaction, ...] = ()

    @property
    def repayments(self) -> list[Transaction]:
        """Reversed ones too, oldest first."""
        paid = (one for one in self.transactions if one.amount > 0 and one.is_one_of(REPAYMENTS))
        return sorted(paid, key=lambda one: (one.date, one.id))
