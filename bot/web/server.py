"""Putting the routes together."""

from collections.abc import Mapping

from fastapi import FastAPI

from bot.app import App
from bot.channels.base import Channel


def build_site(app: App, channels: Mapping[str, Channel]) -> FastAPI:
    site = FastAPI(title="Hesabu")

    @site.get("/health")
    def health() -> dict[str, str]:
        return {"status": "ok"}

    for channel in channels.values():
        if routes := channel.routes():
            site.include_router(routes)
    return site
