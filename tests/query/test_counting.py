import statistics
from collections import defaultdict
from dataclasses import replace

import pytest

from roadmesh.domain.area import Area
from roadmesh.domain.grid import Grid
from roadmesh.domain.period import Period
from roadmesh.domain.times import parse_time
from roadmesh.rpc.messages import from_area, to_area, to_period
from roadmesh.store.search import Search
from roadmesh.v1 import query_pb2 as pb
from tests.query.asking import LAT, LON, MINUTE_MS, items, jumble, north, seen, stub
from tests.stores import HOUR_MS, STORE_FIXTURES, each_store

pytest_plugins = STORE_FIXTURES

ROAD = Area(LAT - 0.001, LON - 0.01, north(10_000), LON + 0.01)
DAY_S = 86_400


def distinct(sightings):
    return len({sighting.plate or sighting.track for sighting in sightings})


@each_store
def test_splits_steps_and_cells_are_those_of_a_scan(store, small_batches):
    change_ms = parse_time("2026-04-04T15:00Z")
    city = jumble(1, start_ms=change_ms - 4 * HOUR_MS)
    store.put(city)
    filters = [
        ({}, {}),
        ({"labels": ["Car"], "colors": ["Silver"]}, {"labels": {"car", "sedan"}, "colors": {"gray"}}),
        ({"camera": "m400"}, {"camera": "m400"}),
    ]
    for present, step in [(False, "5m"), (True, "15m"), (False, "1d"), (True, "1h")]:
        period = Period(change_ms - 131 * MINUTE_MS, change_ms + 187 * MINUTE_MS, present)
        for wanted, fields in filters:
            search = Search(ROAD, period, **fields)
            found = list(filter(search.admits, city))
            where = {"area": to_area(ROAD), "period": to_period(period), "filter": wanted}
            count = stub(store).Count(
                pb.CountRequest(**where, split=True, step=step, timezone="Australia/Lord_Howe")
            )
            assert count.vehicles == distinct(found) == stub(store).Count(pb.CountRequest(**where)).vehicles
            assert count.identified == distinct(s for s in found if s.plate) > 0
            assert count.split == pb.CountResponse.Split(
                labels={
                    label or "unknown": distinct(s for s in found if s.label == label)
                    for label in {s.label for s in found}
                },
                moving=distinct(s for s in found if s.direction == "left"),
                parked=distinct(s for s in found if s.direction == "stationary"),
                motion_unknown=distinct(s for s in found if s.direction is None),
                fixed=distinct(s for s in found if not s.mobile),
                mobile=distinct(s for s in found if s.mobile),
            )
            assert (count.steps[0].from_ms, count.steps[-1].to_ms) == (period.from_ms, period.to_ms)
            for part in count.steps:
                during = replace(search, period=Period(part.from_ms, part.to_ms, present))
                assert part.vehicles == distinct(filter(during.admits, city))
                assert not (part.no_data and part.vehicles)

            grid = Grid(ROAD, 7, 3)
            cells = items(stub(store).Congestion(pb.CongestionRequest(**where, rows=7, cols=3)), "cells")
            mean = statistics.mean(cell.vehicles for cell in cells if cell.vehicles)
            assert [(cell.row, cell.col) for cell in cells] == [divmod(n, 3) for n in range(21)]
            for cell in cells:
                inside = distinct(s for s in found if grid.cell_of(s.lat, s.lon) == (cell.row, cell.col))
                assert (cell.vehicles, cell.level) == (inside, pytest.approx(inside / mean))
                assert from_area(cell.area) == grid.area_of(cell.row, cell.col)
                assert not (cell.no_data and cell.vehicles)


