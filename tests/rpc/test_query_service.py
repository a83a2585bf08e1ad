import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadmesh.config import Config
from roadmesh.domain.area import Area
from roadmesh.domain.errors import UnavailableError
from roadmesh.domain.period import Period
from roadmesh.domain.sighting import Sighting
from roadmesh.query.service import QueryService
from roadmesh.rpc.messages import from_sighting, to_area, to_period, to_sighting
from roadmesh.store.search import Search
from roadmesh.store.sqlite import SqliteStore
from roadmesh.v1 import query_pb2 as pb
from roadmesh.v1.query_pb2_grpc import QueryServiceStub
from tests.query.asking import items
from tests.rpc.servers import channel, serving, status
from tests.stores import HOUR_MS, sighting
from tests.support import eventually

ACROSS_180 = Area(-1, 179.5, 1, -179.5)
SIGHTINGS = [
    sighting(
        f"{n:04}",
        plate=f"P{n % 2}" if n % 5 else None,
        time_ms=(n - 600) * 60_000,
        last_seen_ms=(n - 500) * 60_000,
        lat=n % 7 / 4 - 0.75,
        lon=(179 + n % 9 / 4 + 180) % 360 - 180,
        camera=["gate", "Тор'", None][n % 3],
        recording=f"r{n % 4}",
    )
    for n in range(1201)
]
CSV, GPX = pb.ExportRequest.FORMAT_CSV, pb.ExportRequest.FORMAT_GPX
HOUR = {"from_ms": 0, "to_ms": HOUR_MS}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with SqliteStore(tmp_path_factory.mktemp("data")) as store:
        store.put(SIGHTINGS, {"0001": b"jpeg"})
        yield store


@pytest.fixture(scope="module")
def remote(store):
    with serving(QueryService(store, Config())) as server, channel(server) as connection:
        yield QueryServiceStub(connection)


TIMES, DEGREES = st.integers(-(2**62), 2**62), st.floats(-90, 90)


@given(
    st.builds(
        Sighting,
        **dict.fromkeys(("label", "color", "direction", "heading"), st.none() | st.text()),
        **dict.fromkeys(("stream", "lineage", "recording", "source"), st.text()),
        **dict.fromkeys(("mobile", "final"), st.booleans()),
        **{"time_ms": TIMES, "last_seen_ms": TIMES, "offset_ms": st.none() | TIMES},
        **{"lat": DEGREES, "lon": DEGREES, "confidence": st.none() | st.floats(0, 1)},
        revision=st.integers(1, 1000),
    )
)
def test_sighting_survives_the_wire(sent):
    assert from_sighting(pb.Sighting.FromString(to_sighting(sent).SerializeToString())) == sent


@pytest.mark.parametrize("period", [Period(), Period(to_ms=0), Period(0, HOUR_MS), Period(0, 1, True)])
def test_answers_are_those_of_a_scan(remote, period):
    where = {"area": to_area(ACROSS_180), "period": to_period(period)}
    found = list(filter(Search(ACROSS_180, period).admits, SIGHTINGS))
    for pages, expected in [
        (
            remote.Sightings(pb.SightingsRequest(**where, camera="Тор'")),
            [s for s in found if s.camera == "Тор'"],
        ),
        (
            remote.Trajectory(pb.TrajectoryRequest(**where, plate="p-1")),
            [s for s in found if s.plate == "P1"],
        ),
    ]:
        assert list(map(from_sighting, items(pages, "sightings"))) == expected != []
    assert remote.Count(pb.CountRequest(**where)).vehicles == len({s.plate or s.track for s in found})


def test_recordings_have_their_runs_and_sightings(store, remote):
    store.begin_run(["r0", "r1"], "s", "l")
    store.finish_run(["r1"], "s", "l", {"r1": "content"})
    runs = remote.Runs(pb.RunsRequest(recordings=["r0", "r1", "new"])).runs
    assert {name: (run.stream, run.finished, run.settings) for name, run in runs.items()} == {
        "r0": ("s", False, ""),
        "r1": ("s", True, "content"),
    }
    found = items(
        remote.RecordingSightings(pb.RecordingSightingsRequest(recordings=["r0", "r1"])), "sightings"
    )
    assert list(map(from_sighting, found)) == [s for s in SIGHTINGS if s.recording in ("r0", "r1")]


def test_crop_is_given_or_not_found(remote):
    assert remote.GetCrop(pb.GetCropRequest(sighting_id="0001")).jpeg == b"jpeg"
    for sighting_id in ("0002", "absent", ""):
        with status("NOT_FOUND", "no crop"):
            remote.GetCrop(pb.GetCropRequest(sighting_id=sighting_id))


def test_long_answer_comes_in_pages_and_the_widest_period_holds_everything(remote):
    widest = pb.Period(from_ms=-(2**63), to_ms=2**63 - 1, present=True)
    for request in (pb.SightingsRequest(), pb.SightingsRequest(period=widest)):
        pages = [(len(page.sightings), page.HasField("coverage")) for page in remote.Sightings(request)]
        assert pages == [(500, True), (500, False), (201, False)]


