"""A real `roadmesh serve`: the manual's examples as they are written, keys on every method, and SIGTERM."""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

import stack
from roadmesh.client import Client, InputError
from roadmesh.config import Config
from roadmesh.domain.plates import plate_key
from roadmesh.v1.index_pb2 import ImportRequest
from roadmesh.v1.index_pb2_grpc import IndexServiceStub
from tests.rpc.servers import KEY, channel, status
from tests.support import COMMAND, eventually, rows, shared

ROOT = Path(__file__).parents[2]
BLOCKS = re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "docs/api.md").read_text(), re.MULTILINE | re.DOTALL)
METHODS = [
    f"/{service.full_name}/{method.name}"
    for proto in ROOT.glob("protos/roadmesh/v1/*.proto")
    for service in import_module(f"roadmesh.v1.{proto.stem}_pb2").DESCRIPTOR.services_by_name.values()
    for method in service.methods
]


@contextmanager
def served(folder, *options, **variables):
    command = [*COMMAND, "serve", *options, "--listen", "127.0.0.1:0", "--data", folder / "data", "--json"]
    log = folder / "serve.log"
    with (
        log.open("w") as errors,
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=errors, env=os.environ | variables
        ) as process,
    ):
        try:
            line = process.stdout.readline()
            assert line, log.read_text()
            yield SimpleNamespace(**json.loads(line), process=process, log=log)
        finally:
            process.kill()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    shutil.copy(shared("plates/eu/eu11.jpg"), folder / "car.jpg")
    return folder


@pytest.fixture(scope="module")
def mesh(folder):
    with served(folder) as mesh:
        yield mesh


def run(command, mesh, folder):
    variables = {"MESH": mesh.address, "PATH": f"{stack.grpcurl().parent}{os.pathsep}{os.environ['PATH']}"}
    result = subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, ""), command
    return result.stdout


def holds(whole, part):
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


def test_grpcurl_examples_work_as_written_and_print_what_is_shown(mesh, folder):
    outputs = []
    for language, text in BLOCKS:
        if language == "sh":
            outputs.append(run(["bash", "-eo", "pipefail", "-c", text], mesh, folder))
        elif language == "json":
            assert holds(json.JSONDecoder().raw_decode(outputs[-1])[0], json.loads(text)), outputs[-1]
        else:
            assert not text.startswith("grpcurl")
    assert all(method.split("/")[1] in outputs[0].split() for method in METHODS)
    assert "BS47040" in plate_key("".join(outputs))


def test_python_example_prints_what_is_shown(mesh, folder):
    [index] = [index for index, (language, _) in enumerate(BLOCKS) if language == "python"]
    assert run([sys.executable, "-c", BLOCKS[index][1]], mesh, folder) == BLOCKS[index + 1][1]


def test_configuration_example_is_valid(tmp_path, monkeypatch):
    stack.certificates(tmp_path)
    monkeypatch.setenv("OPERATOR_KEY", KEY)
    (tmp_path / "dashcams.key").write_text(f"{KEY[::-1]}\n")
    examples = re.findall(
        r"^```yaml\n(.*?)^```", (ROOT / "docs/access.md").read_text(), re.MULTILINE | re.DOTALL
    )
    (tmp_path / "a.yaml").write_text("".join(examples))
    assert Config.load(tmp_path / "a.yaml").serve.api_keys.keys() == {"operator", "dashcams"}


def test_client_manages_a_camera_and_what_it_pushes_is_found(mesh, folder):
    photo, start = (folder / "car.jpg").read_bytes(), datetime(2026, 1, 5, tzinfo=UTC)
    with Client(mesh.address) as client:
        assert "car" in {found.label for found in client.detect(photo)}
        camera = client.register_camera("yard", name="Hof", at=(1, 2), bearing_deg=0)
        assert (camera.name, camera.at, camera.bearing_deg, camera.url) == ("Hof", (1, 2), 0, None)
        assert camera in client.cameras()
        assert client.register_camera("yard", name="", update=True).name is None
        client.pause_cameras("yard")
        with pytest.raises(InputError, match="paused"):
            client.push_frame("yard", photo)
        client.resume_cameras("yard")
        for number in range(15):
            client.push_frame("yard", photo, time=start + timedelta(seconds=number / 5))
        [found] = eventually(lambda: [one for one in client.sightings(camera="yard") if one.plate])
        assert (plate_key(found.plate), found.time, found.lat) == ("BS47040", start, 1)
        client.remove_cameras("yard")
        assert "yard" not in [camera.id for camera in client.cameras()]


def test_every_method_needs_the_key_no_key_is_logged_and_sigterm_drains(tmp_path):
    (tmp_path / "a.yaml").write_text("{detector: background, serve: {api_keys: {a: {env: K}}, drain_s: 120}}")
    wrong, release = f"not-{KEY}", threading.Event()
    row = {"plate": "A1", "time_ms": 0, "lat": 1, "lon": 2}

    def requests():
        yield ImportRequest(rows=[row] * 10_000)  # Enough for the store to write them before the call ends.
        release.wait(120)
        yield ImportRequest(rows=[row | {"plate": "B2"}])

    with served(tmp_path, "--config", tmp_path / "a.yaml", K=KEY) as mesh:
        assert len(METHODS) >= 18
        for key in (None, wrong):
            with channel(mesh, api_key=key) as stranger:
                for method in (*METHODS, "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"):
                    with status("UNAUTHENTICATED"):
                        list(stranger.stream_stream(method)(iter([b""])))
        with (
            channel(mesh, api_key=KEY) as known,
            channel(mesh) as probe,
            Client(mesh.address, api_key=KEY) as client,
        ):
            for method in METHODS:
                with status("INVALID_ARGUMENT", "not the protobuf message"):
                    list(known.stream_stream(method)(iter([b"\xff"])))
            health = HealthStub(probe).Watch(HealthCheckRequest())
            assert next(health).status == HealthCheckResponse.SERVING
            call = IndexServiceStub(known).Import.future(requests())
            try:
                eventually(lambda: client.count().vehicles)
                mesh.process.terminate()
                assert next(health).status == HealthCheckResponse.NOT_SERVING
            finally:
                release.set()
            assert call.result().imported == 2
        assert mesh.process.wait(120) == 0
    assert rows("count", "--data", tmp_path / "data")[0]["vehicles"] == 2
    assert "Serving" in mesh.log.read_text() and KEY not in mesh.log.read_text()
