"""Structured logs on standard error, with every secret of the settings blanked out."""

import logging
import sys
from collections.abc import Iterator
from urllib.parse import quote

import structlog
from pydantic import BaseModel, SecretStr

from config.settings import Settings

SHORTEST_SECRET = 6  # blanking a shorter one would garble ordinary words


class _Redacting(structlog.stdlib.ProcessorFormatter):
    secrets: tuple[str, ...] = ()

    def format(self, record: logging.LogRecord) -> str:
        line = super().format(record)
        for secret in self.secrets:
            line = line.replace(secret, "[secret]")
        return line


def set_up_logs(settings: Settings, level: int = logging.INFO) -> None:
    shared: list[structlog.typing.Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.format_exc_info,
    ]
    structlog.configure(
        processors=[*shared, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
    )
    formatter = _Redacting(processor=structlog.processors.JSONRenderer(), foreign_pre_chain=shared)
    formatter.secrets = tuple(
        spelling for secret in _secrets(settings) for spelling in (secret, quote(secret, safe=""))
    )
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(formatter)
    logging.basicConfig(handlers=[handler], level=level, force=True)
    logging.captureWarnings(True)
    for chatty in ("httpx", "httpx2", "httpcore", "telegram", "uvicorn", "alembic", "openai"):
        logging.getLogger(chatty).setLevel(logging.WARNING)


def _secrets(section: BaseModel) -> Iterator[str]:
    for _, value in section:
        if isinstance(value, BaseModel):
            yield from _secrets(value)
        elif isinstance(value, SecretStr) and len(value.get_secret_value()) >= SHORTEST_SECRET:
            yield value.get_secret_value()
