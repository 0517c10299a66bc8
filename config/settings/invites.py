"""Where an invite's link leads. Each setting is described in docs/import.md."""

from typing import Annotated

from pydantic import Field

from config.settings.section import Section


class InviteSettings(Section):
    telegram_bot: Annotated[str, Field(pattern=r"^(@?[A-Za-z0-9_]{3,32})?$")] = ""
    whatsapp_number: Annotated[str, Field(pattern=r"^(\+?[1-9][0-9 ]{7,18})?$")] = ""  # with its country's code
