"""Signing in by a single-use link, and out again."""

from fastapi import APIRouter, Depends, HTTPException, Response

from bot.features.staff import access
from bot.web.console.pages import ROOT, go_to, page
from bot.web.console.sessions import COOKIE, Submitter, from_this_site
from bot.web.turn_runner import TheApp
from ledger.store.identity import credentials

SPENT = f"That link has been used, or is over {access.LINK_MINUTES} minutes old."

router = APIRouter()


@router.get("/")
@router.get(ROOT)
async def home() -> Response:
    return go_to("note")


@router.get(access.SIGN_IN_PATH + "/{link}")
def greet(link: str, app: TheApp) -> Response:
    """Chat apps open a link to preview it, so opening it spends nothing."""
    person = credentials.holder(app.db, "link", link, app.clock())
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
    lifetime_s = int(credentials.SESSION_LIFETIME.total_seconds())
    response.set_cookie(COOKIE, session, lifetime_s, path=ROOT, secure=is_https, httponly=True, samesite="lax")
    return response


@router.post(f"{ROOT}/sign-out")
def sign_out(visit: Submitter) -> Response:
    with visit.app.unit_of_work(visit.person.id) as uow:
        access.sign_out(uow, visit.session)
    response = page("signed_out", None, cause="You have signed out.")
    response.delete_cookie(COOKIE, path=ROOT)
    return response
