"""`roadmesh serve` as real processes, on the real components."""

import signal
import socket
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest

from loadtest.rtsp import Publisher
from roadmesh.client import Client
from roadmesh.config import Config
from roadmesh.domain.errors import InputError
from roadmesh.domain.plates import plate_key
from roadmesh.domain.times import parse_time
from roadmesh.ingest.plan import PlanOptions, plan_recordings
from roadmesh.ingest.segments import RecordingSource
from roadmesh.mesh.ingest import start_forwarder
from roadmesh.mesh.parts import Parts
from roadmesh.mesh.placement import fused, parse_services
from roadmesh.v1.records_pb2 import SegmentRecord
from tests.rpc.servers import KEY
from tests.scenes import BLUE, GREEN, film, passing
from tests.support import eventually, refusal, roadmesh, rows

PLATES = ["KL482MN", "RT735XW", "HD619PA"]
AT_NOON = ("--at", "52.5,13.4", "--start", "2026-03-01T12:00:00Z")
SMALL = {"cameras_per_group": 2, "cameras_per_consumer": 1, "takeover_s": 5}
READ = "SELECT Object FROM Data_stream WHERE Object.plate IS NOT NULL"


def alerted(*where):
    found = sorted(rows("alerts", "list", "--kind", "query", *where), key=lambda alert: alert["time"])
    return [plate_key(alert["objects"][0]["plate"]) for alert in found]


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    cars = [passing(PLATES[0], 2), passing(PLATES[1], 6, paint=GREEN), passing(PLATES[2], 10, paint=BLUE)]
    return film(tmp_path_factory.mktemp("clip") / "gate.mp4", cars, 14)


@pytest.fixture(scope="module")
def embedded(clip, tmp_path_factory):
    found = rows(
        "process", clip, *AT_NOON, "--detector", "background", "--data", tmp_path_factory.mktemp("data")
    )
    assert [plate_key(row["plate"]) for row in found] == PLATES
    return found


def assert_same(found, expected):
    """As the design puts it: equal plate keys and counts, with times within one sampling interval."""
    fields = ("camera", "lat", "lon", "color", "direction", "final", "source")
    assert [(plate_key(r["plate"] or ""), *map(r.get, fields)) for r in found] == [
        (plate_key(r["plate"] or ""), *map(r.get, fields)) for r in expected
    ]
    for row, other in zip(found, expected, strict=True):
        for field in ("time", "last_seen"):
            assert abs(parse_time(row[field], None) - parse_time(other[field], None)) <= 200


def test_one_process_with_no_kafka_gives_the_same_sightings_and_keeps_them(site, clip, embedded):
    site.configure()
    (address,) = site.serve(None)
    rows("queries", "add", "read", READ, "--server", address)
    assert_same(rows("process", clip, *AT_NOON, "--server", address), embedded)
    eventually(lambda: alerted("--server", address) == PLATES)
    assert "Already processed" in roadmesh("process", clip, *AT_NOON, "--server", address).stderr
    assert site.stop() == [0]
    assert_same(rows("sightings", "--config", site.config), embedded)


def test_fused_on_kafka_gives_the_same_sightings_and_a_corrected_position_replaces_them(
    site, clip, embedded, kafka, cassandra
):
    site.configure(kafka=kafka.model_copy(update=SMALL), cassandra=cassandra)
    (address,) = site.serve(None)
    assert len(rows("process", clip, *AT_NOON, "--at", "1,2", "--server", address)) == len(PLATES)
    assert_same(rows("process", clip, *AT_NOON, "--server", address), embedded)
    assert_same(rows("sightings", "--config", site.config), embedded)
    assert site.stop() == [0]
    assert "Traceback" not in site.log


def test_fully_split_with_triton_gives_the_same_sightings(site, clip, embedded, kafka, cassandra, triton):
    site.configure(kafka=kafka.model_copy(update=SMALL), cassandra=cassandra, triton=triton)
    address, *_ = site.serve("ingest,query", "decode", "detect", "track", "recognize", "index")
    assert_same(rows("process", clip, *AT_NOON, "--server", address), embedded)
    assert site.stop(signal.SIGINT) == [0] * 6
    assert "Traceback" not in site.log


