"""Every query against a brute-force scan, with points and edges drawn from the same awkward values."""

from collections import defaultdict
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from roadmesh.domain.area import WORLD, Area
from roadmesh.domain.plates import plate_key
from roadmesh.query import queries
from roadmesh.store.protocol import Count
from roadmesh.store.search import ALWAYS, Period, Search
from tests.stores import HOUR_MS, STORE_FIXTURES, each_store, sighting

pytest_plugins = STORE_FIXTURES

CELL_DEG = 360 / 2**13
OFFSETS = [0, 1e-9, -1e-9, 0.0002, -0.003, 0.01, 0.1, 0.2, 0.3, -0.1, CELL_DEG, -CELL_DEG, CELL_DEG / 2]
PLACES = [(0, 0), (90, 180), (-90, -180), (-16.8, 180), (37.7, -122.4), (45, 90)]
PLATES = ["AB 10", "abio", "C3", "Ж7", None, None]

times = st.builds(
    lambda hour, ms: hour * HOUR_MS + ms, st.integers(-3, 3), st.sampled_from([-1, 0, 1, 900_000])
)
stays = st.sampled_from([0, 0, 1, HOUR_MS, 5 * HOUR_MS])


def points_near(lat, lon):
    lats = [min(max(round(lat + offset, 12), -90), 90) for offset in OFFSETS]
    lons = [round(lon + offset, 12) for offset in OFFSETS]
    lons = [x - 360 if x > 180 else x + 360 if x < -180 else x for x in lons]
    return st.tuples(st.sampled_from(lats), st.sampled_from([*lons, -lon]))


@st.composite
def towns(draw):
    """Revisions to put in order, and questions to ask."""
    points = points_near(*draw(st.sampled_from(PLACES)))
    revisions = []
    for n in range(draw(st.integers(10, 40))):
        (lat, lon), time_ms = draw(points), draw(times)
        fields = {"lat": lat, "lon": lon, "time_ms": time_ms, "last_seen_ms": time_ms + draw(stays)}
        fields |= {"plate": draw(st.sampled_from(PLATES)), "camera": draw(st.sampled_from(["x", "y", None]))}
        revisions.append(sighting(f"s{n % 30}", revision=n + 1, track=f"C{n % 7}", **fields))
    questions = []
    for _ in range(8):
        (lat1, west), (lat2, east) = draw(points), draw(points)
        area = draw(st.sampled_from([*[Area(min(lat1, lat2), west, max(lat1, lat2), east)] * 4, WORLD]))
        start, end = sorted([draw(times), draw(times)])
        ends = draw(st.sampled_from([(start, end), (start, ALWAYS.to_ms), (ALWAYS.from_ms, end), ()]))
        period = Period(*ends, present=draw(st.booleans()))
        questions.append((area, period, draw(st.integers(1, 4)), draw(st.integers(1, 4))))
    return revisions, questions


def scan(stored, area, period):
    def matches(s):
        if area.west <= area.east:
            in_lon = area.west <= s.lon <= area.east
        else:
            in_lon = not area.east < s.lon < area.west
        in_time = (
            s.time_ms < period.to_ms and (s.last_seen_ms if period.present else s.time_ms) >= period.from_ms
        )
        return in_lon and area.south <= s.lat <= area.north and in_time and period.from_ms < period.to_ms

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
    ("new_store", "examples"), [("sqlite", 80), ("cassandra", 5)], indirect=["new_store"]
)
def test_every_query_equals_a_scan(new_store, examples):
    settings(max_examples=examples)(given(town=towns())(compare_with_a_scan))(new_store)


def compare_with_a_scan(new_store, town):
    revisions, questions = town
    stored = {s.id: s for s in revisions}.values()
    with new_store() as store:
        store.put(revisions[:8])
        store.put(revisions[8:])
        for area, period, rows, cols in questions:
            found = scan(stored, area, period)
            assert list(queries.sightings(store, Search(area, period))) == found
            assert list(queries.sightings(store, Search(area, period, "x"))) == [
                s for s in found if s.camera == "x"
            ]
            assert list(queries.trajectory(store, "ab-1o", Search(area, period))) == [
                s for s in found if s.plate in PLATES[:2]
            ]
            assert queries.count(store, Search(area, period)) == counted(found)
            cells = queries.congestion(store, Search(area, period), rows, cols)
            assert [(c.row, c.col, c.vehicles) for c in cells] == grid_counts(found, area, rows, cols)


@each_store
def test_level_is_the_count_over_the_mean_of_occupied_cells(new_store):
    grid = Search(Area(0, 0, 1, 3)), 1, 3
    with new_store() as store:
        assert [cell.level for cell in queries.congestion(store, *grid)] == [0, 0, 0]
        seen = [("A", 0.5), ("A", 0.6), ("B", 0.5), (None, 0.5), ("A", 2.5)]
        store.put(sighting(str(n), plate=plate, lat=0.5, lon=lon) for n, (plate, lon) in enumerate(seen))
        assert [cell.level for cell in queries.congestion(store, *grid)] == pytest.approx([1.5, 0, 0.5])
