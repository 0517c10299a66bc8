"""What `hesabu doctor` asks Meta about the number and its business account."""

from collections.abc import Awaitable, Callable
from urllib.parse import quote

from bot.channels.base import Undelivered
from bot.channels.whatsapp.events import Json
from config.errors import UserError
from config.settings.whatsapp import WhatsAppSettings

Call = Callable[..., Awaitable[Json]]


async def examine(call: Call, settings: WhatsAppSettings, webhook: str) -> str:
    try:
        fields = {"fields": "display_phone_number,health_status"}
        found = await call("GET", f"/{quote(settings.phone_number_id, safe='')}", params=fields)
    except Undelivered as failure:
        raise UserError(f"{failure}. Check whatsapp.token, phone_number_id and api_url.") from None
    entities = found.get("health_status", {}).get("entities", [])
    if blocked := [entity for entity in entities if entity.get("can_send_message") == "BLOCKED"]:
        causes = (error.get("error_description", "") for entity in blocked for error in entity.get("errors", []))
        raise UserError(" ".join(("Meta blocks this number's messages.", *causes, "See WhatsApp Manager.")))

    number = "".join(filter(str.isdigit, found.get("display_phone_number", "")))
    named = (entity.get("id") for entity in entities if entity.get("entity_type") == "WABA")
    if not (account := settings.business_account_id or next(named, None)):
        return f"+{number}, with its webhook at {webhook}. Set whatsapp.business_account_id to check subscribed_apps."
    await _require_a_subscription(call, settings, str(account))
    return f"+{number}, with its webhook at {webhook}"


async def _require_a_subscription(call: Call, settings: WhatsAppSettings, account: str) -> None:
    """Without one the webhook's handshake passes and sending works, but no message ever arrives."""
    path = f"/{quote(account, safe='')}/subscribed_apps"
    try:
        apps = await call("GET", path)
    except Undelivered as failure:
        advice = "Check whatsapp.business_account_id, and that the token has whatsapp_business_management."
        raise UserError(f"subscribed_apps cannot be read ({failure}). {advice}") from None
    if not apps.get("data"):
        raise UserError(
            "No app is subscribed to the business account, so no message will arrive. "
            f"Run: curl -X POST -H 'Authorization: Bearer TOKEN' {settings.api_url}{path}"
        )
