"""Who is at the console, and whether a form really came from one of its pages."""

import hmac
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, Form, HTTPException, Request, Response

from bot.app import App
from bot.web.turn_runner import TheApp
from ledger.people import Person
from ledger.store.identity import credentials, people

ROOT = "/console"
COOKIE = "hesabu_session"


@dataclass(frozen=True, slots=True)
class Visit:
    app: App
    person: Person
    session: str
    cookies: Mapping[str, str]

    @property
    def form_token(self) -> str:
        """Another site cannot read the session, and so cannot work this out."""
        return hmac.new(self.session.encode(), b"form", "sha256").hexdigest()

    @property
    def branches(self) -> list[str]:
        return sorted(name for name in people.countries_of_branches(self.app.db) if self.person.works_in(name))

    @property
    def colleagues(self) -> list[Person]:
        """The staff in their reach, by branch."""
        return sorted(filter(self.person.may_see, people.staff(self.app.db)), key=lambda one: one.branch)

    def branch_in_reach(self, chosen: str) -> str | None:
        """With none chosen, an admin means every branch, and anybody else their own."""
        if chosen and chosen not in self.branches:
            raise HTTPException(404, "There is no such branch among yours.")
        return chosen or (None if self.person.role == "admin" else self.person.branch)


def set_cookie(response: Response, app: App, name: str, value: str, lifetime: timedelta) -> None:
    is_https = (app.settings.web.public_url or "").startswith("https:")
    lifetime_s = int(lifetime.total_seconds())
    response.set_cookie(name, value, lifetime_s, path=ROOT, secure=is_https, httponly=True, samesite="lax")


def _signed_in(request: Request, app: TheApp) -> Visit:
    session = request.cookies.get(COOKIE, "")
    person = credentials.holder(app.db, "session", session, app.clock())
    if person is None or not person.is_staff:
        raise HTTPException(401, "You are not signed in.")
    request.state.visit = visit = Visit(app, person, session, request.cookies)
    return visit


Visitor = Annotated[Visit, Depends(_signed_in)]


def from_this_site(request: Request, app: TheApp) -> None:
    """Browsers send Sec-Fetch-Site only over HTTPS and to localhost, so elsewhere the origin is compared."""
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    ours = (request.headers.get("host"), urlsplit(app.settings.web.public_url or "").netloc or None)
    is_ours = site == "same-origin" if site else origin is None or origin.rpartition("://")[2] in ours
    if not is_ours:
        raise HTTPException(403, "That form came from another site, so nothing was done.")


def check_token(visit: Visit, token: str) -> None:
    if not hmac.compare_digest(token.encode(errors="replace"), visit.form_token.encode()):
        raise HTTPException(403, "That form is not from this session, so nothing was done. Open the page again.")


def _keeping_text(
    request: Request, _: Annotated[None, Depends(from_this_site)], text: Annotated[str, Form()] = ""
) -> None:
    """So that a page of failure can give back what was typed."""
    request.state.typed = text


def _submitting(
    _: Annotated[None, Depends(_keeping_text)], visit: Visitor, token: Annotated[str, Form()] = ""
) -> Visit:
    check_token(visit, token)
    return visit


def _supervising(visit: Visitor) -> Visit:
    if not visit.person.supervises:
        raise HTTPException(403, "This is for supervisors and admins.")
    return visit


def _administering(visit: Visitor) -> Visit:
    if visit.person.role != "admin":
        raise HTTPException(403, "This is for admins, since it concerns every branch.")
    return visit


Submitter = Annotated[Visit, Depends(_submitting)]
Supervisor = Annotated[Visit, Depends(_supervising)]
Admin = Annotated[Visit, Depends(_administering)]
