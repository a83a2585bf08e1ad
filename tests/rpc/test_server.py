"""What every server does, whatever its services are."""

import threading
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.parse import unquote

import grpc
import pytest
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub
from prometheus_client.parser import text_string_to_metric_families

from roadmesh import rpc
from roadmesh.config.rpc import Serve
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.rpc.probes import Probes
from roadmesh.rpc.scraping import serving_metrics
from roadmesh.runtime.health import Health
from roadmesh.v1.index_pb2 import ImportRequest, ImportResponse
from roadmesh.v1.index_pb2_grpc import IndexServiceServicer, IndexServiceStub
from roadmesh.v1.query_pb2 import CountRequest, CountResponse, SightingsRequest, SightingsResponse
from roadmesh.v1.query_pb2_grpc import QueryServiceServicer, QueryServiceStub
from roadmesh.v1.status_pb2 import GetStatusRequest
from roadmesh.v1.status_pb2_grpc import StatusServiceStub
from tests.rpc.servers import KEY, channel, closed_port, serving, status
from tests.support import eventually

COUNT, IMPORT = "/roadmesh.v1.QueryService/Count", "/roadmesh.v1.IndexService/Import"
SERVING, NOT_SERVING = HealthCheckResponse.SERVING, HealthCheckResponse.NOT_SERVING


class Query(QueryServiceServicer):
    """Runs `work` in each call."""

    def __init__(self, work=lambda context: None):
        self.work = work

    def Count(self, request, context):
        self.work(context)
        return CountResponse(vehicles=7)

    def Sightings(self, request, context):
        yield SightingsResponse()
        self.work(context)


class Index(IndexServiceServicer):
    """Counts the characters that it is sent."""

    def __init__(self):
        self.calls = []

    def Import(self, request_iterator, context):
        self.calls.append(context)
        return ImportResponse(imported=sum(len(request.source) for request in request_iterator))


def check(connection, name=""):
    return HealthStub(connection).Check(HealthCheckRequest(service=name)).status


def named_faults(connection):
    _, call = HealthStub(connection).Check.with_call(HealthCheckRequest())
    return [unquote(value) for key, value in call.trailing_metadata() if key == "roadmesh-fault"]


def until(event):
    """Requests that end when the event is set."""
    yield ImportRequest(source="x")
    event.wait(120)


def raising(error):
    def work(context):
        raise error

    return work


@pytest.mark.parametrize(
    ("work", "code", "details", "seen_as"),
    [
        (raising(InputError("no such plate: Ж\n%")), "INVALID_ARGUMENT", "no such plate: Ж\n%", InputError),
        (raising(InputError("𝔸" * 50_000 + " is bad")), "INVALID_ARGUMENT", "𝔸 is bad", InputError),
        (raising(UnavailableError("Kafka is away")), "UNAVAILABLE", "Kafka is away", UnavailableError),
        (lambda context: context.abort(grpc.StatusCode.NOT_FOUND, "gate"), "NOT_FOUND", "gate", InputError),
        (raising(KeyError("private")), "INTERNAL", "its log has the cause", UnavailableError),
    ],
)
def test_error_becomes_a_status_and_then_an_error_again(work, code, details, seen_as, caplog):
    with serving(Query(work)) as server, channel(server) as connection:
        stub = QueryServiceStub(connection)
        for call in (lambda: stub.Count(CountRequest()), lambda: list(stub.Sightings(SightingsRequest()))):
            with status(code, details) as raised:
                call()
            assert "private" not in str(raised.value)
            with pytest.raises(seen_as, match=details), rpc.translated(server.address):
                call()
    assert ("KeyError: 'private'" in caplog.text) == (code == "INTERNAL")


