"""Who is at the console, and whether a form really came from one of its pages."""

import hmac
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, Form, HTTPException, Request

from bot.app import App
from bot.web.turn_runner import TheApp
from ledger.people import Person
from ledger.store.identity import credentials

COOKIE = "hesabu_session"


@dataclass(frozen=True, slots=True)
class Visit:
    app: App
    person: Person
    session: str

    @property
    def form_token(self) -> str:
        """Another site cannot read the session, and so cannot work this out."""
        return hmac.new(self.session.encode(), b"form", "sha256").hexdigest()


def _signed_in(request: Request, app: TheApp) -> Visit:
    session = request.cookies.get(COOKIE, "")
    person = credentials.holder(app.db, "session", session, app.clock())
    if person is None or not person.is_staff:
        raise HTTPException(401, "You are not signed in.")
    request.state.visit = visit = Visit(app, person, session)
    return visit


Visitor = Annotated[Visit, Depends(_signed_in)]


def from_this_site(request: Request, app: TheApp) -> None:
    """Browsers send Sec-Fetch-Site only over HTTPS and to localhost, so elsewhere the origin is compared."""
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    ours = (request.headers.get("host"), urlsplit(app.settings.web.public_url or "").netloc or None)
    is_ours = site == "same-origin" if site else origin is None or origin.rpartition("://")[2] in ours
    if not is_ours:
        raise HTTPException(403, "That form came from another site, so nothing was done.")


def _submitting(
    visit: Visitor, _: Annotated[None, Depends(from_this_site)], token: Annotated[str, Form()] = ""
) -> Visit:
    if not hmac.compare_digest(token.encode(errors="replace"), visit.form_token.encode()):
        raise HTTPException(403, "That form is not from this session, so nothing was done. Open the page again.")
    return visit


def _supervising(visit: Visitor) -> Visit:
    if not visit.person.supervises:
        raise HTTPException(403, "This is for supervisors and admins.")
    return visit


Submitter = Annotated[Visit, Depends(_submitting)]
Supervisor = Annotated[Visit, Depends(_supervising)]
