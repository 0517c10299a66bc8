"""A message as the Cloud API takes it: freely within 24 hours of its reader's last message, and else as a template."""

import re

from bot.channels.base import TryElsewhere
from bot.channels.splitting import cut, length, shortened, split_text
from bot.channels.whatsapp.events import SHOW_PENDING, Json
from bot.messages import Attachment, Button, OutgoingMessage
from config.replies import say

LONGEST_TEXT = 4096
LONGEST_BODY = 1024  # beside buttons or a list
MOST_BUTTONS, LONGEST_BUTTON = 3, 20
MOST_ROWS, LONGEST_ROW, LONGEST_DESCRIPTION = 10, 24, 72
LONGEST_VALUE = 850  # with the template's own words, a body of 1,024
PICTURES = ("image/jpeg", "image/png")

_TEMPLATES = {"receipt": "receipt", "reminder": "reminder", "overdue": "reminder"}


def free_parts(outgoing: OutgoingMessage, language: str) -> list[OutgoingMessage]:
    first = outgoing.model_copy(update={"buttons": outgoing.buttons[:MOST_ROWS]})
    more = say("channel.more_choices").render(language)
    return cut(first, LONGEST_TEXT, LONGEST_BODY) + [
        OutgoingMessage(to=outgoing.to, text=more, buttons=outgoing.buttons[start : start + MOST_ROWS])
        for start in range(MOST_ROWS, len(outgoing.buttons), MOST_ROWS)
    ]


def template_parts(outgoing: OutgoingMessage) -> list[OutgoingMessage]:
    """A receipt or a reminder is whole without its file. Any other message with one waits for its reader."""
    if outgoing.file and outgoing.purpose not in _TEMPLATES:
        raise TryElsewhere("a file goes on WhatsApp only within 24 hours of its reader's last message")
    pieces = list(split_text(_punctuated(outgoing.text), LONGEST_VALUE))
    return [
        outgoing.model_copy(update={"text": piece, "file": None, "buttons": outgoing.buttons if left == 1 else ()})
        for left, piece in zip(range(len(pieces), 0, -1), pieces, strict=True)
    ]


def text_message(part: OutgoingMessage, language: str) -> Json:
    if not part.buttons:
        return {"type": "text", "text": {"body": part.text, "preview_url": False}}
    labels = [button.label for button in part.buttons]
    if len(set(labels)) == len(labels) <= MOST_BUTTONS and all(length(label) <= LONGEST_BUTTON for label in labels):
        replies = [{"type": "reply", "reply": {"id": button.data, "title": button.label}} for button in part.buttons]
        choices: Json = {"type": "button", "action": {"buttons": replies}}
    else:
        opener = say("channel.choose").render(language)
        choices = {"type": "list", "action": {"button": opener, "sections": [{"rows": _rows(part.buttons)}]}}
    return {"type": "interactive", "interactive": choices | {"body": {"text": part.text}}}


def file_message(file: Attachment, media_id: str, caption: str) -> Json:
    kind, named = ("image", {}) if file.mime_type in PICTURES else ("document", {"filename": file.name})
    return {"type": kind, kind: {"id": media_id} | named | ({"caption": caption} if caption else {})}


def template_message(part: OutgoingMessage, prefix: str, language: str) -> Json:
    """A template's buttons are fixed, so one that waits for an answer has a single button, which fetches the card."""
    name = _TEMPLATES.get(part.purpose, "waiting" if part.buttons else "notice")
    value = " ".join(part.text.split())  # it may hold no line break, tab or run of spaces
    components: list[Json] = [{"type": "body", "parameters": [{"type": "text", "text": value}]}]
    if name == "waiting":
        payload = {"type": "payload", "payload": SHOW_PENDING}
        components.append({"type": "button", "sub_type": "quick_reply", "index": "0", "parameters": [payload]})
    template = {"name": prefix + name, "language": {"code": language}, "components": components}
    return {"type": "template", "template": template}


def _rows(buttons: tuple[Button, ...]) -> list[Json]:
    titles = [shortened(button.label, LONGEST_ROW) for button in buttons]
    if len(set(titles)) < len(titles):
        titles = [shortened(f"{number}. {button.label}", LONGEST_ROW) for number, button in enumerate(buttons, 1)]
    return [
        {"id": button.data, "title": title}
        | ({} if title == button.label else {"description": _description(button.label)})
        for button, title in zip(buttons, titles, strict=True)
    ]


def _description(label: str) -> str:
    """A label's end holds the id that tells two long names apart, so its start is cut."""
    return shortened(label[::-1], LONGEST_DESCRIPTION)[::-1]


def _punctuated(text: str) -> str:
    """So that its lines can still be told apart once they are run together."""
    return re.sub(r"(?<=[^\s.:;?!।])[ \t]*\n", ";\n", text.strip())
