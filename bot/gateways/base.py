"""What a gateway must do. It knows its service's wire format and limits, and writes nothing in the book."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import reduce
from typing import Any, ClassVar

from bot.core.context import AppContext
from config.compatibility import formerly
from config.errors import UserError
from config.settings import Settings
from ledger.confirmations import Confirmation, Prompt
from ledger.money import Money
from ledger.payments import Payment, PaymentState
from ledger.people import Person

WRONG_PIN = "wrong PIN"  # as the reason why a prompt failed


class Unreachable(Exception):
    """The call certainly had no effect, and can be made later."""


class Throttled(Unreachable):
    """The gateway is getting too many calls, so the same one may work in a moment."""


class GatewayError(Exception):
    """The call gave no usable answer. It may have had its effect."""


class UnknownPayment(Exception):
    """The gateway has no payment under this key."""


@dataclass(frozen=True, slots=True)
class Status:
    """What a gateway says of a payment or a prompt."""

    state: PaymentState
    receipt: str | None = None
    reason: str = ""
    amount: Money | None = None
    trace: str | None = None  # the gateway's own id for it
    link: str | None = None  # where the borrower pays
    received: tuple[Confirmation, ...] = ()  # what has been paid through a link
    fee: int = 0  # minor units that a payout cost, on top of its sum
    is_account_fault: bool = False  # it failed for a cause that every payout would meet, and only an admin can mend


@dataclass(frozen=True, slots=True)
class PayoutNews:
    key: str
    word: Status


@dataclass(frozen=True, slots=True)
class MoneyIn:
    confirmation: Confirmation
    prompt: str | None = None  # the key of the prompt that it answers


@dataclass(frozen=True, slots=True)
class PromptUnpaid:
    prompt: str
    reason: str


News = PayoutNews | MoneyIn | PromptUnpaid


@dataclass(frozen=True, slots=True)
class Coverage:
    """Whom a gateway can pay, and how much. Sums are in major units."""

    currency: str
    methods: tuple[str, ...]
    dialling_code: str
    least: int
    most: int
    whole_units: bool = False


class Gateway(ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    reports_fees: ClassVar[bool] = False  # with each payment, so that its statement's charges are not posted again
    reach: ClassVar[Coverage | None] = None  # with none, it takes any checked payment
    needs_to_pay: ClassVar[Sequence[str]] = ()  # settings
    repeats_safely: ClassVar[bool] = False  # a key that is sent twice is paid once
    fails_after_paying: ClassVar[bool] = False  # it reports a payment that came back as "failed"
    reverses_within: ClassVar[timedelta] = timedelta(0)  # for so long, what was paid is still asked about

    @formerly(office="app")
    def __init__(self, app: AppContext) -> None:
        self.app = self.office = app  # `office` is its released name

    @abstractmethod
    def pay(self, payment: Payment) -> Status:
        """If it raises anything but `Unreachable`, nobody knows whether the money left."""

    @abstractmethod
    def ask(self, payment: Payment, trace: str | None) -> Status:
        """Find out by the payment's key. It never pays."""

    @abstractmethod
    def check(self) -> str:
        """For `hesabu doctor`: a line on what works, or a `UserError` that says what to fix."""

    @classmethod
    def read(cls, event: Mapping[str, Any], now: datetime) -> News | None:
        """What a stored callback says, if anything. Raises `ValueError` for one that makes no sense."""
        return None

    def require(self, names: Sequence[str]) -> None:
        if lacking := unset(self.app.settings, names):
            raise UserError(f"{self.title} needs these settings: {', '.join(lacking)}.")


class Collector(Gateway):
    """A gateway that can also ask a borrower for money."""

    needs_to_collect: ClassVar[Sequence[str]]
    asks_for_a_pin: ClassVar[bool] = False  # on the borrower's phone, in place of giving a link

    @classmethod
    def can_collect(cls, borrower: Person, amount: Money) -> bool:
        return cls.reach is None or (amount.currency == cls.reach.currency and 1 <= amount.major <= cls.reach.most)

    @abstractmethod
    def collect(self, prompt: Prompt, borrower: Person) -> Status:
        """Called at most once for a prompt."""

    def ask_prompt(self, prompt: Prompt) -> Status:
        """Its state, and any money for which the answer holds a receipt."""
        return Status("unknown")


def unset(settings: Settings, names: Sequence[str]) -> list[str]:
    return [name for name in names if not reduce(getattr, name.split("."), settings)]


# Their released names.
Word, Reach, Unreached, Trouble, NeverHeardOfIt = Status, Coverage, Unreachable, GatewayError, UnknownPayment
