"""When the bot writes first. Each setting is described in docs/chat.md."""

from typing import Annotated

from pydantic import Field, PositiveInt

from config.settings.section import Section


class RoutineSettings(Section):
    remind_days_before: Annotated[int, Field(ge=0, le=6)] = 2
    claim_days: PositiveInt = 2
    complaint_days: PositiveInt = 2
    digest_hour: Annotated[int, Field(ge=0, le=23)] = 18
