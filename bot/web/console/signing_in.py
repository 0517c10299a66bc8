"""Signing in by a single-use link, and out again."""

import secrets
from typing import Annotated

from fastapi import APIRouter, Cookie, Depends, HTTPException, Response

from bot.features.staff import access
from bot.web.console.pages import go_to, page
from bot.web.console.sessions import COOKIE, ROOT, Submitter, from_this_site, set_cookie
from bot.web.turn_runner import TheApp
from ledger.store.identity import credentials

SPENT = f"That link has been used, or is over {access.LINK_MINUTES} minutes old."
BROWSER_COOKIE = "hesabu_browser"

Browser = Annotated[str, Cookie(alias=BROWSER_COOKIE)]

router = APIRouter()


@router.get("/")
@router.get(ROOT)
async def home() -> Response:
    return go_to("note")


@router.get(access.SIGN_IN_PATH + "/{link}")
def greet(link: str, app: TheApp, browser: Browser = "") -> Response:
    """Chat apps open a link to preview it, so opening it spends nothing."""
    person = access.holder_of_link(app, link, browser)
    if person is None:
        raise HTTPException(401, SPENT)
    response = page("sign_in", None, person=person)
    set_cookie(response, app, BROWSER_COOKIE, browser or secrets.token_hex(24), credentials.LINK_LIFETIME)
    return response


@router.post(access.SIGN_IN_PATH + "/{link}", dependencies=[Depends(from_this_site)])
def sign_in(link: str, app: TheApp, browser: Browser = "") -> Response:
    session = access.sign_in(app, link, browser)
    if session is None:
        raise HTTPException(401, SPENT)
    response = go_to("note")
    set_cookie(response, app, COOKIE, session, credentials.SESSION_LIFETIME)
    return response


@router.post(f"{ROOT}/sign-out")
def sign_out(visit: Submitter) -> Response:
    with visit.app.unit_of_work(visit.person.id) as uow:
        access.sign_out(uow, visit.session)
    response = page("signed_out", None, cause="You have signed out.", typed="")
    response.delete_cookie(COOKIE, path=ROOT)
    return response