@pytest.mark.parametrize(
    ("method", "request_", "cause"),
    [
        ("Count", pb.CountRequest(period={"from_ms": 1, "to_ms": 0}), "ends before it starts"),
        ("Count", pb.CountRequest(area={"south": 1}), "north of north"),
        ("Count", pb.CountRequest(area={"polygon": [{}, {"lat": 1}]}), "3 to 1,000 corners"),
        ("Count", pb.CountRequest(step="2h", period=HOUR), "use one of 1m, 5m"),
        ("Count", pb.CountRequest(step="1h", period={"to_ms": 0}), "both ends"),
        ("Count", pb.CountRequest(step="1m", period={"from_ms": 0, "to_ms": 2**40}), "20,000 steps"),
        ("Count", pb.CountRequest(step="1h", period={"from_ms": 2**55, "to_ms": 2**55 + 1}), "the years"),
        ("Count", pb.CountRequest(step="1h", period=HOUR, timezone="Mars/Olympus"), "not a time zone"),
        ("Count", pb.CountRequest(timezone="Europe"), "not a time zone"),
        ("Count", pb.CountRequest(filter={"labels": ["car"] * 101}), "at most 100"),
        ("Sightings", pb.SightingsRequest(area={"west": float("nan")}), "longitude nan"),
        ("Sightings", pb.SightingsRequest(camera="x" * 1001), "1,000 characters"),
        ("Trajectory", pb.TrajectoryRequest(plate="?"), "no letter or digit"),
        ("Congestion", pb.CongestionRequest(rows=1, cols=1), "needs an area"),
        ("Congestion", pb.CongestionRequest(area={"north": 1}, rows=2**32 - 1, cols=1), "a grid may have"),
        ("Search", pb.SearchRequest(plate="*"), "almost every plate"),
        ("Search", pb.SearchRequest(plate="--"), "no letter or digit"),
        ("Search", pb.SearchRequest(plate="AB*", near=True), "need a whole plate"),
        ("Search", pb.SearchRequest(limit=100_001), "limit may be at most 100,000"),
        ("Search", pb.SearchRequest(offset=100_001), "offset may be at most 100,000"),
        ("Journeys", pb.JourneysRequest(max_gap_s=86_401), "at most 86,400"),
        ("Companions", pb.CompanionsRequest(), "no letter or digit"),
        ("Companions", pb.CompanionsRequest(plate="P1", within_s=601), "at most 600"),
        ("Clones", pb.ClonesRequest(max_speed_kmh=float("nan")), "km/h"),
        ("Clones", pb.ClonesRequest(max_speed_kmh=-200), "km/h"),
        ("Clones", pb.ClonesRequest(limit=1001), "at most 1,000"),
        ("Export", pb.ExportRequest(format=CSV), "needs a question"),
        ("Export", pb.ExportRequest(count={}), "needs a format"),
        ("Export", pb.ExportRequest(format=GPX, count={}), "only sightings"),
        ("Export", pb.ExportRequest(format=CSV, search={"plate": "?*"}), "almost every plate"),
        ("Runs", pb.RunsRequest(recordings=["r"] * 100_001), "100,000 recordings"),
        ("RecordingSightings", pb.RecordingSightingsRequest(recordings=[""]), "empty"),
    ],
)
def test_bad_question_is_an_invalid_argument(remote, method, request_, cause):
    with status("INVALID_ARGUMENT", cause):
        list(getattr(remote, method)(request_))


def test_search_stops_in_the_store_when_its_deadline_passes(tmp_path):
    ended = threading.Event()

    class Slow(SqliteStore):
        def cells(self, *_):
            endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 1e9) "
            try:
                self._all(endless + "SELECT count(*) FROM n")
            except UnavailableError:
                ended.set()
                raise

    with Slow(tmp_path) as store, serving(QueryService(store, Config())) as server:
        with channel(server) as connection, status("DEADLINE_EXCEEDED"):
            QueryServiceStub(connection).Count(pb.CountRequest(), timeout=2)
        eventually(ended.is_set)
        assert store.put([sighting()]) == 1


def test_fifth_count_waits_its_turn_and_a_trajectory_does_not(tmp_path):
    reading, release = [], threading.Event()

    class Held(SqliteStore):
        def facts(self, *search):
            reading.append(search)
            release.wait(90)
            return super().facts(*search)

    with (
        Held(tmp_path) as store,
        serving(QueryService(store, Config())) as server,
        channel(server) as connection,
    ):
        store.put([sighting()])
        query = QueryServiceStub(connection)
        held = [query.Count.future(pb.CountRequest()) for _ in range(4)]
        eventually(lambda: len(reading) == 4)
        with status("DEADLINE_EXCEEDED"):
            query.Count(pb.CountRequest(), timeout=1)
        assert len(next(query.Trajectory(pb.TrajectoryRequest(plate="AB123"))).sightings) == 1
        assert len(reading) == 4
        release.set()
        assert [call.result().vehicles for call in held] == [1] * 4
