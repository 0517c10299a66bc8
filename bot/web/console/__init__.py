"""The console: pages rendered on the server, for staff. They work without JavaScript, which only makes them live."""

from bot.web.console import audit, chat, note, portfolio, quality, reference, signing_in, waiting
from bot.web.console.pages import ROOT, assets, failure_page

ROUTERS = (
    assets,
    *(page.router for page in (signing_in, audit, note, portfolio, waiting, quality, chat, reference)),
)

__all__ = ["ROOT", "ROUTERS", "failure_page"]
