"""Knowing a caller by their key."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from pydantic import BaseModel
from starlette.exceptions import HTTPException as AnyHTTPException

from bot.app import App
from bot.web.middleware import LARGEST_BODY
from ledger.people import Person
from ledger.store.identity import credentials

_CHALLENGE = {"WWW-Authenticate": "Bearer"}
_bearer = HTTPBearer(auto_error=False, description="A key from `hesabu key add WHO`.")


class Problem(BaseModel):
    detail: str


class KeyedRoute(APIRoute):
    """Checks the key before the body is parsed, which a dependency cannot do."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_with_key(request: Request) -> Response:
            request.state.caller = await _holder(request)
            try:
                return await handle(request)
            except AnyHTTPException as error:
                if error.status_code == 400:  # FastAPI's answer to bytes that it cannot decode
                    raise HTTPException(422, "body: it is not JSON in UTF-8, or is nested too deeply") from None
                raise

        return handle_with_key


async def _holder(request: Request) -> Person:
    app: App = request.app.state.app
    given = await _bearer(request)
    if given is None:
        raise HTTPException(401, "Send a key as Authorization: Bearer KEY.", _CHALLENGE)
    holder = await asyncio.to_thread(credentials.holder, app.db, "key", given.credentials, app.clock())
    if holder is None:
        raise HTTPException(401, "That key is unknown or revoked.", _CHALLENGE)
    return holder


async def _caller(request: Request, _documented: Annotated[object, Depends(_bearer)]) -> Person:
    caller: Person = request.state.caller
    return caller


Caller = Annotated[Person, Depends(_caller)]


def problems(causes: dict[int, str]) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Problem, "description": cause} for status, cause in causes.items()}


def keyed_router(own_problems: dict[int, str]) -> APIRouter:
    common = {
        401: "There is no key, or it is unknown or revoked.",
        413: f"The body is over {LARGEST_BODY:,} bytes.",
        422: "The request is malformed. `detail` names the field and the cause.",
        503: "The book cannot be reached. Try again, with the same Idempotency-Key.",
    }
    return APIRouter(route_class=KeyedRoute, responses=problems(common | own_problems))
