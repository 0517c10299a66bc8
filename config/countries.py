"""What a branch's country settles."""

from dataclasses import dataclass
from zoneinfo import ZoneInfo


@dataclass(frozen=True, slots=True)
class Country:
    code: str  # ISO 3166, which is also the phone region
    currency: str
    zone: ZoneInfo


COUNTRIES = {
    "KE": Country("KE", "KES", ZoneInfo("Africa/Nairobi")),
    "IN": Country("IN", "INR", ZoneInfo("Asia/Kolkata")),
}
