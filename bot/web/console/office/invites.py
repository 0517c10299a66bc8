"""The Invites page: one person's invite, and slips to print."""

from fastapi import HTTPException, Response
from fastapi.responses import HTMLResponse

from bot.features.reports.periods import scope_of
from bot.features.staff import rights
from bot.features.staff.invites import batch
from bot.features.staff.invites.links import Chats
from bot.web.console.pages import HEADERS, page
from bot.web.console.routing import Field, Ticked, console_router
from bot.web.console.sessions import Submitter, Supervisor, Visit
from config.errors import UserError
from config.replies import say
from ledger.people import Person
from ledger.store.identity import accounts, people

MOST_NAMED = 10  # to the admins
# The slips are one file that can be saved, so their style and pictures are inside it.
_SLIP_HEADERS = HEADERS | {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
}


router = console_router()


@router.get("/invites")
def invites(visit: Supervisor) -> Response:
    has_a_chat = bool(Chats.of(visit.app.settings) or visit.app.settings.telegram.token)
    return page("office/invites", visit, has_a_chat=has_a_chat, most=batch.MOST_SLIPS)


@router.post("/invites/one")
def invite_one(visit: Submitter, _: Supervisor, who: Field) -> Response:
    person = people.find(visit.app.db, who.strip())
    if person is None or not visit.person.may_see(person):
        raise HTTPException(404, "There is no such person among yours. Give a staff member's name or a borrower's id.")
    rights.check_manages(visit.person, person)
    chats = Chats.of(visit.app.settings, may_ask_telegram=True)
    made = _invite(visit, [person])
    code = made.invites[0].code
    return page("office/invite", visit, person=person, code=code, links=chats.links(code), good_until=made.good_until)


@router.post("/invites/slips")
def slips(
    visit: Submitter,
    _: Supervisor,
    branch: Field = "",
    officer: Field = "",
    group: Field = "",
    staff: Ticked = False,
    again: Ticked = False,
) -> Response:
    app = visit.app
    scope = scope_of(app.db, visit.branch_in_reach(branch), officer or None)
    fitting = batch.choose(app.db, scope, group.strip() or None, staff=staff, again=again)
    chosen = [one for one in fitting if rights.may_manage(visit.person, one)]
    if not chosen:
        raise UserError("Nobody whom you may invite fits that choice.")
    batch.check_slips(len(chosen))
    chats = Chats.of(app.settings, may_ask_telegram=True)
    return HTMLResponse(batch.as_slips(_invite(visit, chosen), chats, app.settings.lender.name), headers=_SLIP_HEADERS)


def _invite(visit: Visit, chosen: list[Person]) -> batch.Batch:
    """With an officer's code a supervisor could approve their own requests, and with a borrower's, hide receipts."""
    with visit.app.unit_of_work(visit.person.id) as uow:
        watched = [one for one in chosen if one.is_staff or accounts.reachable(uow.conn, one.id)]
        if watched and visit.person.role != "admin":
            more = f" +{len(watched) - MOST_NAMED}" if len(watched) > MOST_NAMED else ""
            names = ", ".join(map(str, watched[:MOST_NAMED])) + more
            uow.tell_admins(say("console.invited", by=visit.person, who=names))
        return batch.invite_all(uow, chosen)
