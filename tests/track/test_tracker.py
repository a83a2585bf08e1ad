"""Scenes sampled as the pipeline samples them. An object is a function from seconds to its detection."""

from collections import defaultdict

import numpy as np
import pytest

from roadmesh.domain.boxes import Detection
from roadmesh.track.tracker import Frame, Tracker

WIDTH, HEIGHT = 1280, 720
SEEDS = range(3)


def car(x, y=400, speed=0, width=200, height=100, label="car", score=0.95, start_s=0):
    def at(t):
        left = x + speed * (t - start_s)
        return Detection(label, score, (left, y, left + width, y + height)) if t >= start_s else None

    return at


def oncoming(distance_m, speed_m_s, side_m=-3.5):
    """Through a lens of 1000 px, 1.4 m above the road."""

    def at(t):
        depth = distance_m - speed_m_s * t
        if not 2 < depth < 70:
            return None
        edges = [1000 * (side_m + x) / z for x in (-0.9, 0.9) for z in (depth, depth + 4)]
        return Detection(
            "car", 0.95, (640 + min(edges), 360 - 100 / depth, 640 + max(edges), 360 + 1400 / depth)
        )

    return at


def missed(thing, from_s, to_s):
    return lambda t: None if from_s <= t < to_s else thing(t)


def behind(thing, *blockers):
    """Only the part that sticks out sideways is detected, and only if that is a quarter or more."""

    def at(t):
        if (whole := thing(t)) is None:
            return None
        left, top, right, bottom = whole.box
        for front in filter(None, (blocker(t) for blocker in blockers)):
            if front.box[0] < right and left < front.box[2]:
                parts = (left, front.box[0]), (front.box[2], right)
                left, right = max(parts, key=lambda part: part[1] - part[0])
        share = (right - left) / (whole.box[2] - whole.box[0])
        return (
            Detection(whole.label, 0.6 + 0.35 * share, (left, top, right, bottom)) if share >= 0.25 else None
        )

    return at


def follow(things, seconds, seed=0, fps=5, view=lambda t: 0):
    """The things that each confirmed track was made of. `view` is how far the picture has slid sideways."""
    random = np.random.default_rng(seed)
    tracker, made_of, confirmed, slid = Tracker(), defaultdict(set), set(), 0
    for step in range(round(seconds * fps)):
        t = (step + random.uniform(0, 0.2) + seed / len(SEEDS)) / fps
        seen = {}
        for number in random.permutation(len(things)).tolist():
            if found := things[number](t):
                box = np.add(found.box, [view(t), 0.0, view(t), 0.0])
                box += random.normal(0, 0.015, 4) * np.tile(box[2:] - box[:2], 2)
                box = box.clip(0, [WIDTH, HEIGHT, WIDTH, HEIGHT])
                if min(box[2:] - box[:2]) >= 15:
                    seen[number] = Detection(found.label, found.confidence, tuple(box))
        motion = (1, 0, view(t) - slid, 0, 1, 0) if view(t) != slid else ()
        slid = view(t)
        keys = [f"{step}_{number}" for number in seen]
        frame = Frame(round(t * 1000), keys, list(seen.values()), (0, 0, WIDTH, HEIGHT), motion, bool(motion))
        for link in tracker.update(frame).links:
            made_of[link.track].add(list(seen)[link.detection])
            if link.confirmed:
                confirmed.add(link.track)
    return sorted(sorted(made_of[key]) for key in confirmed)


def one_track_each(things, seconds, **options):
    for seed in SEEDS:
        assert follow(things, seconds, seed, **options) == [[n] for n in range(len(things))], f"seed {seed}"


@pytest.mark.parametrize("speed", [60, 300, 900, 1500])
def test_car_that_drives_in_and_out_is_one_track(speed):
    one_track_each([car(-200, speed=speed), car(1280, y=250, speed=-speed)], 1500 / speed)


def test_small_car_that_jumps_twice_its_length_is_one_track():
    one_track_each([car(-60, speed=600, width=60, height=28)], 2.5)


