"""A camera's names and addresses. No message here repeats an address, which may hold a password."""

import os
import re
from urllib.parse import SplitResult, quote, unquote_to_bytes, urlsplit

from roadmesh.domain.errors import InputError

MAX_NAME_CHARS = 200
MAX_URL_CHARS = 2000

_MAX_LOGIN_CHARS = 127  # FFmpeg cuts off the rest, and the camera then refuses it.
_HIDDEN = "***"
_ESCAPES = "write @ as %40, # as %23, / as %2F, ? as %3F and % as %25"
# Some recorders take their password in the path: /user=admin_password=secret_channel=1
_SECRET_TAIL = re.compile(r"(\?|(?:pass[a-z]*|pwd|psw|token|key|auth|secret)=).*", re.IGNORECASE | re.DOTALL)


def check_name(text: str, what: str) -> str:
    if len(text) > MAX_NAME_CHARS:
        raise InputError(f"{what} may have at most {MAX_NAME_CHARS} characters")
    if re.search(r"[\ud800-\udfff]", text):
        raise InputError(f"{what} is not UTF-8 text")
    if re.search(r"rtsps?://.*@", text, re.IGNORECASE):
        raise InputError(f"{what} is shown to others, so it may not hold an address with a password")
    return text


def check_id(text: str) -> str:
    if not text.strip():
        raise InputError("a camera needs an id")
    if re.match(r"\s*rtsps?://", text, re.IGNORECASE):
        raise InputError("a camera's id is a name, not its address; give the id first")
    return check_name(text, "a camera's id")


def check_group(text: str) -> str:
    """It becomes a part of topics' names, which dots divide."""
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,60}", text):
        raise InputError(f"the group {text[:80]!r} should be 1 to 60 of A-Z, a-z, 0-9, - and _")
    return text


def parse_stream_url(text: str) -> str:
    """With its user and password percent-encoded, so that every reader of URLs divides it alike."""
    scheme, _, rest = text.strip().partition("://")
    if (scheme := scheme.lower()) not in ("rtsp", "rtsps"):
        raise InputError("a camera's URL must begin with rtsp:// or rtsps://")
    if len(text) > MAX_URL_CHARS:
        raise InputError(f"a camera's URL may have at most {MAX_URL_CHARS:,} characters")
    if not rest.isprintable():
        raise InputError("a camera's URL has a character that cannot be printed; write its bytes as %XX")
    login, _, place = rest.rpartition("@")
    if login == _HIDDEN or place.endswith(_HIDDEN):
        raise InputError(f"the URL has {_HIDDEN} for its password; give the real one, or no URL to keep it")
    if re.search(r"[/?#]", login):
        raise InputError(f"the URL has / ? or # before an @; in a password or a path, {_ESCAPES}")
    _split(f"{scheme}://{place}", "a camera's URL should be rtsp://USER:PASSWORD@HOST:PORT/PATH")
    login = ":".join(quote(unquote_to_bytes(part), safe="") for part in login.split(":", 1))
    if len(os.fsencode(_shortest(login))) > _MAX_LOGIN_CHARS:
        raise InputError(
            f"a camera's USER:PASSWORD may have {_MAX_LOGIN_CHARS} bytes, with 3 for a space or any of %/?#@:"
        )
    return f"{scheme}://{login}@{place}" if login else f"{scheme}://{place}"


def for_ffmpeg(url: str) -> str:
    """With no more escapes than FFmpeg needs, since it has little room for the user and password."""
    scheme, _, rest = parse_stream_url(url).partition("://")
    login, at, place = rest.rpartition("@")
    return f"{scheme}://{_shortest(login)}{at}{place}"


def parse_nmea_url(text: str) -> str:
    advice = "an NMEA feed should be tcp://HOST:PORT"
    url = _split(text.strip(), advice)
    if url.scheme != "tcp" or not url.port or "@" in text or url.path.strip("/") or url.query or url.fragment:
        raise InputError(advice)
    return f"tcp://{url.netloc}"


def without_password(url: str) -> str:
    """For showing. The user and the query go too, since either may be a token."""
    scheme, separator, rest = url.partition("://")
    _, at, place = rest.rpartition("@")
    if not separator:
        return _HIDDEN if url else ""
    return f"{scheme}://{_HIDDEN if at else ''}{at}" + _SECRET_TAIL.sub(rf"\1{_HIDDEN}", place)


def _shortest(login: str) -> str:
    parts = (os.fsdecode(unquote_to_bytes(part)) for part in login.split(":"))
    return ":".join(re.sub(r"[\0- %/?#@:]", lambda sign: f"%{ord(sign[0]):02X}", part) for part in parts)


def _split(url: str, advice: str) -> SplitResult:
    try:
        parts = urlsplit(url)
        if re.fullmatch(r"[\w.:%-]{1,253}", parts.hostname or "") and parts.port != 0 and " " not in url:
            return parts
    except ValueError:
        pass
    raise InputError(advice)
