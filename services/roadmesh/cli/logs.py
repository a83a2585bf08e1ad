"""The process's log on standard error: text for people, or one JSON object a line."""

import atexit
import json
import logging
import os
import re
import sys
import threading
import traceback
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import TextIO
from urllib.parse import quote

from pydantic import BaseModel, SecretStr

from roadmesh.cli.output import say
from roadmesh.config import Config
from roadmesh.runtime.context import working_on

_HIDDEN = "***"
_URL_LOGIN = re.compile(r"(?<=://)(?!USER:PASSWORD@)[^\s/]+(?=@)")  # Advice on writing one stays whole.
_STDERR = 2
_LONGEST_LINE = 65_536
_DRAIN_S = 1

_own = logging.getLogger("roadmesh")


class _Handler(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.secrets: list[str] = []
        self.fields: dict[str, str] = {}
        self.json_to: TextIO | None = None

    def emit(self, record: logging.LogRecord) -> None:
        try:
            message = record.getMessage()
        except (TypeError, ValueError):  # A library's arguments do not fit its text.
            message = str(record.msg)
        error = record.exc_info[1] if record.exc_info else None
        told = {"message": self._cleaned(message)}
        if error:
            told["exception"] = self._cleaned("".join(traceback.format_exception(error)).rstrip())
        with suppress(OSError):  # A full disk must not end the task that reports it.
            if self.json_to:
                time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
                head = {"time": time.replace("+00:00", "Z"), "level": record.levelname.lower()}
                line = {**head, "logger": record.name, **self.fields, **working_on.get(), **told}
                print(json.dumps(line), file=self.json_to, flush=True)
            else:
                say("\n".join(told.values()), style="red" if record.levelno >= logging.ERROR else None)

    def _cleaned(self, text: str) -> str:
        for secret in self.secrets:
            text = text.replace(secret, _HIDDEN)
        return _URL_LOGIN.sub(_HIDDEN, text)


_handler = _Handler()


def start() -> None:
    """As text, until a command has read its configuration."""
    _own.addHandler(_handler)
    _own.setLevel(logging.INFO)
    _own.propagate = False


def configure(config: Config, service: str) -> None:
    """For commands that run unattended. It leaves alone a program that has not called `start`."""
    if _handler not in _own.handlers:
        return
    _handler.secrets = sorted(set(_secrets(config)), key=len, reverse=True)
    _handler.fields = {"service": service}
    _own.setLevel(config.logs.level.upper())
    if config.logs.format == "json" and not _handler.json_to:
        _take_all_logging(max(_own.level, logging.WARNING))
        _take_standard_error()


def _secrets(value: object) -> Iterator[str]:
    """Each as it is, and as a URL or a repr would spell it."""
    if isinstance(value, SecretStr) and (secret := value.get_secret_value()):
        yield from (secret, quote(secret, safe=""), repr(secret)[1:-1])
    elif isinstance(value, BaseModel | Mapping):
        for part in dict(value).values():
            yield from _secrets(part)


def _take_all_logging(level: int) -> None:
    """Libraries stay at warnings, since below that they log what they send."""
    logging.basicConfig(handlers=[_handler], level=level, force=True)
    logging.captureWarnings(True)
    sys.excepthook = lambda _, error, __: _own.critical("The process failed", exc_info=error)
    threading.excepthook = lambda failure: _own.error("A thread failed", exc_info=failure.exc_value)
    sys.unraisablehook = lambda failure: _own.warning("An error was ignored", exc_info=failure.exc_value)


def _take_standard_error() -> None:
    """gRPC, FFmpeg and OpenCV write straight to the descriptor, so it becomes a pipe to the log."""
    _handler.json_to = real = os.fdopen(os.dup(_STDERR), "w")
    source, sink = os.pipe()
    os.dup2(sink, _STDERR)
    os.close(sink)

    def relay() -> None:
        with os.fdopen(source, errors="backslashreplace") as pipe:
            while line := pipe.readline(_LONGEST_LINE):
                if line.strip():
                    record = {"name": "stderr", "levelname": "WARNING", "msg": line.rstrip()}
                    _handler.handle(logging.makeLogRecord(record))

    def drain() -> None:
        os.dup2(real.fileno(), _STDERR)
        relaying.join(_DRAIN_S)

    relaying = threading.Thread(target=relay, name="stderr", daemon=True)
    relaying.start()
    atexit.register(drain)
