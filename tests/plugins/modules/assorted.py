"""Plug-ins that use the rest of the interface, and one with every other way to go wrong."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from datetime import datetime
from itertools import repeat
from pathlib import Path

from pydantic import BaseModel, SecretStr

from roadmesh.plugins import Box, Detection, Frame, Object, Picture, Stage, Track


class Note(BaseModel):
    text: str
    when: datetime | None = None


class Fault(BaseModel):
    how: str
    file: Path | None = None
    token: SecretStr | None = None
    tags: set[str] = set()


class Hoard(BaseModel):
    items: list[str] = []


class Unruly(Stage):
    config: Fault
    state: Hoard

    def start(self):
        if self.config.how == "start":
            raise FileNotFoundError("no weights")

    def process(self, detections: list[Detection]) -> list[Note]:
        match self.config.how:
            case "print":
                print('{"result": []}\n' * 100_000)
                os.write(1, b"\xff" * 100_000)
            case "exit":
                sys.exit(3)
            case "vanish":
                print("out of \x1b[31mlicences", file=sys.stderr)
                os._exit(7)
            case "dict":
                return [{"text": "a"}]
            case "endless":
                return repeat(Note(text="a"))
            case "huge":
                return [Note(text="a" * 10_000_000)]
            case "hoard":
                self.state.items += ["a" * 1000] * 1000
            case "spoil":
                self.state.items.append(1.5)
            case "spin":
                helper = subprocess.Popen(["sleep", "3600"])
                self.config.file.write_text(f"{os.getpid()} {helper.pid}\n")
                re.match(r"(a+)+b", "a" * 99)  # It never lets go of the GIL.
        return [Note(text="done")]


class Lost(Stage):
    def process(self, detections: list[Detection]) -> Detection:
        return Detection(label="tram", confidence=0.5, box=Box(0, 0, float("nan"), 5))


class Echo(Stage):
    def process(
        self, frame: Frame, picture: Picture | None, tracks: list[Track], objects: list[Object]
    ) -> Note:
        return Note(text=repr((frame, picture and picture.pixels.shape, tracks, objects)))

    def finish(self) -> Iterator[Note]:
        yield Note(text="the end", when=datetime.fromisoformat("2026-03-01T08:00Z"))


class Both(Stage):
    def process(self, first: list[Detection], second: list[Detection]) -> list[Detection]:
        return second + first
