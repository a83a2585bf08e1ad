import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadmesh.domain.geo import distance_m
from roadmesh.ingest.places import FixedPlace, MovingPlace

TRACKS = st.lists(
    st.tuples(st.integers(0, 100_000), st.floats(-89, 89), st.floats(-180, 180)),
    min_size=1,
    max_size=8,
    unique_by=lambda point: point[0],
)


def test_fixed_place_has_a_bearing_only_if_given_one():
    assert not FixedPlace(50, 8).at(0).HasField("bearing_deg")
    assert FixedPlace(50, 8, 0).at(0).HasField("bearing_deg")
    assert FixedPlace(50, 8, 270).at(0).bearing_deg == 270


def test_fixed_fingerprint_follows_position_and_bearing():
    places = [FixedPlace(50, 8), FixedPlace(50, 9), FixedPlace(51, 8), FixedPlace(50, 8, 0)]
    assert len({place.fingerprint for place in places}) == 4
    assert FixedPlace(50, 8, 360).fingerprint == FixedPlace(50.0, 8.0, 0.0).fingerprint


def test_track_is_interpolated_and_clamped_at_its_ends():
    place = MovingPlace.through([(1000, 50, 8), (5000, 54, 10)])
    assert [(place.at(ms).lat, place.at(ms).lon) for ms in (0, 2000, 9000)] == [(50, 8), (51, 8.5), (54, 10)]


def test_track_crosses_the_180th_meridian_the_short_way():
    place = MovingPlace.through([(0, -17, 179.999), (4000, -17, -179.999)])
    assert [place.at(ms).lon for ms in (1000, 3000)] == pytest.approx([179.9995, -179.9995])
    assert place.at(1000).bearing_deg == 90


def test_bearing_is_the_direction_of_travel_and_is_kept_while_standing():
    wander = 0.000005
    lats = [50, 50 + wander, 50, 50, 50 + wander, 50, 49.9999]
    lons = [8, 8, 8, 7.9998, 7.9998, 7.9998, 7.9998]
    place = MovingPlace.through(list(zip(range(0, 7000, 1000), lats, lons, strict=True)))
    assert not place.at(1500).HasField("bearing_deg")
    assert [place.at(ms).bearing_deg for ms in (2500, 3500, 4500, 5500, 9000)] == [270, 270, 270, 180, 180]


def test_bearing_of_a_fast_logging_receiver_is_not_lost_in_its_small_steps():
    place = MovingPlace.through([(i * 50, 60 + i * 1e-6, 8 + i * 2e-6) for i in range(100)])
    assert place.at(2000).bearing_deg == pytest.approx(45, abs=0.1)


def test_fingerprint_depends_only_on_the_part_in_use():
    def fingerprint(points):
        return MovingPlace.through(points).during(1500, 2500).fingerprint

    points = [(s * 1000, 50 + s / 1000, 8) for s in range(4)]
    assert fingerprint(points) == fingerprint([*points, (4000, 50, 9)])
    assert fingerprint(points) != fingerprint([*points[:3], (3000, 50.0031, 8)])


@given(TRACKS)
def test_track_passes_through_its_fixes_in_any_order(points):
    place = MovingPlace.through(points)
    for time_ms, lat, lon in points:
        assert distance_m(lat, lon, place.at(time_ms).lat, place.at(time_ms).lon) < 0.01


@given(TRACKS, st.lists(st.integers(-1000, 101_000), min_size=3, max_size=3).map(sorted))
def test_part_of_a_track_gives_the_same_positions_and_stays_on_the_globe(points, times_ms):
    place = MovingPlace.through(points)
    start_ms, time_ms, end_ms = times_ms
    whole, part = place.at(time_ms), place.during(start_ms, end_ms).at(time_ms)
    assert (part.lat, part.lon) == (whole.lat, whole.lon)
    assert abs(whole.lat) <= 90 and abs(whole.lon) <= 180
    assert math.isfinite(whole.bearing_deg) and 0 <= whole.bearing_deg < 360
