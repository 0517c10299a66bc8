"""What a branch's country settles."""

from dataclasses import dataclass
from datetime import date, datetime
from zoneinfo import ZoneInfo


@dataclass(frozen=True, slots=True)
class Country:
    code: str  # ISO 3166, which is also the phone region
    currency: str
    zone: ZoneInfo

    def day_of(self, moment: datetime) -> date:
        return moment.astimezone(self.zone).date()


COUNTRIES = {
    "KE": Country("KE", "KES", ZoneInfo("Africa/Nairobi")),
    "IN": Country("IN", "INR", ZoneInfo("Asia/Kolkata")),
}
