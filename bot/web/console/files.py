"""The files that come with the bot's messages, such as a statement or a loan's key facts."""

from typing import Annotated, Any

from fastapi import HTTPException, Path, Response

from bot.messages import Attachment
from bot.web.console.chat import exchange_of
from bot.web.console.pages import download
from bot.web.console.routing import console_router
from bot.web.console.sessions import Visitor
from bot.web.scope import LARGEST_NUMBER
from ledger.store.messaging import notices

Number = Annotated[int, Path(ge=0, le=LARGEST_NUMBER)]

router = console_router()


@router.get("/turns/{turn}/files/{place}")
def of_reply(visit: Visitor, turn: Number, place: Number) -> Response:
    exchange = exchange_of(visit, turn)
    return _sent(exchange.replies[place].get("file") if exchange and place < len(exchange.replies) else None)


@router.get("/notices/{number}/file")
def of_notice(visit: Visitor, number: Number) -> Response:
    return _sent(notices.file_of(visit.app.db, visit.person.id, number))


def _sent(stored: dict[str, Any] | None) -> Response:
    if not stored:
        raise HTTPException(404, "There is no such file of yours.")
    file = Attachment.model_validate(stored)
    return Response(file.content, headers=download(file.name), media_type=file.mime_type)
