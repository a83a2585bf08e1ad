"""Cars on a flat road, projected through a pinhole camera on a pole."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadmesh.recognize.direction import direction, keeps_pace

COLUMNS, POLE_M = 1280, 5
POINTS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")


def box(across_m, away_m, focal_px=1150):
    scale = focal_px / away_m
    x, foot = COLUMNS / 2 + across_m * scale, 100 + POLE_M * scale
    return (x - scale, foot - 1.5 * scale, x + scale, foot)


def drive(angle_deg, focal_px=1150):
    across, away = 5 * math.sin(math.radians(angle_deg)), 5 * math.cos(math.radians(angle_deg))
    return [box(-across, 20 - away, focal_px)] * 3, [box(across, 20 + away, focal_px)] * 3


@given(st.integers(0, 7), st.integers(0, 7), st.integers(900, 1500))
def test_heading_is_right_for_any_bearing_and_usual_lens(course, looks, focal_px):
    _, heading = direction(*drive(45 * (course - looks), focal_px), COLUMNS, 45 * looks)
    assert heading == POINTS[course]


@pytest.mark.parametrize(("angle", "way"), [(0, "away"), (90, "right"), (180, "towards"), (270, "left")])
def test_with_no_bearing_there_is_a_direction_and_no_heading(angle, way):
    assert direction(*drive(angle), COLUMNS, None) == (way, "")


def test_wavering_box_is_stationary_and_a_single_view_is_unknown():
    assert direction([box(0, 20)] * 3, [box(0.1, 20.5)] * 3, COLUMNS, 0) == ("stationary", "")
    assert direction([box(0, 20)], [box(9, 20)], COLUMNS, 0) == ("", "")


def test_car_ahead_keeps_pace_and_an_oncoming_one_does_not():
    assert keeps_pace([box(0, 20)], [box(1, 22)])
    assert not keeps_pace([box(-3, 40)], [box(-3, 8)])


def test_car_seen_whole_in_only_two_frames_is_not_taken_for_a_parked_one():
    boxes = [(100, 200, 300, 300), (400, 200, 600, 300)]
    assert direction(boxes, boxes, 1000, None) == ("", "")
