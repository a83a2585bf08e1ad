"""Frames that stay on a device, against OpenCV on the host."""

import cv2
import numpy as np
import pytest

from roadmesh.decode.motion import changes, to_grey
from roadmesh.domain.arrays import DeviceFrame, on_host
from roadmesh.inference.detector import DetectorSpec, NeuralDetector
from roadmesh.inference.text import Line
from roadmesh.recognize.crops import around, grid, levelled
from roadmesh.runtime import wire
from roadmesh.runtime.topics import FRAMES, Record
from roadmesh.v1 import records_pb2 as pb
from tests.gpu import DEVICES, arrays_on


@pytest.fixture(params=DEVICES)
def xp(request):
    return arrays_on(request.param)


def picture(columns=640, rows=360):
    noise = np.random.default_rng(1).integers(0, 255, (rows // 4, columns // 4, 3), np.uint8)
    return cv2.resize(noise, (columns, rows), interpolation=cv2.INTER_CUBIC)


def apart(a, b):
    assert (a.shape, a.dtype) == (b.shape, b.dtype)
    return cv2.absdiff(a, b).max()


class Replaying:
    """Gives the same outputs for every picture, where that picture lies."""

    batch_size, description = 1, "fixed"

    def __init__(self, xp, *outputs):
        self.outputs = tuple(map(xp.asarray, outputs))

    def run(self, images):
        assert {type(image) for image in images} == {type(self.outputs[0])}
        return [self.outputs] * len(images)


def detector(network):
    return NeuralDetector(
        network, DetectorSpec(["car", "truck", "van", "person", "bicycle", "dog"], None), ""
    )


@pytest.mark.parametrize("size", [(320, 240), (1280, 720), (1920, 1080), (720, 1280), (3840, 2160)])
def test_detectors_input_is_the_same(xp, size):
    image, prepare = picture(*size), detector(Replaying(np)).prepare
    prepared = prepare(DeviceFrame(xp.asarray(image)))
    assert isinstance(prepared, xp.ndarray)
    assert apart(on_host(prepared), prepare(image)) <= 2


@pytest.mark.parametrize("most", [0.1, 1])
def test_boxes_are_the_same(xp, most):
    chance, image = np.random.default_rng(2), picture()
    scores = (most * chance.dirichlet([0.2] * 6, 100)).astype(np.float32)
    boxes = chance.uniform([0.3, 0.3, 0.2, 0.2], [0.7, 0.7, 0.4, 0.4], (100, 4)).astype(np.float32)
    (expected,) = detector(Replaying(np, scores, boxes)).detect([image])
    (found,) = detector(Replaying(xp, scores, boxes)).detect([DeviceFrame(xp.asarray(image))])
    assert 10 < len(expected) < 70 if most == 1 else not expected
    assert [one.label for one in found] == [one.label for one in expected]
    assert np.allclose([(d.confidence, *d.box) for d in found], [(d.confidence, *d.box) for d in expected])


def test_motion_is_judged_the_same(xp):
    chance, image, verdicts = np.random.default_rng(3), picture(320, 180), []
    before = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    assert apart(on_host(to_grey(xp.asarray(image))), before) <= 1
    for _ in range(100):
        after = before.copy()
        y, x = chance.choice([0, 90, 178]), chance.choice([0, 160, 318])
        after[y : y + 2, x : x + 2] ^= chance.integers(0, 64, (2, 2), np.uint8)
        changed = cv2.absdiff(cv2.blur(before, (2, 2)), cv2.blur(after, (2, 2))) > 10
        verdicts.append(changes(xp.asarray(before), xp.asarray(after)) is not None)
        assert verdicts[-1] == (changed.sum() >= 4)
    assert 10 < sum(verdicts) < 90


def test_crops_are_the_same_inside_across_and_beyond_the_edges(xp):
    chance, image = np.random.default_rng(4), picture()
    frame = DeviceFrame(xp.asarray(image))
    for _ in range(200):
        centre, angle = chance.uniform(-60, (700, 420)), chance.uniform(-0.7, 0.7)
        size = tuple(chance.integers(4, (200, 80)).tolist())
        line = Line(centre, np.array([np.cos(angle), np.sin(angle)]), *size)
        assert apart(levelled(frame, line, 48), line.cut(image, 48)) <= 3
        inside = tuple(centre.clip(0, (639, 359)).tolist())
        assert apart(around(frame, size, inside), cv2.getRectSubPix(image, size, inside)) <= 1
        left, top = chance.uniform(0, (400, 250))
        box = (left, top, left + size[0], top + size[1])
        assert apart(grid(frame, box, 64), grid(image, box, 64)) == 0


def test_frame_travels_to_another_process_as_the_same_jpeg(xp):
    on_device, plain = (
        wire.encode(Record(FRAMES, "0", pb.FrameRecord(), pixels))
        for pixels in (DeviceFrame(xp.asarray(picture())), picture())
    )
    assert on_device == plain
