"""The chat apps. docs/contributing.md says how to add one."""

from __future__ import annotations

import pkgutil
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bot.channels.base import Channel
    from bot.core.context import AppContext

# The setting that turns each on, and its class. Only those in use are imported.
CHANNELS = {
    "telegram": ("token", "bot.channels.telegram.channel:Telegram"),
    "whatsapp": ("token", "bot.channels.whatsapp.channel:WhatsApp"),
    "sms": ("api_key", "bot.channels.sms.channel:Sms"),
}


def configured_channels(app: AppContext) -> dict[str, Channel]:
    return {name: open_channel(app, name) for name in CHANNELS if is_configured(app, name)}


def is_configured(app: AppContext, name: str) -> bool:
    return bool(getattr(getattr(app.settings, name), CHANNELS[name][0]))


def open_channel(app: AppContext, name: str) -> Channel:
    """Raises `UserError` where it is only half set up."""
    channel: Channel = pkgutil.resolve_name(CHANNELS[name][1])(app)
    return channel
