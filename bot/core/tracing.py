"""LangSmith is sent every message and reading once it is on, so only the lender's own setting turns it on."""

import os

import langsmith

from config.settings import Settings

_OLD_SWITCHES = ("LANGCHAIN_TRACING", "LANGCHAIN_HANDLER")  # with tracing off, LangChain fails on either


def set_up_tracing(settings: Settings) -> None:
    langsmith.configure(enabled=settings.operations.langsmith_tracing)
    for name in _OLD_SWITCHES:
        os.environ.pop(name, None)
