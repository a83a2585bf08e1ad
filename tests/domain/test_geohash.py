from itertools import pairwise, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadmesh.domain.area import WORLD, Area
from roadmesh.domain.geohash import cover, encode, overlap, rectangles

lats, lons = st.floats(-90, 90), st.floats(-180, 180)


@pytest.mark.parametrize(
    ("lat", "lon", "text"),
    [(57.64911, 10.40744, "u4pruydq"), (-90, -180, "00000000"), (90, 180, "zzzzzzzz"), (0, 0, "s0000000")],
)
def test_it_is_the_standard_geohash(lat, lon, text):
    digits = (
        "0123456789bcdefghjkmnpqrstuvwxyz"[encode(lat, lon) >> shift & 31] for shift in range(35, -1, -5)
    )
    assert "".join(digits) == text


@given(st.lists(lats, min_size=3, max_size=3), lons, lons, st.integers(1, 8))
def test_cover_holds_the_area_in_few_ranges_that_are_apart(three_lats, west, east, most):
    south, middle, north = sorted(three_lats)
    area = Area(south, west, north, east)
    ranges = cover(rectangles(area), most)
    assert len(ranges) <= most
    assert all(before[1] < after[0] for before, after in pairwise(ranges))
    for part in area.parts():
        for point in product([south, middle, north], [part.west, (part.west + part.east) / 2, part.east]):
            assert any(first <= encode(*point) <= last for first, last in ranges)


def test_small_area_across_the_coarsest_borders_has_a_small_cover():
    ranges = cover(rectangles(Area(-0.001, -0.001, 0.001, 0.001)), 4)
    assert sum(last - first + 1 for first, last in ranges) < 200
    assert cover(rectangles(WORLD), 4) == [(0, 2**40 - 1)]


def test_overlap_is_the_shared_rectangle():
    [a], [b], [far] = map(rectangles, [Area(-5, -5, 3, 3), Area(1, -9, 9, 2), Area(4, -5, 6, 3)])
    assert [overlap(a, b)] == rectangles(Area(1, -5, 3, 2))
    assert overlap(a, far) is None
