from collections import defaultdict
from itertools import pairwise, product

import numpy as np
import pytest

from roadmesh.domain.geo import distance_m
from roadmesh.v1 import query_pb2 as pb
from tests.query.asking import items, jumble, north, seen, stub
from tests.stores import STORE_FIXTURES, each_store

pytest_plugins = STORE_FIXTURES


def scan(city, whole_trips, gap_ms):
    by_plate, times_s = defaultdict(list), defaultdict(list)
    for s in sorted(city, key=lambda s: s.time_ms):
        if s.plate and s.camera and not s.mobile:
            by_plate[s.plate].append(s)
    for sightings in by_plate.values():
        trips = []
        for a, b in pairwise(sightings):
            unseen_ms = max(0, b.time_ms - a.last_seen_ms)
            possible = distance_m(a.lat, a.lon, b.lat, b.lon) - 250 <= (unseen_ms / 1000 + 20) * 200 / 3.6
            if a.camera == b.camera or unseen_ms > gap_ms or not possible:
                continue
            end = trips[-1][1] if trips else None
            if whole_trips and end and end.camera == a.camera and a.last_seen_ms - end.time_ms <= gap_ms:
                trips[-1][1] = b
            else:
                trips.append([a, b])
        for a, b in trips:
            times_s[a.camera, b.camera].append(max(0, b.time_ms - a.last_seen_ms) / 1000)
    return sorted(times_s.items(), key=lambda route: (-len(route[1]), route[0]))


def routes(store, **request):
    return items(stub(store).Journeys(pb.JourneysRequest(**request)), "routes")


@each_store
def test_routes_are_those_of_a_scan(store, small_batches):
    city = jumble(4, size=400)
    store.put(city)
    for whole_trips, gap_s, camera in product([False, True], [0, 600, 7200], [None, "m400"]):
        every = scan(city, whole_trips, 1000 * (gap_s or 1800))
        expected = [(ends, times) for ends, times in every if camera in (None, *ends)]
        found = routes(store, whole_trips=whole_trips, max_gap_s=gap_s, filter={"camera": camera})
        assert (
            [(r.origin, r.destination, r.trips) for r in found] == [(*e, len(t)) for e, t in expected] != []
        )
        for route, (_, times_s) in zip(found, expected, strict=True):
            percentiles = np.percentile(times_s, [15, 50, 85])
            assert (route.fast_s, route.median_s, route.slow_s) == pytest.approx(percentiles)


def test_trip_ends_where_the_vehicle_parks(embedded):
    there = [seen("P1", 0, 0, stay_s=5), seen("P1", 65, 1000), seen("P1", 200, 3000, stay_s=8 * 3600)]
    embedded.put([*there, seen("P1", 8 * 3600 + 500, 0)])
    matrix = routes(embedded, whole_trips=True)
    assert [(r.origin, r.destination, r.median_s) for r in matrix] == [
        ("m0", "m3000", 195),
        ("m3000", "m0", 300),
    ]
    first = routes(embedded)[0]
    assert (first.destination, first.median_s, first.distance_m) == ("m1000", 60, pytest.approx(1000))
    assert (first.origin_position.lat, first.destination_position.lat) == (north(0), north(1000))


def test_sightings_with_no_plate_or_no_camera_make_no_journeys(embedded):
    assert routes(embedded, whole_trips=True) == []
    embedded.put(seen(None, 60 * n, 500 * n, track="one") for n in range(3))
    embedded.put(seen("P1", 60 * n, 500 * n, camera=None) for n in range(3))
    assert routes(embedded, whole_trips=True) == []


def test_trip_goes_on_after_a_wait_and_a_hop_that_each_take_almost_the_gap(embedded, small_batches):
    embedded.put(
        [seen("P1", 0), seen("P1", 100, 1000, stay_s=1780), seen("P1", 3650, 2000), seen("P2", 3590)]
    )
    assert [(r.origin, r.destination) for r in routes(embedded, whole_trips=True)] == [("m0", "m2000")]
