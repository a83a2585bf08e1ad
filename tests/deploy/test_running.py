"""The chart's own commands, environment and configuration, as processes on the real components."""

import json
import math
import os
import shutil
import time
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch
from uuid import uuid4

import httpx2
import pytest

from loadtest.clips import drive_by, write_video
from loadtest.data import SHARED_DATA, photos
from loadtest.rtsp import Publisher
from roadmesh.client import Client
from roadmesh.config import Config
from roadmesh.config.storage import Storage
from roadmesh.domain.plates import plate_key
from roadmesh.rpc.scraping import metrics_socket
from roadmesh.rpc.server import Server
from roadmesh.runtime.health import Health
from roadmesh.storage import Blobs
from stack import Stack
from stack.dashboards import expressions
from stack.pod import can_confine
from stack.prometheus import Prometheus
from stack.scratch import fresh_name
from tests.deploy.release import START_S, Release
from tests.rpc.servers import closed_port
from tests.scenes import GREEN, film, passing
from tests.support import eventually, roadmesh, shared
from tests.watch.alerts.rig import Receiver

DRAWN, PHOTOGRAPHED = "RT735XW", "RK735AS"
# The default detector takes no drawing for a car, and Triton on a CPU could not keep up with a camera.
GATE = {"cameras": {"gate": {"detector": "background"}}}


@pytest.fixture(scope="module")
def drawing(tmp_path_factory):
    return film(tmp_path_factory.mktemp("clip") / "gate.mp4", [passing(DRAWN, 2, paint=GREEN)], 6)


@pytest.fixture(scope="module", autouse=True)
def _early_bucket(private_stack):
    """SeaweedFS idles before it takes a write, so the first profile runs meanwhile."""
    if not Stack().seaweedfs.running:
        private_stack.seaweedfs.launch()


@pytest.fixture
def bucket(started):
    yield (section := Storage(**started("seaweedfs").settings(prefix=fresh_name())))
    blobs = Blobs(section)
    blobs.delete([name for name, _ in blobs.list("")])


@pytest.fixture
def install(tmp_path, secure_kafka, cassandra, mediamtx):
    @contextmanager
    def installed(profile, bucket=None):
        url = mediamtx.rtsp_url(f"gate-{uuid4().hex}")
        cameras = f"id,lat,lon,url\ngate,52.5,13.4,{url}\n"
        with Release(tmp_path, profile, secure_kafka, cassandra, GATE, cameras, bucket) as release:
            release.install()
            yield release, url

    return installed


def command(release, *arguments):
    address, key = release.address("roadmesh-api", "grpc"), {"ROADMESH_API_KEY": release.key}
    result = roadmesh(*arguments, "--server", address, env=os.environ | key, timeout=START_S)
    assert result.returncode == 0, result.stderr
    return result.stdout


@contextmanager
def watching(release, url, drawing):
    """The imported camera's car is found, with its picture, and a watchlist sends it to a webhook."""
    with Client(release.address("roadmesh-api", "grpc"), api_key=release.key) as client, Receiver() as hook:
        command(release, "watchlists", "add", "stolen", DRAWN, "--reason", "a trial", "--expires", "1d")
        command(release, "webhooks", "set", "dispatch", hook.url)
        with Publisher(drawing, url, loop=True):
            eventually(lambda: hook.posts, START_S)
            assert json.loads(hook.posts[0].body)["type"] == "alert.watchlist"
            client.pause_cameras("gate")  # A car that keeps coming back has one sighting, which never ends.
            found, *_ = eventually(lambda: [one for one in client.trajectory(DRAWN) if one.final])
            client.resume_cameras("gate")
            assert (found.camera, found.lat, found.color) == ("gate", 52.5, "green")
            assert client.crop(found.id).startswith(b"\xff\xd8")
            yield


def read_a_recording(release, folder):
    """With the default detector, where there is a photograph for it."""
    if Path(SHARED_DATA, "plates").exists():
        car = next(photo for photo in photos() if photo.plate == PHOTOGRAPHED)
        video = write_video(folder / "yard.mp4", drive_by([car]))
        found = command(release, "process", video, "--at", "1,2", "--start", "2026-03-01T12:00:00Z", "--json")
        assert PHOTOGRAPHED in [plate_key(json.loads(row)["plate"] or "") for row in found.splitlines()]


