"""Every query against a brute-force scan, with points and edges drawn from the same awkward values."""

from collections import defaultdict
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from roadmesh.domain.area import WORLD, Area
from roadmesh.domain.geohash import encode, encode_each
from roadmesh.domain.grid import Grid
from roadmesh.domain.period import ALWAYS, Period
from roadmesh.domain.plates import plate_key
from roadmesh.query import queries
from roadmesh.store.protocol import Count
from roadmesh.store.search import Hidden, Search
from tests.stores import HOUR_MS, STORE_FIXTURES, each_store, sighting

pytest_plugins = STORE_FIXTURES

CELL_DEG = 360 / 2**13
OFFSETS = [0, 1e-9, -1e-9, 0.0002, -0.003, 0.01, 0.1, 0.2, 0.3, -0.1, CELL_DEG, -CELL_DEG, CELL_DEG / 2]
PLACES = [(0, 0), (90, 180), (-90, -180), (-16.8, 180), (37.7, -122.4), (45, 90)]
PLATES = ["AB 10", "abio", "C3", "Ж7", None, None]
DETAILS = {"plate": PLATES, "camera": ["x", "y", None], "label": ["car", "bus", None]}
DETAILS |= {"color": ["red", "blue", None], "recording": ["", "r1", "r2"]}

times = st.builds(
    lambda hour, ms: hour * HOUR_MS + ms, st.integers(-3, 3), st.sampled_from([-1, 0, 1, 900_000])
)
stays = st.sampled_from([0, 0, 1, HOUR_MS, 5 * HOUR_MS])


def wrapped(lon):
    return lon - 360 if lon > 180 else lon + 360 if lon < -180 else lon


def points_near(lat, lon):
    lats = [min(max(round(lat + offset, 12), -90), 90) for offset in OFFSETS]
    lons = [wrapped(round(lon + offset, 12)) for offset in OFFSETS]
    return st.tuples(st.sampled_from(lats), st.sampled_from([*lons, -lon]))


def outlines_near(lat, lon):
    """A dart with a notch, or a triangle. Corners are exact in binary, so points fall on their sides."""
    wide, lat = CELL_DEG * 2, min(max(lat, -89.875), 89.875)
    dart = [(-wide, -wide), (0, -wide / 4), (wide, -wide), (0, wide)]
    triangle = [(-wide, -wide), (wide, wide), (-wide, wide)]
    return st.sampled_from([[(lat + y, wrapped(lon + x)) for y, x in shape] for shape in (dart, triangle)])


def some_of(*values):
    return st.one_of(st.just(frozenset()), st.just(frozenset()), st.frozensets(st.sampled_from(values)))


@st.composite
def towns(draw):
    """Revisions to put in order, and questions to ask."""
    place = draw(st.sampled_from(PLACES))
    points = points_near(*place)
    revisions = []
    for n in range(draw(st.integers(10, 40))):
        (lat, lon), time_ms = draw(points), draw(times)
        fields = {"lat": lat, "lon": lon, "time_ms": time_ms, "last_seen_ms": time_ms + draw(stays)}
        fields |= {name: draw(st.sampled_from(values)) for name, values in DETAILS.items()}
        revisions.append(sighting(f"s{n % 30}", revision=n + 1, track=f"C{n % 7}", **fields))
    questions = []
    for n in range(12):
        (lat1, west), (lat2, east) = draw(points), draw(points)
        box = Area(min(lat1, lat2), west, max(lat1, lat2), east)
        area = [box, WORLD, box, Area.inside(draw(outlines_near(*place)))][n % 4]
        start, end = sorted([draw(times), draw(times)])
        ends = draw(st.sampled_from([(), (start, end), (start, ALWAYS.to_ms), (ALWAYS.from_ms, end)]))
        search = Search(area, Period(*ends, present=draw(st.booleans())))
        if n % 3 == 1:
            search = replace(
                search,
                camera=draw(st.sampled_from([None, None, "x"])),
                labels=draw(some_of("car", "bus", "tram")),
                colors=draw(some_of("red", "blue", "r1")),
                hidden=Hidden(draw(some_of("x", "y")), draw(some_of("", "r1", "red"))),
            )
        questions.append((search, draw(st.integers(1, 4)), draw(st.integers(1, 4))))
    return revisions, questions


def in_outline(corners, lat, lon):
    """On a side, or with an odd number of sides to its east."""
    origin = Fraction(corners[0][1])
    (y, x), *ring = [(Fraction(a), (Fraction(b) - origin + 180) % 360) for a, b in [(lat, lon), *corners]]
    crossings = 0
    for (y1, x1), (y2, x2) in pairwise([*ring, ring[0]]):
        turn = (x2 - x1) * (y - y1) - (y2 - y1) * (x - x1)
        if turn == 0 and min(x1, x2) <= x <= max(x1, x2) and min(y1, y2) <= y <= max(y1, y2):
            return True
        crossings += (y1 <= y < y2 and turn > 0) or (y2 <= y < y1 and turn < 0)
    return crossings % 2 == 1


