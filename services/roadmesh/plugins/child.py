"""A plug-in's process. It answers lines of JSON from `hosting.process`, one at a time."""

import fcntl
import hashlib
import inspect
import json
import os
import select
import signal
import sys
import traceback
from contextlib import suppress
from difflib import get_close_matches
from importlib.metadata import EntryPoint
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from roadmesh.plugins.instance import Instance, configuration
from roadmesh.plugins.signature import BreachError, Signature, kind_of
from roadmesh.plugins.values import Picture


class _Host:
    """Its methods are the requests."""

    _stage: Any
    _instance: Instance

    def __init__(self, pixels: int) -> None:
        self._pixels = pixels

    def load(self, target: str, path: list[str]) -> dict[str, Any]:
        sys.path[:] = path
        self._stage = stage = EntryPoint("", target, "").load()
        signature = Signature.of(stage)
        file = Path(inspect.getfile(stage))
        return {
            "version": None if stage.version is None else str(stage.version),
            "owner": stage.owner and str(stage.owner),
            "summary": (stage.__doc__ or "").strip().partition("\n")[0],
            "inputs": {name: kind_of(item) for name, item in signature.inputs.items()},
            "needs_picture": signature.needs_picture,
            "output": kind_of(signature.output),
            "schema": signature.config.model_json_schema(),
            "file": str(file),
            "code": hashlib.sha256(file.read_bytes()).hexdigest()[:24],
        }

    def check(self, parameters: dict[str, Any]) -> dict[str, Any]:
        model = Signature.of(self._stage).config
        try:
            config = configuration(model, parameters)
        except ValidationError as error:
            known = [field.alias or name for name, field in model.model_fields.items()]
            # A misspelt key explains a missing one.
            faults = sorted(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
            return {"faults": [(".".join(map(str, f["loc"])), _cause(f, known)) for f in faults]}
        # What is checked may be given to it later, so it must mean the same, which a masked secret does not.
        checked = config.model_dump(mode="json", by_alias=True, round_trip=True)
        with suppress(ValidationError):
            if configuration(model, checked) == config:
                return {"checked": checked}
        return {"checked": parameters}

    def start(self, parameters: dict[str, Any], state: str | None) -> None:
        # A busy plug-in must not starve the built-in pipeline. Unlike nice, this reaches every thread.
        os.setpriority(os.PRIO_PGRP, 0, os.getpriority(os.PRIO_PROCESS, 0) + 10)
        self._instance = Instance(self._stage, parameters, state)

    def process(self, inputs: dict[str, Any], pictures: dict[str, Any]) -> list[str]:
        return self._instance.process(inputs | {name: self._picture(**p) for name, p in pictures.items()})

    def finish(self) -> list[str]:
        return self._instance.finish()

    def snapshot(self) -> str:
        return self._instance.snapshot()

    def _picture(self, time_ms: int, shape: list[int], offset: int) -> Picture:
        """A copy, which the plug-in may keep or draw on."""
        import numpy as np

        pixels = np.empty(shape, np.uint8)
        os.preadv(self._pixels, [pixels.data], offset)
        return Picture(time_ms=time_ms, pixels=pixels)


def _cause(fault: Any, known: list[str]) -> str:
    if fault["type"] == "missing":
        return "is required"
    if fault["type"] != "extra_forbidden":
        return str(fault["msg"].removeprefix("Value error, ").removeprefix("Input "))
    if len(fault["loc"]) > 1:
        return "unknown key"
    if near := get_close_matches(str(fault["loc"][0]).lower(), known, n=1):
        return f"unknown parameter; did you mean {near[0]}?"
    return f"unknown parameter; it takes {', '.join(known) or 'none'}"


def _reason(error: BaseException) -> str:
    if isinstance(error, BreachError):
        return str(error)
    if isinstance(error, SystemExit):
        return f"it called exit({error.code!r})"
    foreign = (str(Path(__file__).parent), str(Path(inspect.getfile(os)).parent / "importlib"), "<")
    places = [f for f in traceback.extract_tb(error.__traceback__) if not f.filename.startswith(foreign)]
    # The first is in the plug-in's own code, where the last may be deep in a library.
    own = [place for place in places if place.filename == places[0].filename]
    where = f" at {Path(own[-1].filename).name}:{own[-1].lineno}" if own else ""
    return f"it raised {type(error).__name__}{where}: {str(error)[:1000]}".removesuffix(": ")


def _die_with_parent(lifeline: int) -> None:
    """The kernel kills the whole group when the pipe closes, even if the plug-in holds the GIL for ever.

    PR_SET_PDEATHSIG would fire when the starting thread ends, and would spare the plug-in's own children.
    """
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpgrp())
    fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
    closed = select.poll()
    closed.register(lifeline)
    if closed.poll(0):
        sys.exit()


def main(channel: int, lifeline: int, pixels: int) -> None:
    _die_with_parent(lifeline)
    # Short of memory, the kernel should take the plug-in rather than the worker that serves many.
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    os.set_inheritable(channel, False)
    host = _Host(pixels)
    with open(channel, "rb") as requests, open(channel, "wb", closefd=False) as replies:
        for line in requests:
            method, arguments = json.loads(line)
            try:
                reply = json.dumps({"result": getattr(host, method)(**arguments)})
            except BaseException as error:
                reply = json.dumps({"fault": _reason(error)})
            replies.write(reply.encode() + b"\n")
            replies.flush()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
