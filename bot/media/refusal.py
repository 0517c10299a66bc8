from typing import Literal

Reason = Literal[
    "too_big",
    "too_long",
    "too_many_pixels",
    "too_wordy",
    "not_fetched",
    "damaged",
    "unsupported",
    "inaudible",
    "illegible",
    "not_a_payment_code",
    "no_voice",
    "no_photo",
]


class Unreadable(Exception):
    """A file that gives no text. The reason names a phrase in media.toml; the advice is for an admin."""

    def __init__(self, reason: Reason, advice: str | None = None) -> None:
        super().__init__(advice or reason)
        self.reason = reason
        self.advice = advice


def install_advice(extra: str) -> str:
    return f'The {extra} extra is not installed. In Hesabu\'s source folder, run: pip install ".[{extra}]"'