def test_malformed_or_missing_request_is_an_invalid_argument():
    with serving(Query(), Index()) as server, channel(server) as connection:
        with status("INVALID_ARGUMENT", "not the protobuf message"):
            connection.unary_unary(COUNT)(b"\xff\xff\xff")
        with status("INVALID_ARGUMENT", "not the protobuf message"):
            connection.stream_unary(IMPORT)(iter([b"", b"\x12\x02\xff\xfe"]))  # Text that is not UTF-8.
        with status("INVALID_ARGUMENT", "no request"):
            connection.stream_unary(COUNT)(iter([]))
        assert QueryServiceStub(connection).Count(CountRequest()).vehicles == 7


def test_largest_segment_fits_and_an_oversized_request_is_refused():
    too_large = ImportRequest(source="x" * rpc.MAX_MESSAGE_BYTES)
    with serving(Query(), Index()) as server, channel(server) as connection:
        stub = IndexServiceStub(connection)
        with status("RESOURCE_EXHAUSTED", "larger than max"):
            stub.Import(iter([too_large]))
        with status("RESOURCE_EXHAUSTED", "larger than max"):
            connection.unary_unary(COUNT)(too_large.SerializeToString())
        assert stub.Import(iter([ImportRequest(source="x" * 2**26)])).imported == 2**26


def test_missing_service_and_missing_server_are_named():
    with (
        serving() as server,
        channel(server) as connection,
        pytest.raises(InputError, match="does not run the service"),
        rpc.translated(server.address),
    ):
        QueryServiceStub(connection).Count(CountRequest())
    with (
        closed_port() as server.address,
        channel(server) as connection,
        pytest.raises(UnavailableError, match=f"{server.address} cannot be reached"),
        rpc.translated(server.address),
    ):
        QueryServiceStub(connection).Count(CountRequest())


def test_call_gets_the_configured_deadline_unless_it_has_its_own():
    left = []
    with (
        serving(Query(lambda context: left.append(context.time_remaining()))) as server,
        channel(server, timeout_s=1000) as connection,
    ):
        stub = QueryServiceStub(connection)
        stub.Count(CountRequest())
        list(stub.Sightings(SightingsRequest()))
        stub.Count(CountRequest(), timeout=5000)
    assert left == pytest.approx([1000, 1000, 5000], abs=100)


def test_failure_of_an_uploads_source_is_raised_as_it_is():
    index = Index()

    def requests():
        yield ImportRequest(source="x")
        eventually(lambda: index.calls)
        raise InputError("the file was cut short")

    with (
        serving(index) as server,
        channel(server) as connection,
        pytest.raises(InputError, match="cut short"),
    ):
        rpc.upload(IndexServiceStub(connection).Import, requests())


def test_fault_makes_every_name_but_liveness_not_serving_until_it_clears():
    health, names = Health(), ("", "query", "roadmesh.v1.QueryService")
    with serving(Query(), health=health) as server, channel(server) as connection:
        watched = HealthStub(connection).Watch(HealthCheckRequest(service="query"))
        assert next(watched).status == SERVING
        health.fault("Kafka", "no broker answers")
        assert next(watched).status == NOT_SERVING
        assert [check(connection, name) for name in (*names, "liveness")] == [NOT_SERVING] * 3 + [SERVING]
        health.clear("Kafka")
        assert [check(connection, name) for name in names] == [SERVING] * 3
        assert next(watched).status == SERVING
        with status("NOT_FOUND"):
            check(connection, "ingest")


def test_fault_is_named_to_all_and_explained_to_callers_with_a_key():
    health = Health()
    for subject in ("Kafka", "a task that needs it"):
        health.fault(subject, "brökér 100% away\n")
    with (
        serving(health=health, api_keys={"a": KEY}) as server,
        channel(server) as stranger,
        channel(server, api_key=KEY) as known,
    ):
        assert named_faults(stranger) == ["Kafka"]
        assert named_faults(known) == ["Kafka: brökér 100% away\n"]
        for number in range(100):
            health.fault(f"камера {number}", "ы" * 2000 + str(number))
        assert named_faults(known)[0].startswith("Kafka")
        reply = StatusServiceStub(known).GetStatus(GetStatusRequest())
    assert (reply.services, dict(reply.faults)) == (["query"], health.faults())


