"""The command itself, this machine, and a running mesh."""

import json
import os
import sqlite3
import threading
from contextlib import closing

import pytest

from roadmesh import rpc
from roadmesh.config import DEFAULT_DETECTOR, Config
from roadmesh.config.rpc import Server
from roadmesh.doctor.checks import Check, ok, run_checks
from roadmesh.doctor.gpu import gpu_count
from roadmesh.doctor.plan import checks_for
from roadmesh.mesh.serving import serving
from roadmesh.store import open_store
from roadmesh.v1.control_pb2 import RegisterCameraRequest
from roadmesh.v1.control_pb2_grpc import ControlServiceStub
from stack import certificates
from tests.doctor.rig import examined, idle_port
from tests.support import eventually, roadmesh


def test_with_no_configuration_it_passes_and_makes_nothing(tmp_path):
    homes = {"XDG_DATA_HOME": str(tmp_path), "ROADMESH_MODELS": str(tmp_path / "models")}
    result = roadmesh("doctor", env=os.environ | homes)
    assert result.returncode == 0, result.stdout
    assert "-> Run `roadmesh models`" in result.stdout
    assert "0 failures, 1 warning" in result.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("rest", ["}", ", : : ["])
def test_a_failure_is_a_line_of_json_and_a_status_of_1(tmp_path, rest):
    with idle_port() as closed:
        text = f"kafka: {{servers: '{closed}', username: me, password: hunter2{rest}"
        (tmp_path / "site.yaml").write_text(f"data: data\ndetector: background\n{text}")
        result = roadmesh("doctor", "--json", "--timeout", 60, "--config", tmp_path / "site.yaml")
    (failed,) = [row for row in map(json.loads, result.stdout.splitlines()) if row["status"] == "failure"]
    assert list(failed) == ["part", "status", "subject", "found", "mend"]
    assert (result.returncode, failed["part"]) == (1, "kafka" if rest == "}" else "configuration")
    assert "hunter2" not in result.stdout + result.stderr


def test_checks_run_side_by_side_and_one_that_breaks_quotes_nothing():
    both = threading.Barrier(2)

    def meet():
        yield ok("met", str(both.wait(60)))
        raise ValueError("rtsp://me:hunter2@camera")

    found = [one for _, one in run_checks([Check("a", meet, "Mend."), Check("b", meet, "Mend.")], 90)]
    assert [one.status for one in found] == ["ok", "failure"] * 2
    assert "hunter2" not in str(found)


def test_disk_and_store(tmp_path):
    examined("disk", data=tmp_path, ingest={"reserve_mb": 10**10}).fails("no video or import is taken")
    (tmp_path / "file").touch()
    examined("disk", data=tmp_path / "file/data").fails("is not a folder")
    with open_store(Config(data=tmp_path)):
        pass
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    examined("store", data=tmp_path).is_sound()
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    with closing(sqlite3.connect(tmp_path / "store.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    examined("store", data=tmp_path).fails("newer roadmesh")


def test_a_detector_that_cannot_be_had(tmp_path, monkeypatch):
    examined("models", detector=str(tmp_path)).fails("no config.json")
    monkeypatch.setattr("roadmesh.inference.cache.has_export_extra", lambda: False)
    examined("models", detector="some/other").fails("some/other", "install")


def test_cuda_or_dali_with_no_gpu():
    if gpu_count():
        pytest.skip("this machine has a GPU")
    examined("gpu", detector=DEFAULT_DETECTOR).is_sound()
    examined("gpu", detector=DEFAULT_DETECTOR, device="cuda").fails("no GPU", "device: cpu")
    examined("gpu", decoder="dali", device="cuda").fails("no GPU", "decoder: pyav")
    (dali,) = examined("gpu", decoder="dali")
    assert "decoder: pyav" in dali.mend


def test_a_server_shows_each_key_only_what_it_may_see(tmp_path):
    files, keys = certificates(tmp_path / "secrets"), {name: name * 8 for name in ("boss", "clerk")}
    serve = {"listen": "127.0.0.1:0", "api_keys": keys, "key_roles": {"clerk": "consumer"}}
    serve["tls"] = {"certificate": files.certificate, "key": files.key}
    config = Config(data=tmp_path / "data", serve=serve, ingest={"reserve_mb": 10**10})
    with serving(config, ["index", "query", "control"]) as running:
        server = {"address": running.address, "tls": {"ca": files.ca}}
        with rpc.channel(Server(**server, api_key=keys["boss"])) as channel:
            request = RegisterCameraRequest(camera={"id": "stakeout"}, private=True)
            ControlServiceStub(channel).RegisterCamera(request)

        def seen_by(key, **values):
            found = examined("server", server=server | {"api_key": key} | values)
            assert key not in str(found)
            return found

        eventually(lambda: seen_by(keys["boss"]).of("failure"))
        seen_by(keys["boss"]).fails(str(tmp_path), "reserve").has("warning", "stakeout").has("ok", "clock")
        clerks = str(seen_by(keys["clerk"]).fails("an admin can see"))
        assert "stakeout" not in clerks
        assert str(tmp_path) not in clerks
        assert len(seen_by("hunter2").fails("valid API key")) == 1
        seen_by(keys["boss"], tls=None).fails("speaks only TLS")
    assert [check.part for check in checks_for(config.model_copy(update={"server": Server(**server)}))] == [
        "server"
    ]
