import av
import cv2
import numpy as np
import pytest

from roadmesh.detect.background import PARKED_AFTER_FRAMES, BackgroundDetector
from roadmesh.domain.boxes import as_boxes, iou
from tests.support import shared

ROAD = cv2.GaussianBlur(np.random.default_rng(1).integers(70, 150, (360, 640, 3), np.uint8), (0, 0), 2)


def box_at(x):
    return (x, 150, x + 120, 220)


def street(*positions, exposure=1.0):
    frame = ROAD.copy()
    for x in positions:
        frame[150:220, x : x + 120] = (40, 40, 200)
        frame[160:185, x + 30 : x + 90] = ROAD[160:185, x + 30 : x + 90]
    return cv2.convertScaleAbs(frame, alpha=exposure)


def assert_finds(detections, *boxes, least_iou=0.85):
    assert len(detections) == len(boxes)
    if boxes:
        assert iou(as_boxes(boxes), as_boxes([d.box for d in detections])).max(axis=1).min() > least_iou


def clip(name, step):
    with av.open(shared(f"video/{name}.mp4")) as video:
        for number, frame in enumerate(video.decode(video=0)):
            if number % step == 0:
                yield number, frame.to_ndarray(format="bgr24")


def test_each_vehicle_gets_one_box_in_full_size_pixels():
    empty, found = BackgroundDetector().detect([street(), street(40, 400)])
    assert empty == []
    assert_finds(found, box_at(40), box_at(400))
    assert {d.label for d in found} == {"vehicle"}


@pytest.mark.parametrize("exposure", [0.5, 1.5])
def test_a_change_of_exposure_is_no_vehicle_and_hides_none(exposure):
    frames = [street(), street(exposure=exposure), street(200), street(230, exposure=exposure)]
    _, changed, _, passing = BackgroundDetector().detect(frames)
    assert changed == []
    assert_finds(passing, box_at(230))


def test_a_soft_shadow_is_no_vehicle():
    shaded = street()
    shaded[100:250, 100:300] = shaded[100:250, 100:300] * 0.7
    assert BackgroundDetector().detect([street(), shaded]) == [[], []]


def test_a_vehicle_in_the_first_frame_leaves_no_ghost():
    found = BackgroundDetector().detect([*(street(x) for x in range(20, 500, 40)), street()])
    assert_finds(found[6], box_at(260))
    assert found[-1] == []


def test_a_waiting_vehicle_is_kept_and_a_parked_one_joins_the_scene():
    found = BackgroundDetector().detect([street(), *[street(200)] * (PARKED_AFTER_FRAMES + 5), street()])
    assert_finds(found[PARKED_AFTER_FRAMES - 5], box_at(200))
    assert found[-2] == []


def test_a_creeping_vehicle_is_not_learnt_away():
    assert_finds(BackgroundDetector().detect([street(), *map(street, range(40))])[-1], box_at(39))


def test_it_carries_on_after_a_change_of_picture_size():
    resized = [cv2.resize(frame, (1280, 960)) for frame in (street(), street(200))]
    *_, empty, found = BackgroundDetector().detect([street(), street(100), *resized])
    assert empty == []
    assert_finds(found, (400, 400, 640, 587))


def test_a_camera_turned_to_another_view_starts_afresh():
    other = np.kron(np.random.default_rng(2).integers(0, 255, (18, 32, 3)), np.ones((20, 20, 1))).astype("u1")
    assert BackgroundDetector().detect([street(), other, other]) == [[], [], []]


@pytest.mark.parametrize("shape", [(1, 1, 3), (2, 900, 3), (90, 160)])
def test_odd_pictures_hold_nothing(shape):
    assert BackgroundDetector().detect([np.zeros(shape, np.uint8)] * 2) == [[], []]


@pytest.mark.parametrize("cut", [0, 1, 4])
def test_a_restored_detector_carries_on_exactly(cut):
    frames = [street(x, exposure=1 - x / 2000) for x in range(20, 500, 40)]
    original, restored = BackgroundDetector(), BackgroundDetector()
    original.detect(frames[:cut])
    restored.restore(original.snapshot())
    assert restored.detect(frames[cut:]) == original.detect(frames[cut:])
    assert restored.snapshot() == original.snapshot()
    assert len(original.snapshot()) < 200_000


def test_the_car_park_shows_its_four_vehicles_and_nothing_between_them():
    detector = BackgroundDetector()
    found = {number: detector.detect([frame])[0] for number, frame in clip("cctv-overhead-car-park", 2)}
    counts = np.array([len(detections) for detections in found.values()])
    assert np.diff(counts).clip(min=0).sum() == 4
    assert_finds(found[208], (82, 88, 248, 410), (317, 117, 478, 407), least_iou=0.7)


def test_each_vehicle_of_the_street_is_one_box():
    # Model-labelled.
    passing = {
        82: (312, 179, 496, 304),
        137: (343, 192, 544, 336),
        187: (295, 167, 527, 317),
        427: (312, 152, 511, 296),
        487: (335, 189, 554, 337),
        722: (340, 176, 557, 339),
    }
    detector = BackgroundDetector()
    found = {n: detector.detect([frame])[0] for n, frame in clip("cctv-suburban-street", 1) if n % 5 == 2}
    for number, box in passing.items():
        assert_finds([d for d in found[number] if d.box[2] > box[0]], box, least_iou=0.6)
    assert not any(detections for number, detections in found.items() if 520 < number < 660)
