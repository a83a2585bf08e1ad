import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadmesh.domain.errors import InputError
from roadmesh.domain.geo import distance_m, parse_position

points = st.tuples(st.floats(-90, 90), st.floats(-180, 180))


@given(points)
def test_position_is_read_exactly(point):
    assert parse_position(f"{point[0]}, {point[1]}") == point


@pytest.mark.parametrize(
    ("text", "cause"),
    [("91,0", "latitude"), ("0,180.1", "longitude"), ("nan,0", "latitude"), ("51,5,0,1", "LAT,LON")],
)
def test_impossible_position_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_position(text)


@pytest.mark.parametrize(
    ("ends", "degrees"),
    [((0, 0, 1, 0), 1), ((0, 179.5, 0, -179.5), 1), ((60, 0, 60, 180), 60), ((0, 0, 0, 180), 180)],
)
def test_distance_follows_the_great_circle(ends, degrees):
    assert distance_m(*ends) == pytest.approx(degrees * 111_195, rel=1e-5)


@given(points, points, points)
def test_distance_is_the_same_both_ways_and_no_detour_is_shorter(a, b, c):
    assert math.isclose(distance_m(*a, *b), distance_m(*b, *a), abs_tol=1)
    assert distance_m(*a, *b) <= distance_m(*a, *c) + distance_m(*c, *b) + 1
