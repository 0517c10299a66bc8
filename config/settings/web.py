"""The web server."""

from config.settings.section import Section, Url


class WebSettings(Section):
    public_url: Url | None = None  # where the outside world reaches `hesabu serve`