@pytest.mark.parametrize("fps", [0.5, 1, 2, 30])
def test_other_sampling_rates_give_the_same_tracks(fps):
    one_track_each([car(-200, speed=min(150 * fps, 300)), car(900, y=150)], 8, fps=fps)


@pytest.mark.parametrize("speed_m_s", [10, 25, 45])
def test_oncoming_cars_that_grow_quickly_are_one_track_each(speed_m_s):
    one_track_each([oncoming(70 + 1.5 * speed_m_s * n, speed_m_s) for n in range(3)], 70 / speed_m_s + 3)


def test_cars_that_drive_away_are_one_track_each():
    one_track_each([oncoming(2 - 25 * n, -14, side_m=3) for n in range(3)], 8)


@pytest.mark.parametrize("speed", [300, 800])
def test_cars_nose_to_tail_keep_their_own_tracks(speed):
    one_track_each([car(-200 - 400 * n, speed=speed) for n in range(5)], 3200 / speed)


def test_car_hidden_for_two_seconds_keeps_its_track():
    bus = car(400, y=380, width=500, height=220, label="bus")
    one_track_each([behind(car(-200, speed=200), bus), bus], 8)


def test_cars_that_cross_do_not_swap():
    near = car(1280, y=420, speed=-250, width=230, height=115)
    one_track_each([behind(car(-200, speed=250), near), near], 6)


@pytest.mark.parametrize("speed", [120, 500])
def test_parked_car_keeps_its_track_while_others_pass_in_front(speed):
    passing = [car(-220, y=410, speed=speed, width=220, height=110, start_s=4 * n) for n in range(4)]
    parked = behind(car(600), *passing)
    one_track_each([parked, *passing], 24)
    one_track_each([missed(parked, 2, 20), *passing], 24)


def test_parked_car_keeps_its_track_behind_a_bus_that_stops():
    def bus(t):
        left = -600 + 250 * (min(t, 4) + max(t - 16, 0))
        return Detection("bus", 0.95, (left, 330, left + 600, 560))

    one_track_each([behind(car(600), bus), bus], 21)


def test_car_that_waits_and_drives_on_is_one_track():
    one_track_each([lambda t: car(-200 + 400 * (min(t, 2) + max(t - 6, 0)))(t)], 8)


@pytest.mark.parametrize("pause_s", [0.2, 0.6, 2])
@pytest.mark.parametrize("speed", [200, 700])
def test_car_that_enters_where_another_left_is_new(pause_s, speed):
    entering = car(1280, speed=-speed, start_s=680 / speed + pause_s)
    one_track_each([car(600, speed=speed), entering], 1400 / speed + pause_s)


def test_parked_cars_keep_their_tracks_when_the_camera_swings():
    row = [car(100 + 130 * n, width=110, height=60) for n in range(6)]
    one_track_each(row, 4, view=lambda t: 130 * (int(t * 2) % 3))


def test_flickering_vehicle_label_is_one_track():
    labels = ["car", "truck", "bus", "vehicle"]
    one_track_each([lambda t: car(0, speed=200, label=labels[int(t * 5) % 4])(t)], 4)


@pytest.mark.parametrize("label", ["person", "bicycle", "motorcycle"])
def test_person_or_two_wheeler_does_not_take_over_a_car(label):
    one_track_each([missed(car(500), 1, 2), missed(car(500, label=label, start_s=1), 2, 9)], 3)


def test_weak_detections_continue_a_track():
    one_track_each([lambda t: car(0, speed=100, score=0.35 if 1 < t < 7 else 0.95)(t)], 8)


def test_weak_detections_start_no_track():
    assert follow([car(500, score=0.55)], 10) == []


def test_one_detection_is_not_believed():
    assert follow([missed(car(500, score=1), 0.1, 9)], 2) == []


def test_second_boxes_on_a_car_start_no_track():
    copy = car(104, speed=100, label="truck", score=0.92)
    cab = car(100, speed=100, width=90, score=0.8)
    assert follow([car(100, speed=100), copy, cab], 5) == [[0]]
