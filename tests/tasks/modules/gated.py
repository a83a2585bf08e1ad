"""A plug-in that a test can hold back."""

import time
from pathlib import Path

from pydantic import BaseModel

from roadmesh.plugins import Detection, Stage


class Gate(BaseModel):
    file: str
    at: int = 3


class Seen(BaseModel):
    frames: int = 0
    objects: int = 0
    text: str = "=1+1"


class Gated(Stage):
    """Keeps running totals. While the file exists, it crawls."""

    config: Gate
    state: Seen

    def process(self, detections: list[Detection]) -> Seen:
        self.state.frames += 1
        self.state.objects += len(detections)
        if self.state.frames >= self.config.at and Path(self.config.file).exists():
            time.sleep(0.25)
        return self.state
