"""The checks behind `hesabu doctor`. None of them sends a message or moves money."""

import asyncio
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from importlib.util import find_spec
from typing import Any, Literal

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import HumanMessage
from langchain_core.runnables import RunnableLambda
from sqlalchemy.exc import DBAPIError

from bot.app import App
from bot.channels import CHANNELS, is_configured, open_channel
from bot.channels.base import LONGEST_CALL_S, TryElsewhere, TryLater
from bot.features.fineract import checkup
from bot.gateways import GATEWAYS
from bot.gateways.daraja import Daraja, weakness_of_secret
from bot.media.endpoint import error_text
from bot.media.refusal import Unreadable, install_advice
from config.errors import UserError
from graphs.model.tools import NO_TOOL
from graphs.policy.embeddings import embeddings_for
from graphs.policy.index import FOLDER, PolicyIndex
from ledger.store.auditing import audit
from ledger.store.auditing.verify import faults
from ledger.store.identity import people
from ledger.store.maintenance.write_check import try_a_write
from ledger.store.messaging.queues import INBOX, OUTBOX

LEAST_FREE_BYTES = 200 * 2**20
LONGEST_INBOX_WAIT = timedelta(minutes=10)

_MODEL_ADVICE = {
    "Authentication": "refused the key. Check model.api_key.",
    "PermissionDenied": "refused the key. Check model.api_key.",
    "NotFound": "is not known at that address. Check model.name and model.base_url.",
    "Connection": "cannot be reached. Check model.base_url.",
    "Timeout": "did not answer in time. Raise model.timeout_s.",
    "Length": "ran out of tokens, as a reasoning model can before it answers. Raise model.max_output_tokens.",
    "RateLimit": "is over its quota. Check the account with its provider.",
}


@dataclass(frozen=True, slots=True)
class Finding:
    verdict: Literal["ok", "off", "FIX"]
    part: str
    text: str


class NotSetUp(Exception):
    """A part that the bot can run without."""


def examine(app: App) -> Iterator[Finding]:
    """Each finding as it is made, since loading a model can take a while. One fault never hides another."""
    for part, check in (("book", _book), ("disk", _disk), ("queues", _queues), ("staff", _staff)):
        yield _finding(part, partial(check, app))
    yield from _channels(app)
    yield from _gateways(app)
    if app.settings.fineract.url:
        yield _finding("fineract", partial(checkup.check, app))
    for part, check in (
        ("model", _model),
        ("policies", _policies),
        ("embeddings", _embeddings),
        ("voice", _voice),
        ("ocr", _ocr),
        ("vision", _vision),
    ):
        yield _finding(part, partial(check, app))


