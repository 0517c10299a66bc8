"""How voice notes and photos are read. Each setting is described in docs/media.md."""

from pydantic import Field, PositiveFloat, PositiveInt, SecretStr

from config.settings.section import Section, Url


class MediaSettings(Section):
    speech_model: str = ""  # empty for the default, which differs between this machine and an endpoint
    speech_url: Url | None = None
    speech_key: SecretStr = SecretStr("")
    speech_languages: tuple[str, ...] = Field(("en", "sw", "hi"), min_length=1)
    vision_model: str = ""
    vision_url: Url | None = None
    vision_key: SecretStr = SecretStr("")
    timeout_s: PositiveFloat = 60
    at_once: PositiveInt = 2
