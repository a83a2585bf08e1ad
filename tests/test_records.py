import re
import subprocess
import sys
from pathlib import Path

import pytest
from google.protobuf.descriptor_pb2 import FieldDescriptorProto

from roadmesh.runtime import topics, wire
from roadmesh.runtime.topics import DETECTIONS, END_OF_STREAM, HEARTBEAT, Topic
from roadmesh.v1 import records_pb2 as pb
from tests.support import shared

ROOT = Path(__file__).parents[1]
TOPICS = [value for value in vars(topics).values() if isinstance(value, Topic)]
every_topic = pytest.mark.parametrize("topic", TOPICS, ids=lambda topic: topic.data_name)


def test_generated_code_matches_the_protos(tmp_path):
    def protoc(*arguments):
        subprocess.run(
            [sys.executable, "-m", "grpc_tools.protoc", "-Iprotos", *arguments], cwd=ROOT, check=True
        )

    protos = [path.relative_to(ROOT) for path in ROOT.glob("protos/roadmesh/v1/*.proto")]
    protoc(f"--python_out={tmp_path}", f"--pyi_out={tmp_path}", *protos)
    protoc(
        f"--grpc_python_out={tmp_path}",
        f"--plugin={Path(sys.executable).with_name('protoc-gen-mypy_grpc')}",
        f"--mypy_grpc_out=quiet:{tmp_path}",
        *(path for path in protos if "\nservice " in (ROOT / path).read_text()),
    )
    fresh, kept = (
        {p.name: p.read_text() for p in folder.glob("roadmesh/v1/*_pb2*")}
        for folder in (tmp_path, ROOT / "services")
    )
    assert fresh.keys() >= {"records_pb2.py", "query_pb2_grpc.py", "query_pb2_grpc.pyi"}
    assert kept == fresh, "run `make protos`"


def type_of(field):
    named = field.message_type or field.enum_type
    return named.name if named else FieldDescriptorProto.Type.Name(field.type).removeprefix("TYPE_").lower()


def test_records_that_uvap_has_begin_with_its_fields():
    table = shared("../papers/uvap-fields.md").read_text()
    theirs = {}
    for message, name, number, kind in re.findall(
        r"^\| (\w+) \| (\w+) \| (\d+) \| (?:\w+\.)?(\w+) \|", table, re.MULTILINE
    ):
        theirs.setdefault(message, []).append((name, int(number), kind))
    common = theirs.keys() & pb.DESCRIPTOR.message_types_by_name.keys()
    assert common >= {"Point", "Rect", "ObjectDetectionRecord", "FrameInfoRecord", "TrackChangeRecord"}
    for message in common:
        fields = sorted(pb.DESCRIPTOR.message_types_by_name[message].fields, key=lambda field: field.number)
        assert [(f.name, f.number, type_of(f)) for f in fields[: len(theirs[message])]] == theirs[message]
    values = re.findall(r"([A-Z_]+) (\d+)", re.search(r"^\| ObjectType \|(.*)", table, re.MULTILINE)[1])
    assert pb.ObjectType.items()[:3] == [(name, int(number)) for name, number in values]


def test_topics_keep_their_names():
    assert [topic.name("city", "0") for topic in TOPICS] == [
        "city.cam.0.segments.SegmentRecord.proto",
        "city.cam.0.frames.FrameRecord.proto",
        "city.cam.0.frameinfo.FrameInfoRecord.proto",
        "city.cam.0.dets.ObjectDetectionRecord.proto",
        "city.cam.0.tracks.TrackChangeRecord.proto",
        "city.cam.0.sightings.SightingRecord.proto",
        "city.cam.0.objects.ObjectsRecord.proto",
        "city.cam.0.passes.PassDetectionRecord.proto",
        "city.cam.0.dead.DeadLetterRecord.proto",
    ]


@every_topic
def test_manual_lists_the_topic_with_its_record(topic):
    assert f"| `{topic.data_name}` | `{topic.schema.__name__}` |" in (ROOT / "docs/records.md").read_text()


@every_topic
def test_time_and_marker_have_the_same_numbers_in_every_record(topic):
    fields = topic.schema.DESCRIPTOR.fields_by_name
    assert (fields["time_ms"].number, fields["marker"].number) == (14, 15)


@every_topic
@pytest.mark.parametrize("marker", [HEARTBEAT, END_OF_STREAM])
def test_marker_is_keyed_by_its_time_and_survives_the_wire(topic, marker):
    record = wire.decode(wire.encode(topic.marker(1772366400123, marker)))
    assert (record.topic, record.key, record.time_ms, record.marker) == (
        topic,
        "1772366400123",
        1772366400123,
        marker,
    )


def test_uvaps_end_of_frame_flag_is_set_only_at_the_end_of_a_frame():
    assert DETECTIONS.end_of_frame(5, pb.FRAME_STATUS_GAP).value.end_of_frame
    assert not DETECTIONS.marker(5, HEARTBEAT).value.end_of_frame
