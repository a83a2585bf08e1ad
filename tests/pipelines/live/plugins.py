"""Plug-ins that wait for, or fail for want of, a file, so that a test decides when they work."""

import time
from pathlib import Path

from pydantic import BaseModel

from roadmesh.plugins import Picture, Stage


class Switch(BaseModel):
    file: str
    raises: bool = False


class Brightness(BaseModel):
    mean: float
    corner: int


class Switched(Stage):
    config: Switch

    def process(self, picture: Picture) -> Brightness:
        while not Path(self.config.file).exists():
            if self.config.raises:
                raise FileNotFoundError("the switch is off")
            time.sleep(0.02)
        return Brightness(mean=picture.pixels.mean(), corner=picture.pixels[:8, :8].max())