def test_worker_killed_in_mid_stream_and_a_corrupt_segment_cost_no_sighting(site, clip, embedded, kafka):
    site.configure(kafka=kafka.model_copy(update=SMALL))
    address, _ = site.serve("query,control,index", "decode,detect,track,recognize")
    (stream,) = plan_recordings(
        [clip], PlanOptions(at=(52.5, 13.4), start_ms=parse_time(AT_NOON[-1], None))
    ).streams
    segments = [record.value for record in RecordingSource(stream).read(0)]
    with Client(address) as client, Parts(Config.load(site.config)) as ingest:
        client.register_camera("gate", at=(52.5, 13.4))
        eventually(ingest.registry.cameras)
        start_forwarder(ingest)
        feed = ingest.spool.live("gate")
        feed.add(SegmentRecord(codec="unheard of", time_ms=segments[0].time_ms, packets=segments[0].packets))
        cut = sum(segment.origin.offset_ms < 8500 for segment in segments[:-1])  # Car two is leaving.
        for segment in segments[:cut]:
            feed.add(segment)
        eventually(lambda: len(list(client.sightings())) == 2)
        assert {found.direction for found in client.sightings()} <= {"right", None}
        site.processes.pop().kill()
        for segment in segments[cut:]:  # The last is the end of the stream.
            feed.add(segment)
        site.serve("decode,detect,track,recognize")
        eventually(lambda: [found.final for found in client.sightings()] == [True] * len(PLATES))
    assert_same(rows("sightings", "--server", address), embedded)
    dead = f"{kafka.domain}.cam.auto1.dead.DeadLetterRecord.proto"
    (letter,) = rows("topics", "tail", dead, "--from-start", "--no-follow", "--config", site.config)
    assert (letter["camera"], letter["value"]["stage"]) == ("gate", "decode")


def test_live_camera_is_searchable_as_cars_pass_and_pausing_it_makes_them_final(site, clip, mediamtx):
    site.configure()
    (address,) = site.serve(None)
    url = mediamtx.rtsp_url(f"gate-{uuid4().hex}")
    with Client(address) as client, Publisher(clip, url, loop=True):
        client.register_camera("gate", url=url, at=(52.5, 13.4))
        eventually(lambda: any(not found.final for found in client.trajectory(PLATES[1])))
        client.pause_cameras("gate")
        eventually(lambda: all(found.final for found in client.sightings()))
        found = next(iter(client.trajectory(PLATES[1])))
    assert (found.camera, found.lat, found.color) == ("gate", 52.5, "green")
    assert abs(found.time - datetime.now(UTC)) < timedelta(minutes=10)


def test_process_runs_the_stages_itself_where_kafka_has_no_services(site, clip, embedded, kafka):
    site.configure(kafka=kafka.model_copy(update=SMALL))
    rows("queries", "add", "read", READ, "--config", site.config)
    assert_same(rows("process", clip, *AT_NOON, "--config", site.config), embedded)
    assert alerted("--config", site.config) == PLATES


def test_unreachable_components_are_named_in_the_log_and_the_health_check(site):

    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        nowhere = f"127.0.0.1:{unused.getsockname()[1]}"
        site.configure(
            kafka={"servers": nowhere},
            cassandra={"servers": nowhere},
            triton={"address": nowhere},
            serve={"api_keys": {"operator": KEY}},
        )
        (address,) = site.serve(None)
        # With no store it cannot know of users, so only a configured key gets in.
        with Client(address, api_key=KEY) as client:
            eventually(lambda: {"Kafka", "Cassandra", "Triton"} <= client.status().faults.keys())
        assert site.stop() == [0]
    for name in ("Kafka", "Cassandra", "Triton"):
        assert f"{name} at {nowhere}" in site.log
    assert "Traceback" not in site.log


def test_options_that_a_mesh_would_ignore_are_refused(clip):
    assert "--sample-fps is not for a mesh" in refusal(
        "process", clip, "--sample-fps", 2, "--server", "127.0.0.1:1"
    )


def test_neighbouring_stages_are_fused_whatever_order_they_are_named_in():
    names = parse_services("Recognize, index,decode,track", has_kafka=True)
    assert (names, fused(names)) == (
        ["decode", "track", "recognize", "index"],
        [["decode"], ["track", "recognize"]],
    )


@pytest.mark.parametrize(("text", "cause"), [("detcet", "no service 'detcet'"), ("track", "without Kafka")])
def test_placement_that_cannot_work_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_services(text, has_kafka=False)