def test_car_parked_all_night_is_present_in_every_hour_and_arrives_in_one(embedded):
    embedded.put([seen("P1", 1800, stay_s=3 * 3600, direction="stationary")])
    for present, expected in [(True, [1, 1, 1, 1, 0]), (False, [1, 0, 0, 0, 0])]:
        request = pb.CountRequest(period=to_period(Period(0, 5 * HOUR_MS, present)), step="1h")
        assert [step.vehicles for step in stub(embedded).Count(request).steps] == expected


def traffic(start_s, vehicles, stay_s, north_m=0, **fields):
    fields = {"direction": "left"} | fields
    return [seen(f"V{n}", start_s + 60 * n, north_m, stay_s, **fields) for n in range(vehicles)]


def delay(store, from_s=0, to_s=3600):
    period = {"from_ms": from_s * 1000, "to_ms": to_s * 1000}
    request = pb.CongestionRequest(area=to_area(ROAD), period=period, rows=1, cols=1, delay=True)
    [cell] = items(stub(store).Congestion(request), "cells")
    assert cell.HasField("delay") == cell.HasField("in_view_s")
    return (cell.in_view_s, cell.delay) if cell.HasField("delay") else None


@pytest.mark.parametrize(
    ("city", "expected"),
    [
        pytest.param(traffic(0, 50, 4), (4, 1), id="free flow"),
        pytest.param(traffic(-3 * DAY_S, 6, 4) + traffic(0, 55, 120), (120, 30), id="jammed throughout"),
        pytest.param(traffic(0, 6, 120) + traffic(DAY_S, 6, 4), (120, 30), id="free only later"),
        pytest.param(traffic(0, 6, 120), (120, 6), id="never seen free"),
        pytest.param(traffic(0, 40, 4) + traffic(2400, 6, 88), (12, 3), id="a few in gridlock after many"),
        pytest.param(traffic(0, 9, 2) + traffic(0, 9, 12, 400), (7, 1), id="a short view and a long one"),
        pytest.param(traffic(0, 20, 4) + traffic(330, 2, 900), (4, 1), id="two stop and drive on"),
        pytest.param(traffic(0, 9, 4) + traffic(1, 40, 600, direction="stationary"), (4, 1), id="parked"),
        pytest.param(traffic(0, 9, 4) + traffic(1, 40, 7200), (4, 1), id="came and parked"),
        pytest.param(traffic(0, 9, 4) + traffic(1, 40, 0, direction=None), (4, 1), id="imported instants"),
        pytest.param(traffic(0, 40, 300, mobile=True), None, id="a moving camera"),
        pytest.param(traffic(-DAY_S, 50, 4) + traffic(0, 4, 120), None, id="too few"),
    ],
)
def test_delay_is_that_of_passing_vehicles_against_free_flow(embedded, city, expected):
    embedded.put(city)
    assert delay(embedded) == expected


@each_store
def test_delay_is_that_of_a_scan(store, small_batches):
    city = jumble(2, size=400)
    store.put(city)

    def timings(sightings):
        stays = defaultdict(list)
        for s in sorted(filter(Search(ROAD).admits, sightings), key=lambda s: s.time_ms):
            stay_ms = s.last_seen_ms - s.time_ms
            if s.camera and not s.mobile and s.direction != "stationary" and 0 < stay_ms <= 30 * MINUTE_MS:
                stays[s.camera].append(stay_ms)
        return {
            camera: sorted(statistics.median(ms[n : n + 5]) for n in range(len(ms) - 4))
            for camera, ms in stays.items()
        }

    now = timings(s for s in city if 0 <= s.time_ms < 4 * HOUR_MS)
    around = timings(s for s in city if not 0 <= s.time_ms < 4 * HOUR_MS)
    every, free_ms = [ms for times in now.values() for ms in times], 0
    for camera, times in now.items():
        quick = [ms[(len(ms) - 1) * 15 // 100] for ms in (times, around.get(camera)) if ms]
        free_ms += len(times) * min([20_000, *quick])
    assert delay(store, 0, 4 * 3600) == pytest.approx((statistics.mean(every) / 1000, sum(every) / free_ms))
