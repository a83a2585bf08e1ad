import json
import re
import subprocess
import sys
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import pytest

from roadmesh.client.topics import Topics
from roadmesh.domain.errors import InputError
from roadmesh.runtime.kafka.admin import Admin
from roadmesh.runtime.kafka.cluster import Cluster
from roadmesh.runtime.kafka.messages import PART_BYTES, Message
from roadmesh.runtime.kafka.registry import KafkaRegistry
from roadmesh.runtime.kafka.writer import Writer
from roadmesh.runtime.topics import DETECTIONS, END_OF_STREAM, FRAME_INFO, FRAMES, TRACKS, Record
from roadmesh.v1 import records_pb2 as pb
from roadmesh.v1.mesh_pb2 import CameraRecord
from stack.scratch import fresh_domain
from tests.support import COMMAND, refusal, rows

ANALYSED = pb.FRAME_STATUS_ANALYSED


@pytest.fixture(scope="module")
def mesh(started, tmp_path_factory):
    """One group of two partitions, which the cameras fill in turn. Each test has cameras of its own."""
    with ExitStack() as stack:
        kafka = stack.enter_context(fresh_domain(started("kafka")))
        config = tmp_path_factory.mktemp("topics") / "roadmesh.yaml"
        config.write_text(json.dumps({"kafka": {"servers": kafka.servers, "domain": kafka.domain}}))
        cluster = stack.enter_context(Cluster(kafka.model_copy(update={"cameras_per_consumer": 16})))
        registry = stack.enter_context(KafkaRegistry(stack.enter_context(Admin(cluster, 1))))
        names = ("street", "gate", "neighbour", "late", "tailed", "followed", "own")
        url = "rtsp://admin:hunter2@127.0.0.1:9/"
        cameras = registry.change(lambda c: c.update({name: CameraRecord(url=url) for name in names}))
        writer = stack.enter_context(Writer(cluster, "test"))

        def write(camera, stream, records):
            headers, place = {"camera": camera, "stream": stream, "lineage": "abc"}, cameras[camera]
            writer.commit(
                [
                    Message(r.topic.name(kafka.domain, place.group), place.partition, r.key, data(r), headers)
                    for r in records
                ]
            )

        yield SimpleNamespace(config=config, domain=kafka.domain, cameras=cameras, write=write)


def data(record):
    return record.value if isinstance(record.value, bytes) else record.value.SerializeToString()


def frame(time_ms, x, topics=(FRAME_INFO, DETECTIONS, TRACKS)):
    """One car at `x`, on the track 1_0."""
    key, box = f"{time_ms}_0", pb.Rect(x=x, width=40, height=20)
    records = [
        FRAME_INFO.end_of_frame(time_ms, ANALYSED, columns=640, rows=360),
        Record(DETECTIONS, key, pb.ObjectDetectionRecord(type=pb.CAR, bounding_box=box, time_ms=time_ms)),
        DETECTIONS.end_of_frame(time_ms, ANALYSED),
        Record(TRACKS, "1_0", pb.TrackChangeRecord(detection_key=key, confirmed=True, time_ms=time_ms)),
        TRACKS.end_of_frame(time_ms, ANALYSED),
    ]
    return [record for record in records if record.topic in topics]


def seen(frames):
    return [(f.stream, f.time_ms, f.detections[f.tracks["1_0"].detection_key].bounding_box.x) for f in frames]


def test_frames_are_joined_by_stream_and_leave_out_a_neighbour(mesh):
    assert mesh.cameras["street"].partition == mesh.cameras["neighbour"].partition
    mesh.write("street", "tuesday", frame(900, 1))
    mesh.write("neighbour", "other", frame(900, 7))
    mesh.write("street", "monday", [*frame(100, 2), *frame(300, 3)])
    mesh.write("street", "monday", [t.marker(300, END_OF_STREAM) for t in (FRAME_INFO, DETECTIONS, TRACKS)])
    mesh.write("street", "tuesday", [*frame(1100, 4), *frame(1300, 5, [FRAME_INFO, DETECTIONS])])
    with Topics(mesh.config) as topics:
        frames = sorted(topics.frames("street"), key=lambda frame: frame.stream)
    assert seen(frames) == [("monday", 100, 2), ("monday", 300, 3), ("tuesday", 900, 1), ("tuesday", 1100, 4)]
    assert {(frame.status, frame.info.columns) for frame in frames} == {(ANALYSED, 640)}


