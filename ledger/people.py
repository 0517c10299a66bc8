"""Staff and borrowers, their roles, and whom each may see."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from config.countries import COUNTRIES, Country

Role = Literal["borrower", "officer", "supervisor", "admin"]
Standing = Literal["active", "frozen", "removed"]

BORROWERS: frozenset[Role] = frozenset({"borrower"})
SUPERVISORS: frozenset[Role] = frozenset({"supervisor", "admin"})
STAFF: frozenset[Role] = SUPERVISORS | {"officer"}
EVERYONE: frozenset[Role] = STAFF | BORROWERS


@dataclass(frozen=True, slots=True)
class Person:
    id: str  # a staff member's name, or a borrower's id
    name: str
    role: Role
    branch: str
    country_code: str
    phone: str | None = None
    language: str = "en"
    can_pay: bool = False
    standing: Standing = "active"
    officer: str | None = None  # who looks after this borrower
    group_name: str | None = None
    national_id: str | None = None  # in capitals, without spaces

    @property
    def country(self) -> Country:
        return COUNTRIES[self.country_code]

    @property
    def is_active(self) -> bool:
        return self.standing == "active"

    @property
    def is_staff(self) -> bool:
        return self.role in STAFF

    @property
    def supervises(self) -> bool:
        return self.role in SUPERVISORS

    def works_in(self, branch: str) -> bool:
        return self.role == "admin" or (self.is_staff and self.branch == branch)

    def may_see(self, other: "Person") -> bool:
        return self.id == other.id or self.works_in(other.branch)

    def day_of(self, moment: datetime) -> date:
        """The date in this person's branch."""
        return self.country.day_of(moment)

    def __str__(self) -> str:
        return self.name if self.is_staff else f"{self.name} ({self.id})"
