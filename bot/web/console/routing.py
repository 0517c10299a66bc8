"""What the console's routes have in common: refusals, forms that a script sends, and pages that follow the book."""

from collections.abc import Callable, Coroutine
from http import HTTPStatus
from typing import Annotated, Any

from fastapi import APIRouter, Form, HTTPException, Query, Request, Response
from fastapi.routing import APIRoute
from pydantic import AfterValidator

from bot.messages import LONGEST_MESSAGE, storable
from bot.web.console.pages import HEADERS, SCRIPTED, json_line
from bot.web.console.sessions import ROOT
from bot.web.scope import LARGEST_NUMBER
from config.errors import UserError
from ledger.store.identity.credentials import without_secrets

LONGEST_FIELD = 200  # characters


def _as_typed(text: str) -> str:
    """A browser sends each line break as two characters."""
    typed = without_secrets(storable(text)).replace("\r\n", "\n").strip()
    if len(typed) > LONGEST_MESSAGE:
        raise ValueError(f"it has more than {LONGEST_MESSAGE:,} characters")
    return typed


Field = Annotated[str, Form(max_length=LONGEST_FIELD), AfterValidator(storable)]
Words = Annotated[str, Form(pattern=r"\S"), AfterValidator(_as_typed)]
Ticked = Annotated[bool, Form()]
Search = Annotated[str, Query(max_length=LONGEST_FIELD)]
Seen = Annotated[int | None, Query(ge=0, le=LARGEST_NUMBER)]  # the end of the audit log when a live page last looked


class ConsoleRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handler(request: Request) -> Response:
            try:
                response = await handle(request)
            except UserError as error:
                raise HTTPException(422, str(error)) from None
            is_scripted = request.headers.get("accept") == SCRIPTED and response.status_code == HTTPStatus.SEE_OTHER
            return _for_a_script(response) if is_scripted else response

        return handler


def console_router() -> APIRouter:
    return APIRouter(prefix=ROOT, route_class=ConsoleRoute)


def nothing_new() -> Response:
    return Response(status_code=HTTPStatus.NO_CONTENT, headers=HEADERS)


def _for_a_script(redirect: Response) -> Response:
    """A script cannot read where a redirect leads without loading that page, and would then load it twice."""
    response = Response(json_line(next=redirect.headers["location"]), headers=HEADERS, media_type=SCRIPTED)
    for cookie in redirect.headers.getlist("set-cookie"):
        response.headers.append("set-cookie", cookie)
    return response
