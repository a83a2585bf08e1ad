import pytest

from roadmesh.domain.geo import distance_m
from roadmesh.query import clones
from roadmesh.v1 import query_pb2 as pb
from tests.query.asking import items, jumble, seen, stub
from tests.stores import STORE_FIXTURES, each_store

pytest_plugins = STORE_FIXTURES

Doubt = pb.Doubt


def findings(store, **request):
    return stub(store).Clones(pb.ClonesRequest(**request))


def scan(city, plate, speed_kmh):
    own, pairs = sorted((s for s in city if s.plate == plate), key=lambda s: s.time_ms), []
    for n, b in enumerate(own[1:], 1):
        a = max(own[:n], key=lambda s: (s.last_seen_ms, s.time_ms))
        reach_m = 250 + (max(0, b.time_ms - a.last_seen_ms) / 1000 + 20) * speed_kmh / 3.6
        if distance_m(a.lat, a.lon, b.lat, b.lon) > reach_m and (a.camera != b.camera or not a.camera):
            pairs.append((a.id, b.id))
    return pairs


@each_store
def test_findings_are_those_of_a_scan(store, small_batches):
    city = jumble(6)
    store.put(city)
    for speed_kmh in (0, 40):
        expected = {plate: scan(city, plate, speed_kmh or 200) for plate in {s.plate for s in city} - {None}}
        found = findings(store, max_speed_kmh=speed_kmh).findings
        assert {f.first.plate: f.pairs for f in found} == {
            p: len(pairs) for p, pairs in expected.items() if pairs
        }
        assert all((f.first.id, f.second.id) in expected[f.first.plate] for f in found)
        assert findings(store, max_speed_kmh=speed_kmh, plate=found[3].first.plate).findings == [found[3]]
        for limit in (1, 4, len(found)):
            best = findings(store, max_speed_kmh=speed_kmh, limit=limit)
            assert (best.findings, best.more) == (found[:limit], limit < len(found))


@pytest.mark.parametrize(
    ("city", "cloned"),
    [
        pytest.param([seen("P1", 0), seen("P1", 60, 10_000)], True, id="600 km/h"),
        pytest.param([seen("P1", 0), seen("P1", 200, 10_000)], False, id="180 km/h"),
        pytest.param([seen("P1", 0), seen("P1", 0, 2000)], True, id="at once"),
        pytest.param([seen("P1", 3500), seen("P1", 5 * 3600, 2_000_000)], True, id="hours apart"),
        pytest.param([seen("P1", 0), seen("P1", 0.1, 200, camera=None)], False, id="GPS jitter"),
        pytest.param([seen("P1", 0), seen("P1", 5, 900)], False, id="a clock that is behind"),
        pytest.param(
            [seen("P1", n, 9000 * n, camera="van", mobile=True) for n in (0, 1)], False, id="GPS jump"
        ),
        pytest.param(
            [seen("P1", 0, stay_s=30_000), seen("P1", 60, 100), seen("P1", 20_000, 5000)], True, id="parked"
        ),
        pytest.param([seen(None, n, 9000 * n, track="one") for n in (0, 1)], False, id="no plate"),
    ],
)
def test_clone_is_a_move_that_no_vehicle_could_make(embedded, small_batches, city, cloned):
    embedded.put([*city, seen("OTHER", 7300), seen("OTHER", 11_000)])
    assert len(findings(embedded).findings) == len(findings(embedded, plate="p1").findings) == cloned


def test_misreads_rank_below_well_founded_findings(embedded, monkeypatch):
    def shuttle(plate, times, **far):
        here, there = {"color": "red"}, {"color": "red"} | far
        return [seen(plate, 60 * n, 9000 * (n % 2), **there if n % 2 else here) for n in range(times)]

    embedded.put(shuttle("WEAK", 9, confidence=0.8) + shuttle("BLUE", 7, color="blue"))
    embedded.put(shuttle("ONCE", 2) + shuttle("OFTEN", 5))
    found = findings(embedded).findings
    assert [(f.first.plate, f.pairs, [d.kind for d in f.doubts]) for f in found] == [
        ("OFTEN", 4, []),
        ("ONCE", 1, []),
        ("BLUE", 6, [Doubt.KIND_OTHER_COLOR]),
        ("WEAK", 8, [Doubt.KIND_WEAK_READ]),
    ]
    assert (found[0].distance_m, found[0].gap_s, found[0].speed_kmh) == pytest.approx((9000, 60, 540))
    assert findings(embedded, limit=1).findings == found[:1]
    monkeypatch.setattr(clones, "MAX_SUSPECTS", 3)
    assert findings(embedded).more


def test_trajectory_doubts_what_does_not_fit_the_plate(embedded):
    odd = [
        seen("P1", 5000, confidence=0.8),
        seen("P1", 5100, color="blue", label="sedan", confidence=None),
        seen("P1", 5200, label="truck"),
        seen("P1", 5260, 10_000, label="vehicle", stay_s=10),
        seen("P1", 5265, 0),
    ]
    embedded.put([*(seen("P1", n, color="red", label="car") for n in range(500)), *odd])
    pages = list(stub(embedded).Trajectory(pb.TrajectoryRequest(plate="P1")))
    assert [len(page.doubts) for page in pages] == [0, 5]
    assert [(d.sighting_id, d.kind, d.text) for d in items(pages, "doubts")] == [
        (odd[0].id, Doubt.KIND_WEAK_READ, "The plate was read weakly, with confidence 0.80."),
        (odd[1].id, Doubt.KIND_OTHER_COLOR, "Its colour is blue, but red in 500 of 501 sightings."),
        (odd[2].id, Doubt.KIND_OTHER_TYPE, "Its type is truck, but car in 501 of 502 sightings."),
        (odd[3].id, Doubt.KIND_TOO_FAST, "The plate was 10.0 km away 60 s earlier: 600 km/h."),
        (odd[4].id, Doubt.KIND_TOO_FAST, "The plate was 10.0 km away at the same time."),
    ]
