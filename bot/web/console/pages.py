"""Rendering. Whatever a template shows is escaped, and no page may load or run anything from elsewhere."""

import secrets
from datetime import date, datetime
from http import HTTPStatus
from pathlib import Path
from urllib.parse import quote, urlencode

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import FileResponse, HTMLResponse, RedirectResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from bot.core.text import printable
from bot.web.console.sessions import Visit
from ledger.money import Money

ROOT = "/console"
FOLDER = Path(__file__).parent
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_ASSETS = {path.name: path for path in (FOLDER / "static").iterdir()}

assets = APIRouter(prefix=ROOT)


@assets.get("/static/{name}")
async def asset(name: str) -> Response:
    if name not in _ASSETS:
        raise HTTPException(404, "There is no such file.")
    return FileResponse(_ASSETS[name], headers={"Cache-Control": "max-age=300"})


def page(template: str, visit: Visit | None, status: int = 200, **shown: object) -> Response:
    return HTMLResponse(fragment(template, visit, **shown), status, HEADERS)


def fragment(template: str, visit: Visit | None, **shown: object) -> str:
    # A form that is sent twice, by a double tap or a bad line, carries the same `once`.
    return _templates.get_template(f"{template}.html").render(visit=visit, once=secrets.token_hex(16), **shown)


def failure_page(request: Request, status: int, cause: str) -> Response:
    if status == HTTPStatus.UNAUTHORIZED:
        return page("signed_out", None, status, cause=cause)
    visit = getattr(request.state, "visit", None)
    return page("failure", visit, status, heading=HTTPStatus(status).phrase.capitalize(), cause=cause)


def address(path: str, /, **query: object) -> str:
    given = {name: value for name, value in query.items() if value}
    return f"{ROOT}/{quote(path)}" + (f"?{urlencode(given)}" if given else "")


def go_to(path: str, /, **query: object) -> Response:
    return RedirectResponse(address(path, **query), HTTPStatus.SEE_OTHER, HEADERS)


def _as_text(value: object) -> object:
    return value if isinstance(value, Markup) else printable("" if value is None else value)


def day(on: date) -> str:
    return f"{on.day} {on:%b %Y}"


@pass_context
def _moment(context: Context, moment: datetime) -> str:
    """On the clock of the reader's branch."""
    local = moment.astimezone(context["visit"].person.country.zone)
    return f"{local.day} {local:%b, %H:%M}"


def _figure(money: Money) -> str:
    """For a column whose currency is named once. Cents are always given, so that the figures line up."""
    figure = str(money).removeprefix(f"{money.currency} ")
    return figure if money.minor % 100 else f"{figure}.00"


def _words(name: str) -> str:
    return name.replace("_", " ").capitalize()


_templates = Environment(
    loader=FileSystemLoader(FOLDER / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=_as_text,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals["address"] = address
_templates.filters |= {"day": day, "moment": _moment, "figure": _figure, "words": _words}
