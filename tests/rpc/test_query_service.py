import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadmesh.config.rpc import Server
from roadmesh.domain.area import Area, Grid
from roadmesh.domain.errors import UnavailableError
from roadmesh.domain.sighting import Sighting
from roadmesh.query.local import LocalQueries
from roadmesh.query.remote import RemoteQueries
from roadmesh.query.service import QueryService
from roadmesh.rpc.messages import from_sighting, to_sighting
from roadmesh.store import Run
from roadmesh.store.search import Period
from roadmesh.store.sqlite import SqliteStore
from roadmesh.v1 import query_pb2 as pb
from roadmesh.v1.query_pb2_grpc import QueryServiceStub
from tests.rpc.servers import channel, serving, status
from tests.stores import HOUR_MS, sighting
from tests.support import eventually

ACROSS_180 = Area(-1, 179.5, 1, -179.5)
MANY = 1201


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with SqliteStore(tmp_path_factory.mktemp("data")) as store:
        store.put(
            sighting(
                str(n),
                plate=f"P{n % 2}" if n % 5 else None,
                time_ms=(n - 600) * 60_000,
                last_seen_ms=(n - 500) * 60_000,
                lat=n % 7 / 4 - 0.75,
                lon=(179 + n % 9 / 4 + 180) % 360 - 180,
                camera=["gate", "Тор'", None][n % 3],
                recording=f"r{n % 4}",
            )
            for n in range(MANY)
        )
        yield store


@pytest.fixture(scope="module")
def server(store):
    with serving(QueryService(store)) as server:
        yield server


@pytest.fixture
def remote(server):
    with RemoteQueries(Server(address=server.address)) as remote:
        yield remote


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
def test_answers_are_those_of_the_store(store, remote, period):
    def answers(queries):
        return [
            list(queries.sightings(period=period)),
            list(queries.sightings(ACROSS_180, period, "Тор'")),
            list(queries.trajectory("p-1", ACROSS_180, period)),
            queries.count(ACROSS_180, period),
            list(queries.congestion(Grid(ACROSS_180, 30, 21), period)),
        ]

    assert all(expected := answers(LocalQueries(store)))
    assert answers(remote) == expected


def test_recordings_have_their_runs_and_sightings(store, remote):
    store.begin_run(["r0", "r1"], "s", "l")
    store.finish_run(["r1"], "s", "l", {"r1": "content"})
    assert remote.runs(["r0", "r1", "new"]) == {
        "r0": Run("s", "l", False),
        "r1": Run("s", "l", True, "content"),
    }
    found = list(remote.of_recordings(["r0", "r1"]))
    assert len(found) == 601 and found == list(store.of_recordings(["r0", "r1"]))


def test_long_answer_comes_in_pages_and_the_widest_period_holds_everything(server):
    widest = pb.Period(from_ms=-(2**63), to_ms=2**63 - 1, present=True)
    with channel(server) as connection:
        for request in (pb.SightingsRequest(), pb.SightingsRequest(period=widest)):
            sizes = [len(page.sightings) for page in QueryServiceStub(connection).Sightings(request)]
            assert len(sizes) > 1 and sum(sizes) == MANY


@pytest.mark.parametrize(
    ("method", "request_", "cause"),
    [
        ("Count", pb.CountRequest(period={"from_ms": 1, "to_ms": 0}), "ends before it starts"),
        ("Count", pb.CountRequest(area={"south": 1}), "north of north"),
        ("Sightings", pb.SightingsRequest(area={"west": float("nan")}), "longitude nan"),
        ("Sightings", pb.SightingsRequest(camera="x" * 1001), "1,000 characters"),
        ("Trajectory", pb.TrajectoryRequest(plate="?"), "no letter or digit"),
        ("Congestion", pb.CongestionRequest(rows=1, cols=1), "needs an area"),
        ("Congestion", pb.CongestionRequest(area={"north": 1}, rows=2**32 - 1, cols=1), "a grid may have"),
        ("Runs", pb.RunsRequest(recordings=["r"] * 100_001), "100,000 recordings"),
        ("RecordingSightings", pb.RecordingSightingsRequest(recordings=[""]), "empty"),
    ],
)
def test_bad_question_is_an_invalid_argument(server, method, request_, cause):
    with channel(server) as connection, status("INVALID_ARGUMENT", cause):
        list(getattr(QueryServiceStub(connection), method)(request_))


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

    with Slow(tmp_path) as store, serving(QueryService(store)) as server:
        with (
            RemoteQueries(Server(address=server.address, timeout_s=2)) as remote,
            pytest.raises(UnavailableError, match="did not finish in time"),
        ):
            remote.count()
        eventually(ended.is_set)
        assert store.put([sighting()]) == 1
