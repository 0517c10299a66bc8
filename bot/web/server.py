"""Putting the routes together."""

from collections.abc import Mapping
from functools import partial
from importlib.metadata import version

import structlog
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from sqlalchemy.exc import DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from starlette.exceptions import HTTPException

from bot.app import App
from bot.channels.base import Channel
from bot.gateways.routes import gateway_routes
from bot.turns.direct import converse
from bot.web import api, console, health, metrics
from bot.web.middleware import BodyLimit
from bot.web.turn_runner import TurnRunner

log = structlog.get_logger()


def build_site(app: App, channels: Mapping[str, Channel]) -> FastAPI:
    # FastAPI's own pages of documentation load scripts from another host, so /docs is ours.
    site = FastAPI(title="Hesabu", version=version("hesabu"), description=api.ABOUT, docs_url=None, redoc_url=None)
    site.state.app, site.state.runner, site.state.jobs = app, TurnRunner(app), console.Jobs()
    site.add_middleware(BodyLimit)
    for failure in (HTTPException, RequestValidationError, DBAPIError, PoolTimeout):
        site.add_exception_handler(failure, _explain)

    for routes in api.ROUTERS:
        site.include_router(routes)
    site.include_router(health.routes(app))
    webhooks = [gateway_routes(app, partial(converse, app)), *(channel.routes() for channel in channels.values())]
    for routes in filter(None, (*webhooks, metrics.routes(app), *console.ROUTERS)):
        site.include_router(routes, include_in_schema=False)
    return site


def _explain(request: Request, error: Exception) -> Response:
    """Every failure has one shape: a status, and its cause in words."""
    headers = None
    if isinstance(error, HTTPException):
        status, cause, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, RequestValidationError):
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        status, cause = 422, "; ".join(faults).encode(errors="replace").decode()
    else:
        log.error("the database is not available", error=str(getattr(error, "orig", error)))
        status, cause = 503, "The book cannot be reached. Try again in a moment."
    if request.url.path.startswith(console.ROOT):
        return console.failure_page(request, status, cause)
    return JSONResponse({"detail": cause}, status, headers)