def test_health_answers_while_the_most_streams_are_open_and_one_more_is_refused(monkeypatch):
    monkeypatch.setattr("roadmesh.rpc.calls.MAX_CALLS", 250)
    index, release = Index(), threading.Event()
    with serving(index) as server, channel(server) as connection:
        stub = IndexServiceStub(connection)
        try:
            calls = [stub.Import.future(until(release)) for _ in range(250)]
            eventually(lambda: len(index.calls) == len(calls))
            assert check(connection) == SERVING
            with status("UNAVAILABLE", "its limit"):
                stub.Import(iter([]))
        finally:
            release.set()
        assert {call.result().imported for call in calls} == {1}


def test_drain_finishes_calls_refuses_new_ones_and_stays_alive_meanwhile():
    index, release = Index(), threading.Event()
    with ExitStack() as running, ThreadPoolExecutor() as pool:
        server = running.enter_context(serving(index, drain_s=120))
        with channel(server) as connection:
            stub = IndexServiceStub(connection)
            call = stub.Import.future(until(release))
            eventually(lambda: index.calls)
            drained = pool.submit(running.close)
            try:
                eventually(lambda: check(connection) == NOT_SERVING)
                with status("UNAVAILABLE", "shutting down"):
                    stub.Import(iter([]))
                assert check(connection, "liveness") == SERVING and not drained.done()
            finally:
                release.set()
            assert call.result().imported == 1
            drained.result()


def test_call_that_outlasts_the_drain_is_told_to_try_again():
    index, release = Index(), threading.Event()
    with ExitStack() as outer:
        outer.callback(release.set)
        with serving(index, drain_s=0) as server:
            call = IndexServiceStub(outer.enter_context(channel(server))).Import.future(until(release))
            eventually(lambda: index.calls)
        with pytest.raises(UnavailableError), rpc.translated(server.address):
            call.result()


def test_port_in_use_is_an_error():
    with serving() as first:
        port = first.address.rpartition(":")[2]
        for second, cause in [
            (serving(listen=first.address), "--listen"),
            (serving(listen=f"localhost:{port}"), "--listen"),
            (serving_metrics(Serve(metrics=first.address)), "--metrics"),
            (Probes().listening(first.address), "--probes"),
        ]:
            with pytest.raises(InputError, match=f"in use.*{cause}"), second:
                pass


def test_metrics_count_calls_by_method_and_status_and_not_unknown_methods():
    def samples():
        with urllib.request.urlopen(f"http://{metrics}/metrics") as reply:
            text = reply.read().decode()
        assert "Invented" not in text and KEY not in text
        return {
            (sample.name, sample.labels.get("code")): sample.value
            for family in text_string_to_metric_families(text)
            for sample in family.samples
            if sample.labels.get("method") == COUNT[1:]
        }

    with (
        serving(Query(), api_keys={"a": KEY}) as server,
        serving_metrics(Serve(metrics="127.0.0.1:0")) as metrics,
    ):
        before = samples()
        with channel(server, api_key=KEY) as known, channel(server) as stranger:
            for _ in range(2):
                QueryServiceStub(known).Count(CountRequest())
            with status("UNAUTHENTICATED"):
                QueryServiceStub(stranger).Count(CountRequest())
            with status("UNIMPLEMENTED"):
                known.unary_unary("/roadmesh.v1.QueryService/Invented")(b"")
        added = {name: value - before.get(name, 0) for name, value in samples().items()}
    assert added["roadmesh_rpc_calls_total", "OK"] == 2
    assert added["roadmesh_rpc_calls_total", "UNAUTHENTICATED"] == 1
    assert (added["roadmesh_rpc_seconds_count", None], added["roadmesh_rpc_open_calls", None]) == (3, 0)
