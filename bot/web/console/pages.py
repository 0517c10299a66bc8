"""Rendering. Whatever a template shows is escaped, and no page may load or run anything from elsewhere."""

import json
import secrets
from datetime import date, datetime, timedelta
from http import HTTPStatus
from pathlib import Path
from urllib.parse import quote, unquote, urlencode

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import FileResponse, HTMLResponse, RedirectResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from bot.core.text import printable
from bot.web.console import navigation
from bot.web.console.sessions import ROOT, Visit, set_cookie
from ledger.money import Money
from ledger.store.identity import people

FOLDER = Path(__file__).parent
SCRIPTED = "application/x-ndjson"  # what the console's own script accepts: lines of JSON, in place of a page
DONE_COOKIE = "hesabu_done"
LONGEST_DONE = 400  # characters, which fit a cookie however they are escaped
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
    news = unquote(visit.cookies.get(DONE_COOKIE, "")) if visit else ""
    counts = navigation.counts(visit) if visit and status < HTTPStatus.INTERNAL_SERVER_ERROR else {}
    response = HTMLResponse(fragment(template, visit, done=news, counts=counts, **shown), status, HEADERS)
    if news:
        response.delete_cookie(DONE_COOKIE, path=ROOT)
    return response


def fragment(template: str, visit: Visit | None, **shown: object) -> str:
    # A form that is sent twice, by a double tap or a bad line, carries the same `once`.
    return _templates.get_template(f"{template}.html").render(visit=visit, once=secrets.token_hex(16), **shown)


def failure_page(request: Request, status: int, cause: str) -> Response:
    if request.headers.get("accept") == SCRIPTED:
        return Response(json_line(failure=cause), status, HEADERS, SCRIPTED)
    typed = getattr(request.state, "typed", "")
    if status == HTTPStatus.UNAUTHORIZED:
        return page("signed_out", None, status, cause=cause, typed=typed)
    heading = "That was not done" if request.method == "POST" else HTTPStatus(status).phrase.capitalize()
    return page("failure", getattr(request.state, "visit", None), status, heading=heading, cause=cause, typed=typed)


def json_line(**values: str) -> str:
    return json.dumps(values) + "\n"


def download(name: str) -> dict[str, str]:
    """The headers of a file to save."""
    escaped = quote(name, safe="")
    naming = f'filename="{name}"' if escaped == name else f"filename*=utf-8''{escaped}"
    return HEADERS | {"Content-Disposition": f"attachment; {naming}"}


def address(path: str, /, **query: object) -> str:
    given = {name: value for name, value in query.items() if value}
    return f"{ROOT}/{quote(path)}" + (f"?{urlencode(given)}" if given else "")


def go_to(path: str, /, anchor: str = "", **query: object) -> Response:
    return RedirectResponse(address(path, **query) + (anchor and f"#{anchor}"), HTTPStatus.SEE_OTHER, HEADERS)


def done(visit: Visit, what: str, path: str, /, **query: str) -> Response:
    """Go to a page that says, once, what was done."""
    response = go_to(path, **query)
    set_cookie(response, visit.app, DONE_COOKIE, quote(what[:LONGEST_DONE], safe=""), timedelta(minutes=1))
    return response


def _as_text(value: object) -> object:
    return value if isinstance(value, Markup) else printable("" if value is None else value)


def day(on: date) -> str:
    return f"{on.day} {on:%b %Y}"


@pass_context
def _moment(context: Context, moment: datetime) -> str:
    """On the clock of the reader's branch."""
    local = moment.astimezone(context["visit"].person.country.zone)
    return f"{local.day} {local:%b, %H:%M}"


@pass_context
def _named(context: Context, who: str) -> str:
    """A refused message can name somebody of another branch, whose name the reader may not see."""
    visit: Visit = context["visit"]
    person = people.find(visit.app.db, who)
    return str(person) if person and visit.person.may_see(person) else who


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
_templates.globals |= {"address": address, "navigation": navigation}
_templates.filters |= {"day": day, "moment": _moment, "named": _named, "figure": _figure, "words": _words}
