from dataclasses import dataclass, field, replace

import cv2
import numpy as np
import pytest

from roadmesh.detect.background import BackgroundDetector
from roadmesh.detect.stage import DetectStage
from roadmesh.domain.boxes import Detection, from_rect
from roadmesh.runtime.topics import DEAD_LETTERS, DETECTIONS, END_OF_STREAM, FRAMES
from roadmesh.runtime.worker import Worker
from roadmesh.v1 import records_pb2 as pb

ANALYSED, UNCHANGED, GAP = pb.FRAME_STATUS_ANALYSED, pb.FRAME_STATUS_UNCHANGED, pb.FRAME_STATUS_GAP
END = FRAMES.marker(9000, END_OF_STREAM)
_LABELS = {255: "car", 200: "person", 150: "unicorn"}


@dataclass
class Patches:
    """Finds bright patches, and names them by their shade."""

    batch_size: int = 1
    batches: list[int] = field(default_factory=list)

    def detect(self, images):
        self.batches.append(len(images))
        return [list(self._patches(image[..., 0])) for image in images]

    def _patches(self, gray):
        for x, y, width, height, _ in cv2.connectedComponentsWithStats(np.uint8(gray > 100))[2][1:].tolist():
            yield Detection(_LABELS[gray[y, x]], 0.75, (x, y, x + width, y + height))


def frame(time_ms, *patches):
    """Patches are (left edge, shade)."""
    pixels = np.full((108, 192, 3), 60, np.uint8)
    for left, shade in patches:
        pixels[40:60, left : left + 30] = shade
    return replace(FRAMES.end_of_frame(time_ms, ANALYSED), pixels=pixels)


def detected(stage, frames):
    return [record for batch in Worker(stage).feed(frames) for record in batch]


def brief(records):
    """A detection's key and left edge, or a frame's key and status."""
    ours = (r for r in records if r.topic is DETECTIONS and r.marker != END_OF_STREAM)
    return [(r.key, r.marker.status if r.marker else r.value.bounding_box.x) for r in ours]


def test_each_detection_is_a_record_and_every_frame_has_an_end():
    records = detected(DetectStage(Patches(), "patches"), [frame(100, (10, 255), (90, 200)), frame(300), END])
    assert [(r.key, r.value.end_of_frame) for r in records] == [
        ("100_0", False),
        ("100_1", False),
        ("100", True),
        ("300", True),
        ("9000", False),
    ]
    found = [
        (r.value.type, from_rect(r.value.bounding_box), r.value.detection_confidence) for r in records[:2]
    ]
    assert found == [(pb.CAR, (10, 40, 40, 60), 0.75), (pb.PERSON_FULL_BODY, (90, 40, 120, 60), 0.75)]


@pytest.mark.parametrize("batch_size", [1, 2, 8])
def test_unchanged_frame_carries_detections_forward_and_a_gap_has_none(batch_size):
    frames = [
        frame(100, (10, 255)),
        FRAMES.end_of_frame(300, UNCHANGED),
        FRAMES.end_of_frame(500, GAP),
        frame(700, (50, 255)),
        END,
    ]
    assert brief(detected(DetectStage(detector := Patches(batch_size), "patches"), frames)) == [
        *[("100_0", 10), ("100", ANALYSED), ("300_0", 10), ("300", UNCHANGED)],
        *[("500", GAP), ("700_0", 50), ("700", ANALYSED)],
    ]
    assert sum(detector.batches) == 2


def test_frames_reach_the_detector_in_its_own_batch_size():
    detected(DetectStage(detector := Patches(4), "patches"), [*map(frame, range(10)), END])
    assert detector.batches == [4, 4, 2]


@pytest.mark.parametrize("batch_size", [1, 8])
def test_frame_that_fails_is_a_gap_and_spoils_no_other(batch_size):
    frames = [FRAMES.end_of_frame(100, UNCHANGED), frame(300, (10, 255)), frame(500, (50, 150))]
    records = detected(
        DetectStage(Patches(batch_size), "patches"), [*frames, FRAMES.end_of_frame(700, UNCHANGED), END]
    )
    assert brief(records) == [
        *[("100", UNCHANGED), ("300_0", 10), ("300", ANALYSED)],
        *[("500", GAP), ("700_0", 10), ("700", UNCHANGED)],
    ]
    assert [(r.key, r.value.stage) for r in records if r.topic is DEAD_LETTERS] == [("500", "detect")]


@pytest.mark.parametrize("detector", [Patches, BackgroundDetector])
@pytest.mark.parametrize("done", range(5))
def test_restored_stage_goes_on_as_the_first_would(detector, done):
    frames = [
        frame(100),
        frame(300, (10, 255)),
        FRAMES.end_of_frame(500, UNCHANGED),
        frame(700, (80, 255)),
        END,
    ]
    first, second = DetectStage(detector(), "any"), DetectStage(detector(), "any")
    before = detected(first, frames[:done])
    second.restore(first.snapshot())
    whole = detected(DetectStage(detector(), "any"), frames)
    assert before + detected(second, frames[done:]) == whole
    assert [r.key for r in whole if r.marker is None] == ["300_0", "500_0", "700_0"]


def test_model_is_part_of_the_lineage():
    assert DetectStage(Patches(), "int8").parameters() != DetectStage(Patches(), "bf16").parameters()
