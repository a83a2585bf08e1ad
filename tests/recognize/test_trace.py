import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from roadmesh.inference.text import Line
from roadmesh.recognize.trace import Trace
from tests.scenes import Car, road


def scene(left, top, plate="KT482HX"):
    frame = road()
    Car(plate, {0: left}, top).draw(frame, 0)
    return frame, (left, top, left + 260, top + 180), np.array([left + 130.0, top + 136])


def traced():
    frame, _, centre = scene(40, 160)
    return Trace.load(Trace.of(frame, Line(centre, np.array([1.0, 0.0]), 125, 30)).dump())


@settings(max_examples=25)
@given(st.integers(0, 540), st.integers(0, 260))
def test_plate_is_found_wherever_the_car_has_gone(left, top):
    frame, vehicle, centre = scene(left, top)
    assert np.abs(traced().find(frame, vehicle).centre - centre).max() < 8


def test_nothing_is_found_on_a_car_with_no_plate_or_in_too_small_a_box():
    frame, vehicle, _ = scene(300, 100, plate=None)
    assert traced().find(frame, vehicle) is None
    assert traced().find(frame, (790, 440, 800, 448)) is None
