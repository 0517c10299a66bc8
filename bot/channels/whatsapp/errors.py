"""What each of Meta's error codes calls for. The same codes come in an answer and in a later status."""

from bot.channels.base import AccountFault, TooFast, TryElsewhere, TryLater, Undelivered

WINDOW_CLOSED = 131047
IDENTITY_CHANGED = 137000
TOO_FAST_TO_ONE_USER = 131056
TEMPORARY = frozenset({1, 2, 4, 80007, 130429, 131000, 131016, 131048, TOO_FAST_TO_ONE_USER})
UNDELIVERABLE = frozenset({100, 131008, 131009, 131026, 131049, 131050, WINDOW_CLOSED, IDENTITY_CHANGED})

# The lender must act on these. Until then no message will go, or none with that template.
_NO_PERMISSION = "whatsapp.token lacks a permission, so make one with whatsapp_business_messaging"
ACCOUNT_FAULTS = {
    0: "the app user was not authenticated, so renew whatsapp.token (HESABU_WHATSAPP__TOKEN)",
    190: "the access token has expired, so renew whatsapp.token (HESABU_WHATSAPP__TOKEN)",
    368: "the business account is restricted for breaking a policy: see WhatsApp Manager",
    131031: "the business account is locked: see WhatsApp Manager",
    131042: "the business account has a billing problem",
    131064: "the business account has reached a limit on messages: see WhatsApp Manager",
    **dict.fromkeys((3, 10, 131005, *range(200, 300)), _NO_PERMISSION),
}
TEMPLATE_FAULTS = {
    132000: "the template has other variables than docs/whatsapp.md gives",
    132001: "the template is missing or not approved in this language: see docs/whatsapp.md",
    132015: "the template is paused",
    132016: "the template is disabled",
}
NEED_AN_ADMIN = frozenset({4, 80007, 131048, *ACCOUNT_FAULTS, *TEMPLATE_FAULTS})


def described(code: int | None, metas_words: str) -> str:
    ours = None if code is None else ACCOUNT_FAULTS.get(code) or TEMPLATE_FAULTS.get(code)
    return f"WhatsApp error {code}: {ours or metas_words}"


def exception_for(code: int | None, metas_words: str, http_status: int) -> Undelivered:
    why = described(code, metas_words)
    if code == TOO_FAST_TO_ONE_USER:
        return TooFast(why, code=code)
    if code in ACCOUNT_FAULTS:
        return AccountFault(why, code=code)
    is_for_good = code in TEMPLATE_FAULTS or code in UNDELIVERABLE
    is_an_outage = not is_for_good and (http_status == 429 or http_status >= 500)
    return TryLater(why, code=code) if code in TEMPORARY or is_an_outage else TryElsewhere(why, code=code)
