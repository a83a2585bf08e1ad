"""Plug-ins for tests: some that work, and some that fail after a number of frames."""

import ctypes
import time
from collections.abc import Iterator

from pydantic import BaseModel

from roadmesh.plugins import Box, Detection, Picture, Stage


class Count(BaseModel):
    objects: int


class Labelled(BaseModel):
    label: str | None = None


class Counter(Stage):
    """Counts each frame's detections."""

    config: Labelled

    def process(self, detections: list[Detection]) -> Count:
        return Count(objects=sum(self.config.label in (None, found.label) for found in detections))


class Sum(BaseModel):
    total: int = 0


class Total(Stage):
    version = 3
    owner = "Statistics"
    state: Sum

    def process(self, counts: list[Count]) -> Sum:
        self.state.total += sum(count.objects for count in counts)
        return self.state


class Threshold(BaseModel):
    at_least: float = 0.5


class Confident(Stage):
    config: Threshold

    def process(self, detections: list[Detection]) -> list[Detection]:
        return [found for found in detections if found.confidence >= self.config.at_least]


class Bright(Stage):
    """One box round all that is nearly white."""

    def process(self, picture: Picture) -> Iterator[Detection]:
        rows, columns = (picture.pixels.min(axis=2) > 200).nonzero()
        if len(rows):
            x, y = columns.min(), rows.min()
            yield Detection(
                label="car", confidence=0.9, box=Box(x, y, columns.max() + 1 - x, rows.max() + 1 - y)
            )


class Patience(BaseModel):
    after: int = 0


class Raises(Stage):
    config: Patience
    state: Sum

    def process(self, detections: list[Detection]) -> Count:
        self.state.total += 1
        if self.state.total > self.config.after:
            self.fail()
        return Count(objects=len(detections))

    def fail(self):
        raise ValueError("the moon is in the wrong phase")


class Hangs(Raises):
    def fail(self):
        time.sleep(3600)


class Crashes(Raises):
    def fail(self):
        ctypes.string_at(0)
