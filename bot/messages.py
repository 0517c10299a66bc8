"""What channels hand in and take out. Both are stored in the queues, so old ones must keep loading."""

import re
import unicodedata
from typing import Any, Literal

from pydantic import AwareDatetime, ConfigDict, field_validator

from graphs.outcome import Outcome
from ledger.drafts import Frozen
from ledger.people import Role
from ledger.store.identity.accounts import ChatAccount
from ledger.store.identity.credentials import without_secrets

LONGEST_MESSAGE = 4096  # characters

Purpose = Literal["reply", "notice", "receipt", "reminder", "overdue"]


class Media(Frozen):
    """A file that the channel can fetch. Its kind, size and length are the sender's claims."""

    kind: Literal["voice", "photo", "document", "other"]
    ref: str
    mime_type: str = ""
    size: int | None = None
    duration_s: int | None = None


def storable(text: str) -> str:
    """No database takes half a surrogate pair, and PostgreSQL takes no NUL."""
    return re.sub("[\0\ud800-\udfff]", " ", text)


def is_longer_than(text: str, most: int) -> bool:
    """Also once it is spelt out, since one ligature can stand for 18 letters. Ordinary text grows by under a tenth."""
    return len(text) > most or len(unicodedata.normalize("NFKC", text)) > most + most // 10


class Incoming(Frozen):
    channel: str
    key: str  # the same on every delivery of this message, and on no other
    sent_at: AwareDatetime
    address: str = ""  # the sender's account on the channel
    person: str | None = None  # set where the channel itself knows who is writing: the terminal, the API
    conversation: str | None = None  # one of that person's extra threads
    text: str = ""
    button: str | None = None
    media: Media | None = None
    own_phone: str | None = None  # in E.164, only where the channel vouches that it is the sender's
    edit_of: str | None = None  # the key of the message that this one edits
    quoted: str | None = None  # the text of the bot's own message that this one replies to
    quoted_item: str | None = None  # the token of the card or question in `quoted`, where the channel knows it
    forwarded: bool = False
    first_sent_at: AwareDatetime | None = None  # when a forward was first sent, where the service tells it
    forgeable: bool = False
    about: str | None = None
    event: dict[str, Any] | None = None  # not a person's message but a service's callback

    @field_validator("key", "address", "person", "conversation", "text", "button", "about", "quoted", mode="before")
    @classmethod
    def _storable(cls, text: object) -> object:
        return storable(text) if isinstance(text, str) else text

    @field_validator("text")
    @classmethod
    def _keeps_no_secret(cls, text: str) -> str:
        return without_secrets(text)

    @field_validator("quoted")
    @classmethod
    def _short_and_without_secrets(cls, quoted: str | None) -> str | None:
        return without_secrets(quoted)[:LONGEST_MESSAGE] if quoted else None

    @property
    def account(self) -> ChatAccount | None:
        return ChatAccount(self.channel, self.address) if self.address else None


class Button(Frozen):
    label: str
    data: str


class Attachment(Frozen):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    name: str
    mime_type: str
    content: bytes


class OutgoingMessage(Frozen):
    """A message to one person, in their language, as plain text."""

    to: str | None  # `None` for a stranger
    text: str
    buttons: tuple[Button, ...] = ()
    file: Attachment | None = None
    purpose: Purpose = "reply"
    via: ChatAccount | None = None  # a reply goes back the way that the message came
    retired: tuple[str, ...] = ()  # tokens whose buttons are now dead, for a channel that can take them away
    asks_for_contact: bool = False
    signs_in: bool = False  # delivery adds a sign-in link as it leaves, and it goes by `via` or not at all
    menu_for: Role | None = None  # show this role's commands from now on

    def public(self) -> dict[str, Any]:
        shown = self.model_dump(mode="json", include={"to", "text", "buttons"})
        return shown | ({"file": self.file.model_dump(mode="json")} if self.file else {})


class Answer(Frozen):
    """How a turn went: a line of `hesabu chat --jsonl`."""

    outcome: Outcome
    missing: tuple[str, ...] = ()
    corrections: int = 0
    model_calls: int = 0
    actions: tuple[dict[str, Any], ...] = ()
    replies: tuple[dict[str, Any], ...] = ()


Letter = OutgoingMessage  # its released name
