"""The `console` section."""

import re
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from roadmesh.config.section import Address, Section, Tls

DEFAULT_LISTEN = "127.0.0.1:8080"

_ORIGIN = r"https?://(\{s\}\.)?([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?"


class Console(Section):
    listen: Address | None = None
    """None is DEFAULT_LISTEN, or any free port if that is taken."""
    url: str | None = None
    tls: Tls | None = None
    tiles: str | None = None
    attribution: str = ""
    max_zoom: int = Field(default=19, ge=0, le=22)

    @field_validator("url")
    @classmethod
    def _only_an_origin(cls, url: str) -> str:
        if not re.fullmatch(f"{_ORIGIN}/?", url, re.ASCII) or "{" in url:
            raise ValueError("should be what users type, with no path, such as https://roadmesh.example.org")
        return url.rstrip("/").lower()

    @field_validator("tiles")
    @classmethod
    def _tile_template(cls, url: str) -> str:
        names = set(re.findall(r"\{(.*?)\}", url.replace("{-y}", "{y}")))
        if not re.fullmatch(rf"{_ORIGIN}/\S*", url, re.ASCII) or names - {"s", "r"} != {"x", "y", "z"}:
            raise ValueError("should be a template such as https://tiles.example.org/{z}/{x}/{y}.png")
        return url

    @field_validator("tls")
    @classmethod
    def _has_certificate(cls, tls: Tls) -> Tls:
        if tls.certificate is None:
            raise ValueError("a server needs a certificate and a key")
        return tls

    @property
    def tile_origin(self) -> str:
        """As a content security policy names it. Empty for no tiles."""
        parts = urlsplit(self.tiles or "")
        return f"{parts.scheme}://{parts.netloc.replace('{s}', '*')}" if self.tiles else ""
