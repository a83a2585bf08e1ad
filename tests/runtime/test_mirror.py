import asyncio
import json
import re
import time

import pytest
from aiokafka import AIOKafkaConsumer
from google.protobuf import json_format
from hypothesis import given
from hypothesis import strategies as st

from roadmesh.client.topics import Topics
from roadmesh.config import Config
from roadmesh.runtime.kafka.admin import Admin
from roadmesh.runtime.kafka.cluster import Cluster
from roadmesh.runtime.kafka.directory import Place
from roadmesh.runtime.kafka.log import KafkaLog
from roadmesh.runtime.kafka.messages import Message
from roadmesh.runtime.kafka.mirror import mirrored
from roadmesh.runtime.log import Checkpoint, Run
from roadmesh.runtime.plain import plain
from roadmesh.runtime.topics import DETECTIONS, FRAME_INFO, HEARTBEAT, TRACKS, Record
from roadmesh.runtime.wire import encode
from roadmesh.v1 import records_pb2 as pb
from roadmesh.v1.mesh_pb2 import StreamRecord
from tests.support import shared


def mirror(record):
    name, value = record.topic.name("demo", "117"), record.value.SerializeToString()
    return mirrored(Message(name, 3, record.key, value, {"camera": "gate"}), record.topic)


def test_papers_example_comes_back_as_it_is_printed():
    lines = re.findall(r"^(\d+(?:_\d)?),(\{.*\})$", shared("../papers/uvap-data-model.txt").read_text(), re.M)
    assert len(lines) == 9
    for key, text in lines:
        message = mirror(Record(DETECTIONS, key, json_format.Parse(text, pb.ObjectDetectionRecord())))
        assert message.topic == "demo.cam.117.dets.ObjectDetectionRecord.json"
        assert (message.key, message.partition, message.headers) == (key, 3, {"camera": "gate"})
        assert json.loads(message.value) == json.loads(text) | {"time_ms": 0}


def test_commit_puts_the_mirror_on_kafka_with_the_frames_time(kafka):
    config = kafka.model_copy(update={"mirror_json": ["dets"], "cameras_per_group": 1})
    time_ms = round(time.time() - 600) * 1000
    entries = [
        encode(topic.end_of_frame(time_ms, pb.FRAME_STATUS_ANALYSED)) for topic in (DETECTIONS, TRACKS)
    ]
    with Cluster(config) as cluster, Admin(cluster, 1) as admin, Topics(Config(kafka=config)) as topics:
        admin.create_group("117")
        with KafkaLog(admin, Place("117", 0)) as log:
            log.commit(Run("gate", "s", {}), "detect", entries, Checkpoint())
        [name] = [name for name in topics.names() if name.endswith(".json")]
        [record] = topics.read(name)
    assert (record.key, record.camera, record.value["end_of_frame"]) == (str(time_ms), "gate", True)

    async def first():
        async with AIOKafkaConsumer(
            name, bootstrap_servers=kafka.servers, auto_offset_reset="earliest"
        ) as uvap:
            return await asyncio.wait_for(uvap.getone(), 60)

    assert asyncio.run(first()).timestamp == time_ms


def test_no_marker_can_be_taken_for_a_detection_a_track_or_a_frame():
    assert json.loads(mirror(DETECTIONS.marker(5, HEARTBEAT)).value)["end_of_frame"] is True
    assert mirror(TRACKS.end_of_frame(5, pb.FRAME_STATUS_ANALYSED)) is None
    assert mirror(FRAME_INFO.marker(5, HEARTBEAT)) is None
    info = mirror(FRAME_INFO.end_of_frame(5, pb.FRAME_STATUS_ANALYSED, columns=640, rows=360))
    assert json.loads(info.value).items() >= {("columns", 640), ("rows", 360)}
    track = mirror(Record(TRACKS, "5_0", pb.TrackChangeRecord(point=pb.Point())))
    assert track.value.startswith(b'{"end_of_track":false,"detection_key":"","point":{"x":0,"y":0}')


@pytest.mark.parametrize(("hours", "is_stamped"), [(0, True), (-5, True), (-500, False), (2, False)])
def test_timestamp_is_the_frames_unless_the_broker_would_expire_or_refuse_it(hours, is_stamped):
    time_ms = round((time.time() + hours * 3600) * 1000)
    message = mirror(DETECTIONS.end_of_frame(time_ms, pb.FRAME_STATUS_ANALYSED))
    assert message.timestamp_ms == (time_ms if is_stamped else None)


@given(st.text(), st.binary(), st.floats(-1e9, 1e9, width=32) | st.just(float("nan")), st.integers(0, 2**53))
def test_protobufs_own_parser_reads_the_json_back(text, data, number, large):
    for record in (
        pb.SightingRecord(
            plate=text, crop=data, confidence=number, time_ms=large, type=77, track_keys=[text]
        ),
        StreamRecord(state="STATE_OPEN", outputs={text: {"first_offset": large}}),
    ):
        again = json_format.Parse(json.dumps(plain(record), allow_nan=False), type(record)())
        assert again.SerializeToString() == record.SerializeToString()
