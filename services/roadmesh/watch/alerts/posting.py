"""One POST, within a deadline. It follows no redirect, and reads no body."""

import socket
import ssl
import threading
import time
from base64 import b64encode
from collections.abc import Mapping
from contextlib import closing, suppress
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from http.client import HTTPConnection, HTTPException, HTTPSConnection, responses
from queue import Empty, SimpleQueue
from typing import NamedTuple
from urllib.parse import unquote_to_bytes, urlsplit

from roadmesh.runtime.threads import POLL_S

TIMEOUT_S = 15.0
_PARTING_S = 2.0  # At a stop. A message that is cut off is sent again, though it may have arrived.


class Outcome(NamedTuple):
    failure: str = ""
    """For people, with nothing of the URL's path and nothing that the receiver wrote. Empty for a 2xx."""
    status: int = 0
    retry_after_s: float = 0


def post(url: str, headers: Mapping[str, str], body: bytes, stop: threading.Event) -> Outcome:
    """A socket's timeout bounds neither a name look-up nor an answer that drips, so a thread does it."""
    request, outcomes = _Request(url, headers, body), SimpleQueue[Outcome]()
    threading.Thread(target=lambda: outcomes.put(request.send()), name="webhook", daemon=True).start()
    deadline_s = time.monotonic() + TIMEOUT_S
    while time.monotonic() < deadline_s:
        with suppress(Empty):
            return outcomes.get(timeout=POLL_S)
        if stop.is_set():
            deadline_s = min(deadline_s, time.monotonic() + _PARTING_S)
    request.abandon()
    return _timed_out()


class _Request:
    def __init__(self, url: str, headers: Mapping[str, str], body: bytes) -> None:
        parts = urlsplit(url)
        login, _, place = parts.netloc.rpartition("@")
        self._target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
        self._headers, self._body = {**headers, "user-agent": "roadmesh", "connection": "close"}, body
        if login:
            pair = unquote_to_bytes(login if ":" in login else f"{login}:")
            self._headers["authorization"] = f"Basic {b64encode(pair).decode()}"
        self._is_abandoned = False
        self._connection = (
            HTTPSConnection(place, timeout=TIMEOUT_S, context=_tls())
            if parts.scheme == "https"
            else HTTPConnection(place, timeout=TIMEOUT_S)
        )

    def send(self) -> Outcome:
        try:
            with closing(self._connection) as connection:
                connection.connect()
                if self._is_abandoned:
                    return _timed_out()
                connection.request("POST", self._target, self._body, self._headers)
                with connection.getresponse() as response:
                    return _judged(response.status, response.getheader("retry-after", ""))
        except TimeoutError:
            return _timed_out()
        except ssl.SSLCertVerificationError as error:
            return Outcome(f"its certificate is not trusted: {error.verify_message}")
        except ssl.SSLError:
            return Outcome("TLS failed; check that it serves https on that port")
        except OSError as error:
            return Outcome(f"the connection failed: {error.strerror or 'it was closed with no answer'}")
        except (HTTPException, ValueError):
            return Outcome("its answer was not HTTP")

    def abandon(self) -> None:
        self._is_abandoned = True
        with suppress(OSError):
            if connected := self._connection.sock:
                connected.shutdown(socket.SHUT_RDWR)


def _judged(status: int, retry_after: str) -> Outcome:
    if 200 <= status < 300:
        return Outcome(status=status)
    failure = f"it answered {status} {responses.get(status, '')}".strip()
    advice = "; redirects are not followed, so set the new URL" if 300 <= status < 400 else ""
    return Outcome(failure + advice, status, _seconds(retry_after))


def _seconds(retry_after: str) -> float:
    """The header is a number of seconds, or a date."""
    with suppress(ValueError, OverflowError):
        date = parsedate_tz(retry_after)
        return mktime_tz(date) - time.time() if date else float(int(retry_after))
    return 0


def _timed_out() -> Outcome:
    return Outcome(f"it did not answer in {TIMEOUT_S:g} s")


_tls = cache(ssl.create_default_context)
