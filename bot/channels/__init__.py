"""The chat apps. A new one is one module, and one line here."""

from collections.abc import Callable, Sequence

from bot.app import App
from bot.channels.base import Channel

# Each gives `None` where its channel is not set up.
CHANNELS: Sequence[Callable[[App], Channel | None]] = ()


def configured_channels(app: App) -> dict[str, Channel]:
    return {channel.name: channel for make in CHANNELS if (channel := make(app))}
