"""On a small grid, so that steps often run along lines and through corners. Shapely is the reference."""

import math
import random
from itertools import pairwise

import pytest
import shapely

from roadmesh.watch.road.geometry import between, cuts, distance, holds, inner_share, overlap


@pytest.fixture
def points():
    chance = random.Random(5)
    return lambda number: [(chance.randint(0, 8), chance.randint(0, 8)) for _ in range(number)]


def polygons(points, number):
    while number:
        corners = points(3 + number % 4)
        if len(set(corners)) == len(corners) and shapely.Polygon(corners).is_valid:
            number -= 1
            yield corners


def net(start, end, line):
    return sum(1 if cut.rightwards else -1 for cut in cuts(start, end, line))


def test_a_point_is_held_where_shapely_says_so(points):
    for corners in polygons(points, 200):
        polygon = shapely.Polygon(corners)
        for point in points(10):
            if not polygon.touches(shapely.Point(point)):
                assert holds(corners, point) == polygon.contains(shapely.Point(point))


def test_zones_that_tile_a_square_hold_each_point_once(points):
    square = [(-1, -1), (9, -1), (9, 9), (-1, 9)]
    for hub in points(30):
        tiles = [[a, b, hub] for a, b in pairwise([*square, square[0]])]
        assert all(sum(holds(tile, (x, y)) for tile in tiles) == 1 for x in range(9) for y in range(9))


def test_crossings_of_a_ring_add_up_to_going_in_or_out_even_through_corners(points):
    for corners in polygons(points, 300):
        inwards = 1 if shapely.LinearRing(corners).is_ccw else -1
        for start, end in pairwise(points(10)):
            entered = holds(corners, end) - holds(corners, start)
            assert net(start, end, [*corners, corners[0]]) == entered * inwards


def test_cuts_are_on_the_line_in_order_and_are_found_wherever_shapely_crosses(points):
    for _ in range(1500):
        (start, end), line = points(2), points(4)
        if start == end or any(a == b for a, b in pairwise(line)):
            continue
        found, step = cuts(start, end, line), shapely.LineString([start, end])
        assert [cut.share for cut in found] == sorted(cut.share for cut in found)
        for cut in found:
            assert 0 <= cut.share <= 1
            assert distance(between(start, end, cut.share), line[cut.section : cut.section + 2]) < 1e-9
        crossed = {n for n, pair in enumerate(pairwise(line)) if step.crosses(shapely.LineString(pair))}
        assert crossed <= {cut.section for cut in found}


def test_going_back_or_reversing_the_line_swaps_left_and_right_and_halving_a_step_changes_nothing(points):
    for _ in range(2000):
        (start, end), line = points(2), points(4)
        half, whole = between(start, end, 0.5), net(start, end, line)
        assert net(end, start, line) == net(start, end, line[::-1]) == -whole
        assert net(start, half, line) + net(half, end, line) == whole


def test_distances_and_overlaps_agree_with_shapely(points):
    for _ in range(500):
        (point,), line = points(1), points(3)
        assert math.isclose(
            distance(point, line), shapely.LineString(line).distance(shapely.Point(point)), abs_tol=1e-9
        )
        a, b = ((x, y, x + width + 1, y + height + 1) for (x, y), (width, height) in (points(2), points(2)))
        one, other = shapely.box(*a), shapely.box(*b)
        assert math.isclose(overlap(a, b), (one & other).area / (one | other).area)
        assert math.isclose(inner_share(a, b), (one & other).area / min(one.area, other.area))
