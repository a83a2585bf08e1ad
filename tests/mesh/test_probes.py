"""What an orchestrator sees of a process, from its start through an outage to its drain."""

import json
import select
import socket
import subprocess
import threading
from contextlib import ExitStack, contextmanager, suppress

import grpc
import pytest
from grpc_health.v1.health_pb2 import HealthCheckRequest
from grpc_health.v1.health_pb2_grpc import HealthStub
from prometheus_client.parser import text_string_to_metric_families

from roadmesh.client import Client
from roadmesh.config import Config
from roadmesh.mesh import serving as starting
from roadmesh.v1.index_pb2 import ImportRequest
from roadmesh.v1.index_pb2_grpc import IndexServiceStub
from roadmesh.v1.status_pb2 import GetStatusRequest
from roadmesh.v1.status_pb2_grpc import StatusServiceStub
from stack.pod import fetch, passes
from tests.rpc.servers import KEY, closed_port, status
from tests.support import COMMAND, eventually

ANY_PORT = {"listen": "127.0.0.1:0", "probes": "127.0.0.1:0"}


def probed(address):
    return passes(address, "liveness"), passes(address, "readiness")


def free_address():
    with closed_port() as address:
        return address


def test_it_is_alive_and_not_ready_while_models_load_and_while_calls_drain(tmp_path, monkeypatch):
    probes, seen, release = free_address(), [], threading.Event()
    monkeypatch.setattr(starting, "load_models", lambda *_: seen.append(probed(probes)))

    def rows():
        yield ImportRequest(rows=[{"plate": "A1", "time_ms": 0, "lat": 1, "lon": 2}] * 10_000)
        release.wait(60)

    def watch_the_drain():
        try:
            eventually(lambda: not passes(probes, "readiness"))
            seen.append(probed(probes))
        finally:
            release.set()

    config = Config(data=tmp_path, detector="background", serve=ANY_PORT | {"probes": probes, "drain_s": 60})
    with ExitStack() as clients, starting.serving(config, ["index", "query"]) as found:
        eventually(lambda: probed(probes) == (True, True))
        channel = clients.enter_context(grpc.insecure_channel(found.address))
        call = IndexServiceStub(channel).Import.future(rows())
        client = clients.enter_context(Client(found.address))
        eventually(lambda: client.count().vehicles)
        clients.callback(call.result)
        threading.Thread(target=watch_the_drain).start()
    assert seen == [(True, False), (True, False)]
    assert probed(probes) == (False, False)


def test_the_port_answers_nothing_but_the_probes(tmp_path):
    config = Config(data=tmp_path, serve=ANY_PORT | {"api_keys": {"a": KEY}})
    with starting.serving(config, ["query"]) as found, grpc.insecure_channel(found.probes) as channel:
        with status("UNIMPLEMENTED"):
            StatusServiceStub(channel).GetStatus(GetStatusRequest())
        with status("UNIMPLEMENTED"):
            next(HealthStub(channel).Watch(HealthCheckRequest()))
        with status("NOT_FOUND", "liveness and readiness"):
            HealthStub(channel).Check(HealthCheckRequest(service="ready"))


@contextmanager
def link(address, to):
    """Carries connections to a real server, until the block ends and cuts them."""
    stop, peers = threading.Event(), {}

    def carry():
        while not stop.is_set():
            for ready in select.select([listener, *peers], [], [], 0.05)[0]:
                if ready is listener:
                    near, far = listener.accept()[0], socket.create_connection(to.split(":"))
                    peers.update({near: far, far: near})
                elif ready in peers:
                    with suppress(OSError):
                        if data := ready.recv(65_536):
                            peers[ready].sendall(data)
                            continue
                    peers.pop(other := peers.pop(ready)).close()
                    other.close()

    with socket.create_server(("127.0.0.1", int(address.split(":")[1]))) as listener:
        (thread := threading.Thread(target=carry)).start()
        try:
            yield
        finally:
            stop.set()
            thread.join()
            for connection in peers:
                connection.close()


def test_it_is_ready_once_it_has_reached_cassandra_and_stays_so_in_an_outage(tmp_path, cassandra):
    address, (real,) = free_address(), cassandra.servers
    config = Config(
        data=tmp_path,
        cassandra=cassandra.model_copy(update={"servers": [address]}),
        serve=ANY_PORT | {"api_keys": {"a": KEY}},
    )
    with starting.serving(config, ["query"]) as found, Client(found.address, api_key=KEY) as client:
        eventually(lambda: "Cassandra" in client.status().faults)
        assert probed(found.probes) == (True, False)
        with link(address, real):
            eventually(lambda: probed(found.probes) == (True, True) and not client.status().faults)
        eventually(lambda: "Cassandra" in client.status().faults)
        assert probed(found.probes) == (True, True)


@pytest.mark.parametrize(("service", "key"), [("decode", "kafka"), ("detect", "triton")])
def test_it_is_alive_and_not_ready_while_a_component_has_never_answered(tmp_path, service, key):
    with closed_port() as nowhere:
        section = {"kafka": {"servers": nowhere}, "triton": {"address": nowhere}}[key]
        config = Config(data=tmp_path, serve=ANY_PORT, **{key: section})
        with starting.serving(config, [service]) as found, Client(found.address) as client:
            eventually(lambda: key.title() in client.status().faults)
            assert probed(found.probes) == (True, False)


def test_the_console_alone_has_metrics_and_is_ready_once_its_mesh_has_answered(site, tmp_path):
    mesh = free_address()
    options = ["--server", mesh, "--json"]
    options += [word for name in ("--console", "--probes", "--metrics") for word in (name, "127.0.0.1:0")]
    site.processes.append(subprocess.Popen([*COMMAND, "serve", "console", *options], stdout=subprocess.PIPE))
    found = json.loads(site.processes[0].stdout.readline())
    page = fetch(f"http://{found['metrics']}/metrics")
    assert "process_resident_memory_bytes" in {family.name for family in text_string_to_metric_families(page)}
    assert probed(found["probes"]) == (True, False)
    with starting.serving(Config(data=tmp_path, serve={"listen": mesh}), ["query"]):
        eventually(lambda: probed(found["probes"]) == (True, True))
    assert probed(found["probes"]) == (True, True)
    assert site.stop() == [0]
