import cv2
import numpy as np
import pytest

from roadmesh.detect.overhead import OverheadDetector
from roadmesh.domain.boxes import Detection, as_boxes, iou
from roadmesh.inference.detector import INDOOR

GROUND = cv2.resize(np.random.default_rng(0).integers(70, 150, (80, 130), np.uint8), (1040, 640))
CAR = np.pad(np.kron([[230, 30, 230, 230, 30]], np.ones((14, 7), int)), 2, constant_values=230)
PHONES = [Detection(INDOOR, 0.5, (x, 10, x + 40, 28)) for x in (0, 50, 100)]
STREET = [Detection("car", 0.99, (500, 20, 560, 50))]


class Sees:
    batch_size = 1

    def __init__(self, found):
        self.found = found

    def detect(self, images):
        return [self.found] * len(images)


def from_above(cars, camera_x=0, thing=CAR):
    ground = GROUND.copy()
    for x, y in cars:
        ground[y : y + thing.shape[0], x : x + thing.shape[1]] = thing
    return cv2.cvtColor(ground[:360, camera_x : camera_x + 640], cv2.COLOR_GRAY2BGR)


def is_only(found, *places):
    cars = as_boxes([(x, y, x + CAR.shape[1], y + CAR.shape[0]) for x, y in places])
    boxes = as_boxes([one.box for one in found])
    return len(found) == len(places) and (iou(cars, boxes).max(axis=1) > 0.5).all()


@pytest.mark.parametrize("step_px", [2, 10, 45])
@pytest.mark.parametrize("flown_px", [0, 6])
def test_cars_in_two_lanes_are_found_at_any_speed_and_a_parked_one_is_not(step_px, flown_px):
    frames = [
        from_above([(80 + step_px * n, 150), (600 - step_px * n, 190), (300, 280)], flown_px * n)
        for n in range(12)
    ]
    found = OverheadDetector(Sees(PHONES), always=False).detect(frames)[-1]
    assert is_only(found, (80 + 11 * (step_px - flown_px), 150), (600 - 11 * (step_px + flown_px), 190))
    assert {one.label for one in found} == {"vehicle"}


def test_car_that_leaves_its_bay_and_waits_stays_one_box():
    frames = [from_above([(100 + 5 * min(n, 12), 150)]) for n in range(30)]
    assert all(
        is_only(found, (160, 150)) for found in OverheadDetector(Sees(PHONES), False).detect(frames)[12:]
    )


@pytest.mark.parametrize("step_px", [5, 15, 40])
def test_long_lorry_with_a_plain_roof_is_one_box(step_px):
    lorry = np.hstack([CAR[:, 25:], np.full((CAR.shape[0], 110), 230)])
    frames = [
        from_above([], 130),
        *(from_above([(step_px * n, 150)], 130, lorry) for n in range(220 // step_px)),
    ]
    (found,) = OverheadDetector(Sees(PHONES), False).detect(frames)[-1]
    assert found.box[2] - found.box[0] == pytest.approx(lorry.shape[1], abs=12)


def test_person_is_too_small_to_count():
    frames = [from_above([(100 + 3 * n, 150)], thing=CAR[:12, :12]) for n in range(12)]
    assert not any(OverheadDetector(Sees(PHONES), False).detect(frames))


@pytest.mark.parametrize(
    ("seen", "always", "added"), [([], False, 0), ([*STREET, PHONES[0]], False, 0), ([], True, 1)]
)
def test_other_views_are_left_alone_unless_it_is_told(seen, always, added):
    detector = OverheadDetector(Sees(seen), always)
    found = detector.detect([from_above([(100 + 8 * n, 150)]) for n in range(6)])[-1]
    assert [one.label for one in found] == ["car"] * bool(seen) + ["vehicle"] * added
    assert bool(detector.snapshot()) == always


def test_camera_that_tilts_up_to_a_street_stops_counting_motion():
    detector = OverheadDetector(sees := Sees(PHONES), False)
    detector.detect([from_above([])] * 2)
    sees.found = STREET
    detector.detect([from_above([])] * 10)
    assert detector.detect([from_above([(100 + 8 * n, 150)]) for n in range(6)]) == [STREET] * 6


@pytest.mark.parametrize("cut", [0, 1, 2, 5])
def test_restored_detector_carries_on_exactly(cut):
    frames = [from_above([(100 + 8 * n, 150)], n) for n in range(8)]
    original, restored = (OverheadDetector(Sees(PHONES), False) for _ in range(2))
    original.detect(frames[:cut])
    restored.restore(original.snapshot())
    found = original.detect(frames[cut:])
    assert restored.detect(frames[cut:]) == found and found[-1]


def test_camera_that_only_counts_saves_no_picture():
    detector = OverheadDetector(Sees(PHONES), False, saves_pictures=False)
    detector.detect([from_above([])] * 3)
    assert 0 < len(detector.snapshot()) < 2000
