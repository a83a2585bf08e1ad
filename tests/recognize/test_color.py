from itertools import islice

import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadmesh.domain.colors import COLORS
from roadmesh.recognize.color import color_votes, decide_color
from tests.support import shared

BOX = (200, 150, 400, 290)
PAINTS = {
    "red": (35, 30, 180),
    "blue": (170, 70, 30),
    "green": (60, 140, 40),
    "yellow": (40, 200, 225),
    "white": (235, 235, 235),
    "gray": (130, 130, 130),
    "black": (25, 25, 25),
    "pink": (190, 130, 235),
    "teal": (140, 140, 20),
}


def street(paint, ground=(110, 110, 110)):
    """A car from behind, with its window, lamps and tyres, between a sky, a hedge and a wall."""
    frame = np.full((360, 640, 3), 110, np.uint8)
    frame[:60], frame[60:120, :300], frame[60:120, 300:] = (225, 205, 190), (50, 120, 60), (60, 80, 140)
    frame[240:, 120:480] = ground
    frame[150:270, 200:400] = paint
    frame[158:200, 220:380] = (70, 65, 45)
    frame[215:235, 200:240] = frame[215:235, 360:400] = (20, 20, 200)
    frame[270:290, 200:400] = 15
    return frame


def color_of(frame, box=BOX):
    return decide_color(color_votes(frame, box))


def frame_of(clip, number):
    with av.open(shared(f"video/{clip}.mp4")) as video:
        return next(islice(video.decode(video=0), number, None)).to_ndarray(format="bgr24")


@pytest.mark.parametrize("light", [(1, 1, 1), (1, 0.87, 0.72), (0.8, 0.92, 1), (1, 0.88, 0.98)])
@pytest.mark.parametrize("color", COLORS)
def test_paint_is_named_under_daylight_shade_dusk_and_a_purple_cast(color, light):
    assert color_of((street(PAINTS[color]) * light).astype(np.uint8)) == color


def test_grass_under_a_grey_car_is_not_a_cast():
    assert color_of(street(PAINTS["gray"], ground=(50, 140, 60))) == "gray"


# The boxes are model-labelled.
@pytest.mark.parametrize(
    ("clip", "number", "box", "color"),
    [
        ("cctv-junction-cars-cyclist", 40, (249, 139, 365, 214), "white"),
        ("cctv-junction-cars-cyclist", 40, (88, 113, 161, 158), "red"),
        ("cctv-junction-cars-truck", 10, (129, 91, 271, 176), "green"),
        ("cctv-junction-cars-truck", 10, (567, 123, 655, 183), "blue"),
        ("cctv-overhead-car-park", 75, (272, 129, 460, 422), "white"),
        ("cctv-suburban-street", 137, (343, 192, 544, 336), "gray"),
        ("dashcam-highway-two-cars", 10, (806, 408, 942, 495), "black"),
        ("plate-es-roadside", 150, (534, 200, 695, 309), "white"),
        ("plate-uk-roundabout", 110, (363, 202, 877, 565), "blue"),
        ("plate-fr-dashcam-rain", 50, (806, 433, 1270, 712), "black"),
    ],
)
def test_real_vehicles_get_their_colour(clip, number, box, color):
    assert color_of(frame_of(clip, number), box) == color


@pytest.mark.parametrize("tint", [(1, 1, 1), (1.2, 0.8, 1.25), (0.6, 1.1, 0.6)])
def test_infrared_gives_no_votes_whatever_its_tint(tint):
    gray = cv2.cvtColor(frame_of("cctv-suburban-street", 82), cv2.COLOR_BGR2GRAY)
    noisy = gray[..., None] * tint + np.random.default_rng(1).normal(0, 2, (*gray.shape, 3))
    compressed = cv2.imdecode(cv2.imencode(".jpg", noisy.clip(0, 255).astype(np.uint8))[1], cv2.IMREAD_COLOR)
    assert color_votes(compressed, (312, 179, 496, 304)) == {}
    assert color_votes(gray, (312, 179, 496, 304)) == {}


def test_darkness_and_a_tiny_box_give_no_votes():
    assert color_votes(street(PAINTS["white"]) // 6, BOX) == {}
    assert color_votes(street(PAINTS["red"]), (300, 240, 308, 248)) == {}


def test_few_or_divided_votes_decide_nothing():
    assert decide_color({}) is None
    assert decide_color({"red": 0.1}) is None
    assert decide_color({"gray": 5, "white": 4.5}) is None
    assert decide_color({"gray": 5, "white": 1}) == "gray"


@given(st.tuples(*[st.floats(-300, 900)] * 4), st.tuples(*[st.integers(0, 255)] * 3))
def test_any_box_gives_at_most_one_vote_among_the_nine(box, paint):
    votes = color_votes(street(paint), box)
    assert set(votes) <= set(COLORS)
    assert 0 <= sum(votes.values()) <= 1 + 1e-9