def test_following_from_the_end_begins_with_a_whole_frame(mesh):
    mesh.write("late", "s", [*frame(100, 1), *frame(300, 2, [FRAME_INFO, DETECTIONS])])
    with Topics(mesh.config) as topics:
        list(topics.read("tracks", "late"))  # It waits until the commit shows.
        frames = topics.frames("late", from_start=False, follow=True)
        mesh.write("late", "s", [*frame(300, 2, [TRACKS]), *frame(500, 3)])
        assert seen(islice(frames, 1)) == [("s", 500, 3)]


def test_own_topic_is_partitioned_like_the_cameras(mesh):
    large = pb.FrameRecord(jpeg=bytes(range(256)) * 8000)
    with Topics(mesh.config) as topics:
        name = topics.publish("gate", "masks", "100", large, stream="s")
        assert name == f"{mesh.domain}.cam.auto1.masks.FrameRecord.proto"
        [record] = topics.read(name)
        assert (record.key, record.camera, record.stream, record.value) == ("100", "gate", "s", large)
        assert (record.partition, topics.names()[name]) == (mesh.cameras["gate"].partition, 2) == (1, 2)
        for camera, data_name, cause in [
            ("own", "dets", "own"),
            ("own", "a.b", "A-Z"),
            ("x", "a", "no camera"),
        ]:
            with pytest.raises(InputError, match=cause):
                topics.publish(camera, data_name, "1", {})


def test_manuals_example_runs(mesh):
    mesh.write("gate", "s", [*frame(100, 10), *frame(300, 30)])
    manual = (Path(__file__).parents[2] / "docs/topics.md").read_text()
    [example] = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    subprocess.run([sys.executable, "-c", example], cwd=mesh.config.parent, check=True, timeout=120)
    with Topics(mesh.config) as topics:
        written = [(record.key, record.value) for record in topics.read("widths", "gate")]
    assert written == [(f"{time_ms}_0", {"track": "1_0", "share": 40 / 640}) for time_ms in (100, 300)]


def test_tail_joins_parts_elides_bytes_and_shows_what_it_cannot_read(mesh):
    large = pb.FrameRecord(jpeg=b"j" * (2 * PART_BYTES), time_ms=100)
    mesh.write("tailed", "s", [Record(FRAMES, "100", large), Record(FRAMES, "300", b"\xff\xff")])
    mesh.write("street", "s", [Record(FRAMES, "500", pb.FrameRecord(jpeg=b"jpeg"))])
    tail = ("topics", "tail", "--no-follow", "--config", mesh.config)
    whole, broken = rows(*tail, "frames", "--camera", "tailed")
    assert (whole["key"], whole["lineage"]) == ("100", "abc")
    assert whole["value"] == {"jpeg": "(1800000 bytes)", "time_ms": 100}
    assert (broken["error"], broken["value"]) == ("not a FrameRecord", "(2 bytes)")
    assert rows(*tail, whole["topic"], "--bytes")[-1]["value"]["jpeg"] == "anBlZw=="


def test_tail_prints_new_records_as_they_come(mesh):
    command = [*COMMAND, "topics", "tail", "dets", "--camera", "followed", "--limit", "1", "--config"]
    mesh.write("followed", "old", frame(100, 1))
    with subprocess.Popen([*command, mesh.config], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as tail:
        try:
            assert b"Waiting" in tail.stderr.readline()
            mesh.write("followed", "new", frame(300, 2))
            assert json.loads(tail.communicate(timeout=60)[0])["key"] == "300_0"
        finally:
            tail.kill()


def test_listed_topic_of_cameras_shows_no_password(mesh):
    [name] = [
        row["topic"] for row in rows("topics", "list", "--config", mesh.config) if ".cam." not in row["topic"]
    ]
    with Topics(mesh.config) as topics:
        assert {record.value.url for record in topics.read(name)} == {"", "rtsp://***@127.0.0.1:9/"}
        with pytest.raises(InputError, match=f"did you mean {name}"):
            topics.read(name[:-1])


def test_topics_need_kafka():
    assert "none is configured" in refusal("topics", "list")
