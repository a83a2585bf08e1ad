"""A disk at its reserve, and one with no byte left."""

import json
import resource
import subprocess
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import cv2
import pytest
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from roadmesh import rpc
from roadmesh.client import Client, Row
from roadmesh.config import Config
from roadmesh.config.rpc import Server
from roadmesh.decode.stage import DecodeStage
from roadmesh.domain.errors import UnavailableError
from roadmesh.domain.plates import plate_key
from roadmesh.embedded.pipeline import open_pipeline
from roadmesh.ingest.live.outlet import Outlet
from roadmesh.ingest.plan import PlanOptions, plan_recordings
from roadmesh.ingest.segments import RecordingSource
from roadmesh.ingest.spool import Spool
from roadmesh.push.recordings import send_recordings
from roadmesh.runtime.disk import Disk, DiskFullError, Space
from roadmesh.runtime.log import Checkpoint, Entry
from roadmesh.runtime.runner import run_groups
from roadmesh.runtime.sqlite_log import SqliteLog
from roadmesh.runtime.worker import Worker
from tests.disk.rig import PLATES, RESERVE_MB, assert_whole
from tests.ingest.live.rig import PLENTY, assert_in_order, spooled, story
from tests.runtime.toys import NUMBERS, RUN
from tests.scenes import road
from tests.support import eventually

NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)
RESERVE = f"down to its reserve of {RESERVE_MB} MB"


def recordings(clip, after_s=0):
    options = PlanOptions(camera="gate", at=(52.5, 13.4), start_ms=int((NOON.timestamp() + after_s) * 1000))
    return plan_recordings([clip], options).streams[0]


@contextmanager
def serving(disk):
    services = "ingest,decode,detect,track,recognize,index,query,control"
    command = disk.roadmesh("serve", services, "--listen", "127.0.0.1:0", "--json")
    with (
        (disk.folder / "log").open("w") as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log) as process,
    ):
        try:
            line = process.stdout.readline()
            assert line, (disk.folder / "log").read_text()
            yield Server(address=json.loads(line)["address"])
        finally:
            process.terminate()


def plates(client):
    return sorted(plate_key(one.plate or "") for one in client.sightings(camera="gate"))


def test_serve_stops_intake_at_the_reserve_outlasts_a_full_disk_and_resumes(disk, clip):
    row, jpeg = Row(plate="AB123", time=NOON, lat=50, lon=8), cv2.imencode(".jpg", road())[1].tobytes()
    with serving(disk) as server, Client(server.address) as client, rpc.channel(server) as channel:
        client.import_rows([row])
        disk.fill(leaving_mb=RESERVE_MB - 1)
        eventually(lambda: RESERVE in str(client.status().faults))
        for intake in (
            lambda: client.import_rows([replace(row, plate="CD456")]),
            lambda: client.push_frame("phone", jpeg, at=(50, 8)),
            lambda: send_recordings(server, recordings(clip)),
        ):
            with pytest.raises(UnavailableError, match=RESERVE):
                intake()
        assert [one.plate for one in client.sightings()] == ["AB123"]
        assert not list(client.cameras())
        assert HealthStub(channel).Check(HealthCheckRequest()).status == HealthCheckResponse.SERVING
        disk.empty()
        eventually(lambda: not client.status().faults)

        send_recordings(server, recordings(clip))
        disk.fill()
        eventually(lambda: any("pipeline" in subject for subject in client.status().faults))
        disk.empty()
        eventually(lambda: plates(client) == sorted(PLATES) and not client.status().faults)
    assert "Traceback" not in (disk.folder / "log").read_text()
    assert_whole(disk.copy())


