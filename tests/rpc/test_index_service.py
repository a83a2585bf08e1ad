import pytest

from roadmesh.config import Config
from roadmesh.index.service import IndexService
from roadmesh.query import queries
from roadmesh.store.sqlite import SqliteStore
from roadmesh.v1.index_pb2 import ImportRequest, ImportResponse
from roadmesh.v1.index_pb2_grpc import IndexServiceStub
from tests.rpc.servers import channel, serving, status

ROW = {"plate": "AB 1", "time_ms": 0, "lat": 0, "lon": 0}


@pytest.fixture
def store(tmp_path):
    with SqliteStore(tmp_path) as store:
        yield store


@pytest.fixture
def send(store):
    with serving(IndexService(store, Config())) as server, channel(server) as connection:

        def send(*pages):
            answer = IndexServiceStub(connection).Import(ImportRequest(rows=page) for page in pages)
            answer.ClearField("recording")
            return answer

        yield send


def test_rows_are_counted_across_messages_and_a_repeat_adds_nothing(send, store):
    unread = ROW | {"plate": ""}
    pages = [ROW, unread], [ROW | {"plate": " ab-I ", "lat": -0.0}, unread, ROW | {"label": "Bicycle"}]
    assert send(*pages) == ImportResponse(imported=3, duplicates=1, not_vehicles=1)
    assert send(*pages) == ImportResponse(duplicates=4, not_vehicles=1)
    assert send() == ImportResponse()
    assert queries.count(store).unidentified == 2


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"lat": None}, "time_ms, lat and lon are all needed"),
        ({"lon": float("inf")}, "longitude inf"),
        ({"time_ms": 1772353800_000_000}, "time_ms 1772353800000000 is not in the years"),
        ({"time_ms": -(2**63)}, "time_ms -9223372036854775808 is not in the years"),
        ({"last_seen_ms": -1}, "last_seen_ms is before"),
        ({"confidence": float("nan")}, "confidence nan is not"),
        ({"camera": "x" * 257}, "camera is longer"),
    ],
)
def test_bad_row_is_named(send, change, cause):
    with status("INVALID_ARGUMENT", f"row 3: {cause}"):
        send([ROW], [ROW, ROW | change])
