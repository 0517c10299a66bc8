"""Signing in by a single-use link, and out again."""

from fastapi import APIRouter, Depends, HTTPException, Response

from bot import access
from bot.web.console.pages import ROOT, go_to, page
from bot.web.console.visitors import COOKIE, Submitter, from_this_site
from bot.web.counter import TheApp
from ledger.store import passes

SPENT = f"That link has been used, or is over {access.LINK_MINUTES} minutes old."

router = APIRouter()


@router.get("/")
@router.get(ROOT)
async def home() -> Response:
    return go_to("note")


@router.get(access.SIGN_IN_PATH + "/{link}")
def greet(link: str, app: TheApp) -> Response:
    """Chat apps open a link to preview it, so opening it spends nothing."""
    person = passes.holder(app.db, "link", link, app.clock())
    if person is None:
        raise HTTPException(401, SPENT)
    return page("sign_in", None, person=person)


@router.post(access.SIGN_IN_PATH + "/{link}", dependencies=[Depends(from_this_site)])
def sign_in(link: str, app: TheApp) -> Response:
    session = access.sign_in(app, link)
    if session is None:
        raise HTTPException(401, SPENT)
    response = go_to("note")
    is_https = (app.settings.web.public_url or "").startswith("https:")
    lifetime_s = int(passes.SESSION_LIFETIME.total_seconds())
    response.set_cookie(COOKIE, session, lifetime_s, path=ROOT, secure=is_https, httponly=True, samesite="lax")
    return response


@router.post(f"{ROOT}/sign-out")
def sign_out(visit: Submitter) -> Response:
    with visit.app.clerk(visit.person.id) as clerk:
        access.sign_out(clerk, visit.session)
    response = page("signed_out", None, cause="You have signed out.")
    response.delete_cookie(COOKIE, path=ROOT)
    return response