def test_what_has_expired_makes_room_for_an_import_that_was_refused(disk, tmp_path):
    def sheet(name, count):
        lines = (f"{name}{n},2026-03-01T12:00:00Z,50,8,{name * 200}\n" for n in range(count))
        (path := tmp_path / f"{name}.csv").write_text("plate,time,lat,lon,camera\n" + "".join(lines))
        return path

    assert disk.run("import", sheet("A", 5000)).returncode == 0
    disk.fill(leaving_mb=RESERVE_MB - 0.5)
    refused = disk.run("import", sheet("B", 1))
    assert refused.returncode == 1
    assert RESERVE in refused.stderr
    expire = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])"
    inside, store = disk.command[:-2], tmp_path / "disk/data/store.sqlite"
    subprocess.run([*inside, "-c", expire, store, "UPDATE sightings SET expires_ms = 1"], check=True)
    assert disk.free_mb < RESERVE_MB
    assert json.loads(disk.run("import", sheet("B", 1), "--json").stdout)["imported"] == 1
    assert disk.free_mb > RESERVE_MB


def test_live_video_is_a_gap_below_the_reserve_and_until_there_is_a_tenth_more(tmp_path, clip, monkeypatch):
    monkeypatch.setattr("roadmesh.runtime.disk._FRESH_S", 0)
    segments = [record.value for record in RecordingSource(recordings(clip)).read(0)][:-1]
    again = recordings(clip, after_s=9)  # The clip has one key frame.
    segments += [record.value for record in RecordingSource(again).read(0)][:2]
    disk, kept, stops = Disk(tmp_path), [], []
    with Spool(tmp_path, PLENTY, disk=disk) as spool:
        outlet = Outlet(spool, "gate")
        for number, segment in enumerate(segments):
            free = {2: 99, 3: 105, 4: 109}.get(number, 111)
            monkeypatch.setattr(disk, "space", lambda free=free: Space(free, 1000, 100))
            kept.append(outlet.add(segment))
            stops.append(bool(disk.refusal()))
            assert outlet.refusal is None
        assert kept[:5] == [True, True, False, False, False]
        assert stops[:6] == [False, False, True, True, True, False]
        assert story(spooled(spool)) == "vhv"
        assert_in_order(spooled(spool))


def test_processing_that_meets_the_reserve_or_a_failed_write_goes_on_when_run_again(
    tmp_path, clip, default_models, monkeypatch
):
    """A limit on files' size fails writes where no small file system can be had."""
    config, limits = Config(data=tmp_path, detector="background"), resource.getrlimit(resource.RLIMIT_FSIZE)
    monkeypatch.setattr("roadmesh.runtime.disk._FRESH_S", 0)
    monkeypatch.setattr("roadmesh.embedded.pipeline.run_groups", partial(run_groups, checkpoint_s=0))
    with open_pipeline(config, default_models) as pipeline:
        with monkeypatch.context() as patch, pytest.raises(DiskFullError, match="run this again"):
            pipeline.process(
                recordings(clip), lambda _: patch.setattr(Disk, "space", lambda _: Space(1, 9, 2))
            )
        try:
            with pytest.raises(UnavailableError, match="sqlite"):
                pipeline.process(
                    recordings(clip), lambda _: resource.setrlimit(resource.RLIMIT_FSIZE, (1, limits[1]))
                )
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        pipeline.process(recordings(clip))
        found = pipeline.store.of_recordings([recordings(clip)[0].id])
        assert [plate_key(one.plate or "") for one in found] == PLATES
    assert_whole(tmp_path)


def test_a_long_run_expires_in_less_room_than_it_takes(tmp_path):
    with SqliteLog(tmp_path) as log:
        log.commit(RUN, "all", [Entry(NUMBERS, "1", bytes(200))] * 100_000, Checkpoint(finished=True))
        assert log.empty_wal()
        log.expire(0)
        assert not log.fetch(RUN, NUMBERS, 0)
        assert (tmp_path / "log.sqlite-wal").stat().st_size < (tmp_path / "log.sqlite").stat().st_size / 3


def test_a_stage_that_cannot_write_makes_no_dead_letter(clip):
    class Writing(DecodeStage):
        def process(self, moments):
            with Path("/dev/full").open("wb", buffering=0) as file:
                file.write(b"x")

    worker = Worker(Writing(5))
    with pytest.raises(DiskFullError, match="No space left"):
        list(worker.feed(list(RecordingSource(recordings(clip)).read(0))[:1]))
        worker.flush()
