"""What each of Meta's error codes calls for. The same codes come in an answer and in a later status."""

from bot.channels.base import TooFast, TryElsewhere, TryLater, Undelivered

WINDOW_CLOSED = 131047
IDENTITY_CHANGED = 137000
TOO_FAST_TO_ONE_USER = 131056
PASSING = frozenset({1, 2, 4, 80007, 130429, 131000, 131016, 131048, TOO_FAST_TO_ONE_USER})
UNDELIVERABLE = frozenset({100, 131008, 131009, 131026, 131049, 131050, WINDOW_CLOSED, IDENTITY_CHANGED})

# The lender must act on these. Until then no message will go, or none with that template.
ACCOUNT_FAULTS = {
    190: "the access token has expired, so renew whatsapp.token (HESABU_WHATSAPP__TOKEN)",
    131042: "the business account has a billing problem",
}
TEMPLATE_FAULTS = {
    132000: "the template has other variables than docs/whatsapp.md gives",
    132001: "the template is missing or not approved in this language: see docs/whatsapp.md",
    132015: "the template is paused",
    132016: "the template is disabled",
}
NEED_AN_ADMIN = frozenset({4, 80007, 131048, *ACCOUNT_FAULTS, *TEMPLATE_FAULTS})


def described(code: int | None, metas_words: str) -> str:
    return f"WhatsApp error {code}: {(ACCOUNT_FAULTS | TEMPLATE_FAULTS).get(code or 0, metas_words)}"


def may_pass(code: int | None) -> bool:
    return code in PASSING or code in ACCOUNT_FAULTS


def sorted_out(code: int | None, metas_words: str, http_status: int) -> Undelivered:
    why = described(code, metas_words)
    if code == TOO_FAST_TO_ONE_USER:
        return TooFast(why, code=code)
    is_for_good = code in TEMPLATE_FAULTS or code in UNDELIVERABLE
    is_an_outage = not is_for_good and (http_status == 429 or http_status >= 500)
    return TryLater(why, code=code) if may_pass(code) or is_an_outage else TryElsewhere(why, code=code)