def scan(stored, search):
    area, period = search.area, search.period

    def matches(s):
        in_lon = (
            area.west <= s.lon <= area.east if area.west <= area.east else not area.east < s.lon < area.west
        )
        stay = range(s.time_ms, (s.last_seen_ms if period.present else s.time_ms) + 1)
        return (
            in_lon
            and area.south <= s.lat <= area.north
            and (area.polygon is None or in_outline(area.polygon.corners, s.lat, s.lon))
            and max(stay.start, period.from_ms) < min(stay.stop, period.to_ms)
            and s.camera == (search.camera or s.camera)
            and s.label in (search.labels or {s.label})
            and s.color in (search.colors or {s.color})
            and not ({s.camera} & search.hidden.cameras or {s.recording} & search.hidden.recordings)
        )

    return sorted(filter(matches, stored), key=lambda s: (s.time_ms, s.id))


def counted(found):
    return Count(
        len({plate_key(s.plate) for s in found if s.plate}), len({s.track for s in found if not s.plate})
    )


def step(value, low, high, steps):
    value, low, high = (Fraction(str(x)) for x in (value, low, high))
    index = int((value - low) % 360 * steps / ((high - low) % 360 or 360))
    return steps - 1 if value == high else min(index, steps - 1)  # 180 is on an east edge of -180 too.


def grid_counts(found, area, rows, cols):
    cells = defaultdict(list)
    for s in found:
        on_180 = (area.west, area.east) == (180, -180)  # A line, so all of it is on every inner border.
        col = cols - 1 if on_180 else step(s.lon, area.west, area.east, cols)
        cells[step(s.lat, area.south, area.north, rows), col].append(s)
    return [(*cell, counted(cells[cell]).vehicles) for cell in product(range(rows), range(cols))]


@pytest.mark.parametrize(
    ("new_store", "examples"), [("sqlite", 60), ("cassandra", 4)], indirect=["new_store"]
)
def test_every_query_equals_a_scan(new_store, examples):
    # Shrinking a failure would fill a store thousands of times.
    settings(max_examples=examples, phases=[Phase.generate])(given(town=towns())(compare_with_a_scan))(
        new_store
    )


def compare_with_a_scan(new_store, town):
    revisions, questions = town
    stored = {s.id: s for s in revisions}.values()
    with new_store() as store:
        store.put(revisions[:8])
        store.put(revisions[8:])
        for search, rows, cols in questions:
            found = scan(stored, search)
            assert list(queries.sightings(store, search)) == found
            assert list(queries.trajectory(store, "ab-1o", search)) == [
                s for s in found if s.plate in PLATES[:2]
            ]
            assert queries.count(store, search) == counted(found)
            cells = queries.congestion(store, search, rows, cols)
            assert [(c.row, c.col, c.vehicles) for c in cells] == grid_counts(found, search.area, rows, cols)


@given(st.data())
def test_arrays_of_points_get_the_cells_and_geohashes_that_each_point_does(data):
    points = data.draw(st.lists(points_near(*data.draw(st.sampled_from(PLACES))), min_size=10, max_size=10))
    (lat1, west), (lat2, east) = points[:2]
    grid = Grid(Area(min(lat1, lat2), west, max(lat1, lat2), east), 3, data.draw(st.integers(1, 6)))
    lat, lon = np.array(points).T
    assert encode_each(lat, lon).tolist() == [encode(*point) for point in points]
    inside = grid.area.holds_each(lat, lon)
    assert [divmod(cell, grid.cols) for cell in grid.cells_of(lat[inside], lon[inside])] == [
        grid.cell_of(*point) for point in points if grid.area.holds(*point)
    ]


def test_values_that_recur_across_merges_count_once(monkeypatch):
    monkeypatch.setattr(queries, "_UNSORTED_VALUES", 10)
    batches = np.random.default_rng(0).integers(-40, 40, (30, 7))
    assert queries.distinct(batches).tolist() == sorted(set(batches.flat))


@each_store
def test_level_is_the_count_over_the_mean_of_occupied_cells(new_store):
    grid = Search(Area(0, 0, 1, 3)), 1, 3
    with new_store() as store:
        assert [cell.level for cell in queries.congestion(store, *grid)] == [0, 0, 0]
        seen = [("A", 0.5), ("A", 0.6), ("B", 0.5), (None, 0.5), ("A", 2.5)]
        store.put(sighting(str(n), plate=plate, lat=0.5, lon=lon) for n, (plate, lon) in enumerate(seen))
        assert [cell.level for cell in queries.congestion(store, *grid)] == pytest.approx([1.5, 0, 0.5])
