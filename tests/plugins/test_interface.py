"""What an author is told about a stage that does not keep to the interface."""

import math
import subprocess
import sys

import numpy as np
import pytest
from pydantic import BaseModel, Field

from roadmesh.plugins import Box, Detection, Frame, Picture, Stage
from roadmesh.plugins.signature import BreachError
from roadmesh.plugins.testing import run

FRAME = {"frame": Frame(time_ms=1, width=2, height=3)}


class Width(BaseModel):
    pixels: int


def sound(self, frame: Frame) -> Width | None: ...
def bare(self, frame) -> Width: ...
def single(self, frame: Detection) -> Width: ...
def unsaid(self, frame: Frame): ...
def untyped(self, frame: Frame) -> list[dict]: ...
def blind(self) -> Width: ...
async def waiting(self, frame: Frame) -> Width: ...


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({}, "no method `process`"),
        ({"process": bare}, "the argument `frame`"),
        ({"process": single}, "or a list of Detection"),
        ({"process": unsaid}, "the result of `process`"),
        ({"process": untyped}, "the result of `process`"),
        ({"process": blind}, "needs an input"),
        ({"process": waiting}, "async"),
        ({"process": sound, "__annotations__": {"config": dict}}, "`config` should be annotated"),
        ({"process": sound, "__annotations__": {"state": Width}}, "`pixels` needs a default"),
        ({"process": sound, "state": Width(pixels=1)}, "`state` should be annotated"),
    ],
)
def test_a_faulty_class_is_refused(members, cause):
    with pytest.raises(BreachError, match=cause):
        run(type("Mine", (Stage,), members), [FRAME])


class Extremes(BaseModel):
    least: float = math.inf
    seen: set[int] = Field(default=set(), alias="Seen")
    loose: dict = {}


def test_state_keeps_infinity_and_sets():
    class Mine(Stage):
        state: Extremes

        def process(self, frame: Frame) -> Width | None:
            self.state.seen.add(frame.width)

        def finish(self):
            assert (self.state.least, self.state.seen) == (math.inf, {2})
            return Width(pixels=2)

    assert run(Mine, [FRAME]) == [Width(pixels=2)]


@pytest.mark.parametrize(
    ("value", "cause"), [({1: 2}, "`loose` changes"), ({"a": b"\xff"}, "cannot be saved")]
)
def test_state_that_a_restart_would_change_is_refused(value, cause):
    class Mine(Stage):
        state: Extremes

        def process(self, frame: Frame) -> Width | None:
            self.state.loose = value

    with pytest.raises(BreachError, match=cause):
        run(Mine, [FRAME])


def test_numpys_numbers_serve_in_a_detection():
    class Mine(Stage):
        def process(self, picture: Picture) -> list[Detection]:
            return [Detection(label="car", confidence=np.float32(0.5), box=picture.pixels[0, :, 0])]

    found = run(Mine, [{"picture": Picture(time_ms=1, pixels=np.full((1, 4, 3), 7, np.uint8))}])
    assert found == [Detection(label="car", confidence=0.5, box=Box(7, 7, 7, 7))]


def test_a_plugins_process_imports_nothing_heavy():
    code = "import sys, roadmesh.plugins.child; print({'numpy', 'grpc', 'google', 'cv2'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
