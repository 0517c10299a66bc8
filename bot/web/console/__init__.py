"""The console: pages rendered on the server, for staff. They work without JavaScript, which only makes them live."""

from bot.web.console import (
    audit,
    borrower,
    chat,
    conversations,
    files,
    note,
    office,
    portfolio,
    quality,
    reference,
    requests,
    signing_in,
    waiting,
)
from bot.web.console.office.jobs import Jobs
from bot.web.console.pages import assets, failure_page
from bot.web.console.sessions import ROOT

_PAGES = (
    signing_in,
    conversations,
    files,
    note,
    waiting,
    requests,
    portfolio,
    borrower,
    audit,
    quality,
    chat,
    reference,
)
ROUTERS = (assets, *(page.router for page in _PAGES), *office.ROUTERS)

__all__ = ["ROOT", "ROUTERS", "Jobs", "failure_page"]
