from collections import defaultdict

import pytest

from roadmesh.domain.errors import InputError
from roadmesh.query import companions
from roadmesh.v1 import query_pb2 as pb
from tests.query.asking import jumble, north, seen, stub
from tests.stores import STORE_FIXTURES, each_store

pytest_plugins = STORE_FIXTURES


def company(store, plate="LEAD", **request):
    return stub(store).Companions(pb.CompanionsRequest(plate=plate, **request))


def drive(plate, behind_s=0, cameras=range(6), **fields):
    return [seen(plate, 3500 + 60 * n + behind_s, 700 * n, **fields) for n in cameras]


@each_store
def test_companions_are_those_of_a_scan(store):
    city = jumble(5, size=400)
    store.put(city)
    for plate, within_s, min_places in [("AB8", 600, 0), ("XY5", 300, 2), ("ЖЯ7", 0, 1)]:
        own = [s for s in city if s.plate == plate]
        places = defaultdict(set)
        for a in own:
            for b in city:
                place, other = (north(0) if s.lat == north(40) else s.lat for s in (a, b))
                if place == other and abs(a.time_ms - b.time_ms) <= 1000 * (within_s or 60):
                    places[b.plate].add(place)
        found = company(store, plate, within_s=within_s, min_places=min_places)
        assert found.places == len(places.pop(plate))
        expected = {other: len(at) for other, at in places.items() if other and len(at) >= (min_places or 3)}
        assert {c.plate: c.places for c in found.companions} == expected != {}
        assert [c.places for c in found.companions] == sorted(expected.values(), reverse=True)


def test_convoy_is_found_among_vehicles_that_were_only_nearby(embedded):
    tail = drive("TA-1L", 20)
    embedded.put([*drive("LEAD"), *tail, *drive("SCOUT", -60, range(4)), *drive("LATE", 61)])
    embedded.put([*drive("BRIEF", 5, range(2)), *drive("PARALLEL", lon=-0.119), *drive(None, 3)])
    embedded.put(seen("PARKED", 0, 700 * n, stay_s=9000) for n in range(6))
    found = company(embedded, "lead")
    assert (found.places, found.more) == (6, False)
    assert [(c.plate, c.places) for c in found.companions] == [("TA-1L", 6), ("SCOUT", 4)]
    assert [s.id for s in found.companions[0].sightings] == [s.id for s in tail]
    assert [c.plate for c in company(embedded, period={"from_ms": 3_500_000}, min_places=4).companions] == [
        "TA-1L"
    ]


def test_neighbours_who_pass_one_junction_every_day_are_no_convoy(embedded):
    embedded.put(seen(plate, 86_400 * day, 30 * (day % 3)) for day in range(9) for plate in ("LEAD", "NEXT"))
    found = company(embedded)
    assert (found.places, list(found.companions)) == (1, [])


def test_one_sighting_between_two_places_is_not_at_both(embedded):
    embedded.put([seen("LEAD", 0, 0), seen("LEAD", 5, 90), seen("LEAD", 9, 130), seen("KERB", 6, 110)])
    found = company(embedded, min_places=1)
    assert (found.places, [(c.plate, c.places) for c in found.companions]) == (2, [("KERB", 1)])


@pytest.mark.parametrize(("lat", "lon", "other_lon"), [(0, 179.9999, -179.9999), (90, 0, 180)])
def test_companion_is_found_across_the_meridian_and_the_pole(embedded, lat, lon, other_lon):
    embedded.put([seen("LEAD", 0, lat=lat, lon=lon), seen("NEXT", 1, lat=lat, lon=other_lon)])
    assert [c.plate for c in company(embedded, min_places=1).companions] == ["NEXT"]


def test_answer_keeps_to_its_limits(embedded, monkeypatch):
    embedded.put([*drive("LEAD", cameras=range(25)), *drive("TAIL", 1, range(25))])
    embedded.put(s for n in range(100) for s in drive(f"C{n}", 2, range(3)))
    found = company(embedded)
    assert (len(found.companions), found.more) == (100, True)
    assert (found.companions[0].places, len(found.companions[0].sightings)) == (25, 20)
    monkeypatch.setattr(companions, "MAX_OWN_SIGHTINGS", 24)
    with pytest.raises(InputError, match="shorter period"):
        company(embedded)