def log_in_to_the_console(release):
    """As the ingress would pass the requests on."""
    host = release.node.named("Ingress", "roadmesh-console")["spec"]["rules"][0]["host"]
    url, headers = f"http://{release.address('roadmesh-console', 'console')}", {"host": host}
    with httpx2.Client(base_url=url, headers=headers, trust_env=False, timeout=60) as web:
        assert web.get("/cameras").headers["location"].startswith("/login")
        answer = web.post("/login", data={"key": release.key}, headers={"origin": f"https://{host}"})
        cookie = answer.headers["set-cookie"]
        assert "Secure" in cookie
        assert web.get("/cameras", headers={"cookie": cookie.partition(";")[0]}).status_code == 200


def check_exposure(release):
    """On loopback roadmesh asks for less, so each file is checked again with 0.0.0.0. Nothing is bound."""
    for name, pod in release.pods.items():
        path = release.folder / f"{name}.yaml"
        path.write_text(Path(pod.command[-1]).read_text().replace(f"{pod.ip}:", "0.0.0.0:"))
        with patch.dict(os.environ, pod.environment):
            serve = Config.load(path).serve
        Server(serve, Health(), [], [])
        assert metrics_socket(serve)[0] == serve.probes.partition(":")[0] == "0.0.0.0"


def without_data(prometheus, queries):
    """Those that are still empty, or have only NaN, after a minute."""
    end = time.monotonic() + 60
    while queries and time.monotonic() < end:
        queries = [one for one in queries if all(math.isnan(value) for _, value in prometheus.query(one))]
        time.sleep(0.5 * bool(queries))
    return queries


def skip_for_what_was_left_out():
    if not can_confine():
        pytest.skip("it passed, but with a writable root, since this user can have no namespaces")
    shared("plates")


def test_cpu_profile_gives_sightings_and_alerts(install, drawing, tmp_path):
    with install("cpu") as (release, url):
        read_a_recording(release, tmp_path)
        with watching(release, url, drawing):
            release.uninstall()
        release.check_logs()
        check_exposure(release)
    skip_for_what_was_left_out()


def test_split_profile_gives_sightings_alerts_and_data_for_every_dashboard(
    install, bucket, drawing, tmp_path
):
    with install("split", bucket) as (release, url):
        prometheus = Prometheus(tmp_path / "stack")
        prometheus.targets, prometheus.rules = release.targets(), [release.rules(tmp_path / "rules.yaml")]
        release.callback(prometheus.kill)
        prometheus.start()
        read_a_recording(release, tmp_path)
        log_in_to_the_console(release)
        with watching(release, url, drawing):
            panels = [one.promql for one in expressions(namespace="roadmesh") if not one.needs_gpu]
            scalers = release.node.of_kind("ScaledObject")
            lags = [trigger["metadata"]["query"] for one in scalers for trigger in one["spec"]["triggers"]]
            assert panels and lags
            assert without_data(prometheus, [*panels, *lags]) == []
            up = {labels["workload"] for labels, _ in prometheus.query("max_over_time(up[5m]) == 1")}
            assert up == release.node.workloads().keys()
            rules = [rule for group in prometheus.api("rules")["groups"] for rule in group["rules"]]
            assert {rule["health"] for rule in rules} == {"ok"}
            release.uninstall()
        release.check_logs()
        check_exposure(release)
    skip_for_what_was_left_out()


@pytest.mark.cuda
@pytest.mark.skipif(not shutil.which("nvidia-smi"), reason="there is no GPU")
def test_gpu_profile_gives_sightings_and_alerts(install, drawing, tmp_path):
    with install("gpu") as (release, url):
        read_a_recording(release, tmp_path)
        with watching(release, url, drawing):
            release.uninstall()
        release.check_logs()


@pytest.mark.skipif(shutil.which("nvidia-smi") is not None, reason="there is a GPU")
def test_gpu_profile_with_no_gpu_says_so_and_does_not_fall_back(tmp_path, secure_kafka, cassandra):
    with Release(tmp_path, "gpu", secure_kafka, cassandra) as release:
        vision = release.launch(release.node.workloads()["vision"])
        assert vision.process.wait(START_S) == 1
        assert "finds no CUDA GPU" in vision.log


def test_job_that_waits_for_cassandra_ends_on_sigterm(tmp_path, secure_kafka, cassandra):
    """The first process of a container ignores a signal for which it has no handler."""
    with closed_port() as nowhere:
        absent = cassandra.model_copy(update={"servers": [nowhere]})
        with Release(tmp_path, "cpu", secure_kafka, absent) as release:
            job = release.launch(release.node.jobs()["migrate"])
            eventually(lambda: "retrying" in job.log)
            job.terminate()
            assert job.process.wait(30) == 143
