"""A webhook's address. It may hold a secret, so no message here repeats it."""

import re
import string
from urllib.parse import quote, urlsplit

from roadmesh.domain.cameras import MAX_URL_CHARS
from roadmesh.domain.errors import InputError

_HIDDEN = "/***"


def parse_url(text: str) -> str:
    """In ASCII, as a request needs it."""
    if len(text := text.strip()) > MAX_URL_CHARS:
        raise InputError(f"a webhook's URL may have at most {MAX_URL_CHARS:,} characters")
    if not text.lower().startswith(("http://", "https://")):
        raise InputError("a webhook's URL must begin with https:// or http://")
    if not text.isprintable() or " " in text:
        raise InputError("a webhook's URL has a space, or a character that cannot be printed")
    if text.endswith(_HIDDEN):
        raise InputError("the URL has *** for its path; give the real one, or no URL to keep it")
    if "#" in text:
        raise InputError("a webhook's URL has a #, and what follows that is never sent; write it as %23")
    try:
        url = urlsplit(text)
        login, at, place = url.netloc.rpartition("@")
        place = place.encode("idna").decode()
        if url.hostname and url.port != 0 and re.fullmatch(r"([\w.-]+|\[[\w:.]+\])(:\d+)?", place):
            return quote(url._replace(netloc=login + at + place).geturl(), safe=string.punctuation)
    except ValueError:
        pass
    raise InputError("a webhook's URL should be https://HOST:PORT/PATH")


def shown_url(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{_HIDDEN}"