def _finding(part: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding("ok", part, check())
    except NotSetUp as absent:
        return Finding("off", part, str(absent))
    except (UserError, Unreadable, TryLater, TryElsewhere) as fault:
        return Finding("FIX", part, str(fault))
    except Exception as error:  # only its kind, since a library's message can repeat a key
        return Finding(
            "FIX", part, f"The check failed with {type(error).__name__}. Check its settings and the network."
        )


def _book(app: App) -> str:
    if found := faults(app.db):
        raise UserError(f"Not sound: {found[0]}. Run `hesabu audit verify` for the rest, and restore a backup.")
    try:
        try_a_write(app.db)
    except DBAPIError as error:
        raise UserError(f"It cannot be written: {error.orig}") from None
    rows, _ = audit.head(app.db)
    return f"The journal balances, and the chain of {rows:,} audit rows holds."


def _disk(app: App) -> str:
    if not app.db.is_sqlite:
        raise NotSetUp("The book is in PostgreSQL, whose disk cannot be seen from here.")
    free = shutil.disk_usage(app.settings.home).free
    if free < LEAST_FREE_BYTES:
        raise UserError(f"Only {free // 2**20} MB is free at {app.settings.home}. Make room.")
    return f"{free // 2**20:,} MB is free."


def _queues(app: App) -> str:
    (unread, since), (unsent, _) = INBOX.backlog(app.db), OUTBOX.backlog(app.db)
    if since and app.clock() - since > LONGEST_INBOX_WAIT:
        raise UserError(f"Messages have waited since {since:%Y-%m-%d %H:%M} UTC. Start `hesabu serve`.")
    return f"{unread:,} waiting to be read, {unsent:,} to be sent."


def _staff(app: App) -> str:
    branches = people.countries_of_branches(app.db)
    if not branches:
        raise NotSetUp("The book is empty. Run: hesabu import FILE")
    if unsupervised := [branch for branch in branches if not people.supervisors(app.db, branch)]:
        raise NotSetUp(
            f"Nobody can approve anything in {', '.join(unsupervised)}. "
            "Run: hesabu staff add NAME --role supervisor --branch BRANCH"
        )
    if not people.admins(app.db):
        raise NotSetUp(
            "There is no admin to be told of faults. Run: hesabu staff add NAME --role admin --branch BRANCH"
        )
    return "Every branch has somebody to approve, and there is an admin."


def _channels(app: App) -> Iterator[Finding]:
    names = [name for name in CHANNELS if is_configured(app, name)]
    for name in names:
        yield _finding(name, partial(asyncio.run, _channel(app, name)))
    if not names:
        yield Finding(
            "off", "channels", "Only the terminal and the API. Set telegram.token, whatsapp.token or sms.api_key."
        )


async def _channel(app: App, name: str) -> str:
    channel = open_channel(app, name)
    try:
        return await asyncio.wait_for(channel.check(), LONGEST_CALL_S)
    except TimeoutError:
        raise UserError(f"It gave no whole answer in {LONGEST_CALL_S} seconds. Check {name}.api_url.") from None
    finally:
        await channel.stop()


def _gateways(app: App) -> Iterator[Finding]:
    payments = app.settings.payments
    names = sorted(filter(None, {payments.gateway, *payments.branch_gateways.values()}))
    for name in names:
        yield _finding(name, partial(_gateway, app, name))
    if Daraja.name not in names and app.settings.daraja.callback_secret:
        yield _finding(Daraja.name, partial(_paybill, app))
    branches = {branch.casefold() for branch in people.countries_of_branches(app.db)}
    if unknown := [branch for branch in payments.branch_gateways if branch.casefold() not in branches]:
        yield Finding("FIX", "gateway", f"payments.branch_gateways names no branch of the book: {', '.join(unknown)}.")
    if not names:
        yield Finding("off", "gateway", "Payments out are refused. Set payments.gateway.")


def _gateway(app: App, name: str) -> str:
    return GATEWAYS[name](app).check()


def _paybill(app: App) -> str:
    if weakness := weakness_of_secret(app.settings.daraja):
        raise UserError(weakness)
    return "Paybill confirmations are taken."


class _ModelErrors(BaseCallbackHandler):
    """A turn keeps only an error's kind. This keeps the service's answer."""

    response: Any = None

    def on_llm_error(self, error: BaseException, **_: Any) -> None:
        self.response = getattr(error, "response", None)


def _model(app: App) -> str:
    if app.extractor is None:
        raise NotSetUp("The rules read every message alone. Set model.name to add a model.")
    settings, errors = app.settings.model, _ModelErrors()
    reading = RunnableLambda(partial(app.extractor, [HumanMessage("Good morning")]))  # which passes its callbacks down
    error = reading.invoke([NO_TOOL], {"callbacks": [errors]}).error
    if error is None:
        return f"{settings.name} answers in the right form."
    other = f"failed with {error}. It must be OpenAI-compatible, with JSON schema output."
    advice = next((advice for kind, advice in _MODEL_ADVICE.items() if kind in error), other)
    said = "" if errors.response is None else f" It said: {error_text(errors.response, settings.api_key)}."
    raise UserError(f"{settings.name} {advice}{said}")


def _policies(app: App) -> str:
    entries = PolicyIndex(app.settings.home / FOLDER).entries()
    if not entries:
        raise NotSetUp("Questions on the rules go unanswered. Run: hesabu policy add FILE")
    if unread := [f"{entry.file} cannot be read: {entry.fault}." for entry in entries if entry.fault]:
        raise UserError(" ".join(unread))
    return f"{len(entries)} readable."


def _embeddings(app: App) -> str:
    if not app.settings.policy.embeddings:
        raise NotSetUp("Policies are searched by keyword, as policy.embeddings asks.")
    embeddings = embeddings_for(app.settings.policy)
    if embeddings is None:
        raise NotSetUp(f"Policies are searched by keyword. {install_advice('embeddings')}")
    embeddings.scores("late fee", [])
    return "Policies are searched by meaning too."


def _voice(app: App) -> str:
    media = app.settings.media
    if not (media.speech_url or media.speech_model or find_spec("faster_whisper")):
        raise NotSetUp(f"Voice notes are refused. {install_advice('voice')}")
    app.decoder.speech.check()
    return f"{app.decoder.speech.name} " + ("transcribes at its endpoint." if media.speech_url else "is loaded.")


def _ocr(app: App) -> str:
    if not find_spec("rapidocr"):
        raise NotSetUp(f"QR codes are read, but print is not. {install_advice('ocr')}")
    app.decoder.ocr.check()
    return "Print in photos is read on this machine."


def _vision(app: App) -> str:
    if app.decoder.vision is None:
        raise NotSetUp("Handwriting is left to OCR. Set media.vision_model to add a vision model.")
    app.decoder.vision.check()
    return f"{app.decoder.vision.name} takes a picture at its endpoint."
