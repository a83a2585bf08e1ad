import io
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import ExifTags, Image
from prometheus_client import REGISTRY

from roadmesh import rpc
from roadmesh.domain.errors import InputError
from roadmesh.ingest.segments import RecordingSource
from roadmesh.push import call
from roadmesh.runtime.topics import HEARTBEAT
from roadmesh.v1 import ingest_pb2 as api
from roadmesh.v1 import records_pb2 as pb
from roadmesh.v1.ingest_pb2_grpc import IngestServiceStub
from roadmesh.v1.mesh_pb2 import CameraRecord
from tests.decode.clips import counting, numbered, recording
from tests.ingest.footage import NOON_MS
from tests.ingest.live.rig import Ingest, decode, fresh, numbers, packets, spooled

PLACE = pb.Position(lat=50, lon=8)


@pytest.fixture(scope="module")
def ingest(tmp_path_factory):
    with Ingest(tmp_path_factory.mktemp("service") / "data") as ingest:
        yield ingest


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    """Four key frames, each with three segments."""
    options = {"x264-params": "keyint=30:scenecut=0:bframes=0"}
    path = counting(tmp_path_factory.mktemp("video") / "a.mp4", 120, options=options)
    return [record.value for record in RecordingSource([recording(path)]).read(0)]


def push_video(ingest, numbered_segments, **header):
    requests = [api.PushVideoRequest(header=api.PushVideoRequest.Header(**{"content": "a"} | header))]
    requests += [api.PushVideoRequest(sequence=number, segment=s) for number, s in numbered_segments]
    with rpc.channel(ingest.server) as channel, rpc.translated(ingest.address):
        return list(IngestServiceStub(channel).PushVideo(iter(requests)))


def jpeg(number, orientation=1, turns=0):
    exif, file = Image.Exif(), io.BytesIO()
    exif[ExifTags.Base.Orientation] = orientation
    Image.fromarray(np.rot90(numbered(number)[..., ::-1], turns)).save(file, "JPEG", exif=exif)
    return file.getvalue()


def push_frame(ingest, camera, data, time_ms=None, position=PLACE):
    moment = None if time_ms is None else {"seconds": time_ms // 1000, "nanos": time_ms % 1000 * 10**6}
    request = api.PushFrameRequest(camera=camera, jpeg=data, time=moment, position=position)
    with rpc.channel(ingest.server) as channel, rpc.translated(ingest.address):
        return IngestServiceStub(channel).PushFrame(request).stream


def test_push_registers_its_camera_and_a_repeat_is_passed_over(ingest, video):
    camera, numbered_video = fresh(), list(enumerate(video))
    first = push_video(ingest, numbered_video[:5], camera=camera, position=PLACE)
    assert [answer.next_sequence for answer in first] == [0, 1, 2, 3, 4, 5]
    assert ingest.registry.cameras()[camera].position == PLACE
    second = push_video(ingest, numbered_video[3:], camera=camera)
    assert (second[0].next_sequence, second[0].stream) == (5, first[-1].stream)
    assert spooled(ingest.spool, first[-1].stream) == video


def test_sender_that_outlives_its_stream_has_every_frame_shown_once(tmp_path, video):
    with Ingest(tmp_path / "data") as ingest:
        push_video(ingest, enumerate(video[:5]), camera="van")
        ingest.spool.sender("van", "a").end(cut_short=True)
        (before,) = ingest.by_stream()
        ingest.spool.trim(2**62)
    with ingest:
        answers = push_video(ingest, list(enumerate(video))[3:], camera="van")
        assert (answers[0].next_sequence, answers[0].stream) == (5, "")
        (after,) = ingest.by_stream()
    assert numbers(before) + [n for n in numbers(after) if n is not None] == list(range(120))


def test_calls_that_begin_together_make_one_stream(ingest, video):
    camera, together = fresh(), threading.Barrier(4)

    def push(_):
        def requests():
            yield api.PushVideoRequest(header={"camera": camera, "content": "a"})
            together.wait()
            yield from (api.PushVideoRequest(sequence=i, segment=s) for i, s in enumerate(video[:-1]))

        with rpc.channel(ingest.server) as channel:
            return list(IngestServiceStub(channel).PushVideo(requests()))[-1].stream

    with ThreadPoolExecutor(4) as pool:
        (stream,) = set(pool.map(push, range(4)))
    assert spooled(ingest.spool, stream) == video[:-1]


@pytest.mark.parametrize(("ahead_s", "told"), [(7500, "ahead of"), (-7500, "behind"), (0, None)])
def test_senders_clock_that_is_hours_out_is_reported(ingest, video, log, monkeypatch, ahead_s, told):
    monkeypatch.setattr(call, "now_ms", lambda: round((time.time() + ahead_s) * 1000))
    camera, measured = fresh(), threading.Event()

    def segments(*_):
        yield 0, video[0]
        measured.wait()

    answers = call.push_video(ingest.server, call.Header(camera=camera, content="a"), segments)
    next(answers), next(answers)
    drift_s = REGISTRY.get_sample_value("roadmesh_camera_clock_drift_seconds", {"camera": camera})
    measured.set()
    assert not list(answers)
    assert drift_s == pytest.approx(ahead_s, abs=60)
    assert re.findall(rf"{camera}: its sender's clock is 7,\d+ s (.*) this", log.text) == [told] * bool(told)


def test_sender_whose_times_jump_back_begins_a_new_stream_and_loses_no_frame(ingest, video, log):
    sent = [pb.SegmentRecord.FromString(segment.SerializeToString()) for segment in video]
    for segment in sent[6:]:
        segment.time_ms -= 7_200_000
        for packet in segment.packets:
            packet.time_us -= 7_200_000_000
    answers = push_video(ingest, enumerate(sent), camera=fresh())
    streams = dict.fromkeys(answer.stream for answer in answers[1:])
    assert [numbers(spooled(ingest.spool, stream)) for stream in streams] == [[*range(60)], [*range(60, 120)]]
    assert "its video is 7,200 s behind what it had sent" in log.text


def test_paused_camera_is_refused(ingest, video):
    camera = fresh()
    ingest.registry.change(lambda cameras: cameras.update({camera: CameraRecord(paused=True)}))
    with pytest.raises(InputError, match="is paused"):
        push_video(ingest, enumerate(video), camera=camera)
    with pytest.raises(InputError, match="is paused"):
        push_frame(ingest, camera, jpeg(1))


def test_packet_with_no_position_gets_the_cameras(ingest, video):
    camera, segment = fresh(), pb.SegmentRecord.FromString(video[0].SerializeToString())
    segment.packets[1].ClearField("position")
    with pytest.raises(InputError, match="no position"):
        push_video(ingest, [(0, segment)], camera=camera)
    answers = push_video(ingest, [(0, segment)], camera=camera, position=pb.Position(lat=1, lon=2))
    assert [p.position.lat for p in packets(spooled(ingest.spool, answers[-1].stream))[:3]] == [50, 1, 50]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda s: s.ClearField("packets"), "needs packets"),
        (lambda s: s.marker.CopyFrom(HEARTBEAT), "with no packets"),
        (lambda s: s.ClearField("codec"), "codec"),
        (lambda s: s.ClearField("origin"), "origin.recording"),
        (lambda s: s.ClearField("time_ms"), "time_ms should count from 1970"),
        (lambda s: setattr(s, "time_ms", s.time_ms // 1000), "first packet's"),
        (lambda s: setattr(s.packets[1], "time_us", 2**62), "before 2200"),
        (lambda s: setattr(s.packets[1].position, "lat", float("nan")), "latitude"),
        (lambda s: setattr(s.packets[1].position, "bearing_deg", -1), "bearing"),
        (lambda s: setattr(s, "rotation_deg", 45), "rotation_deg"),
        (lambda s: setattr(s, "columns", 2**31), "pixels"),
        (lambda s: setattr(s.packets[1], "data", bytes(64 * 2**20)), "the limit is 67,108,864"),
    ],
)
def test_malformed_segment_is_refused_with_its_cause(ingest, video, spoil, cause):
    camera, segment = fresh(), pb.SegmentRecord.FromString(video[0].SerializeToString())
    spoil(segment)
    with pytest.raises(InputError, match=cause):
        push_video(ingest, [(0, segment)], camera=camera)
    assert camera not in {stream.camera for stream in ingest.spool.streams()}


@pytest.mark.parametrize(
    ("header", "cause"), [({}, "needs an id"), ({"camera": "a", "content": ""}, "content should have")]
)
def test_malformed_header_is_refused(ingest, header, cause):
    with pytest.raises(InputError, match=cause):
        push_video(ingest, [], **header)


def test_frames_are_one_stream_with_one_decoder_and_no_gaps(ingest, log):
    camera = fresh()
    (stream,) = {push_frame(ingest, camera, jpeg(n), NOON_MS + 1000 * n) for n in (0, 1, 1, 2, 3)}
    segments = spooled(ingest.spool, stream)
    assert [frame.time_ms - NOON_MS for frame in decode(segments)] == [0, 1000, 2000, 3000]
    assert numbers(segments) == [0, 1, 2, 3]
    assert len({segment.origin.recording for segment in segments}) == 1
    assert log.text.count(f"camera {camera}: its frames are timed") == 1
    with pytest.raises(InputError, match="before the camera's last frame"):
        push_frame(ingest, camera, jpeg(9), NOON_MS)


def test_phone_that_is_turned_gives_upright_frames(ingest):
    camera = fresh()
    for number, (orientation, turns) in enumerate([(1, 0), (6, 1), (3, 2), (8, 3)]):
        stream = push_frame(ingest, camera, jpeg(number + 5, orientation, turns), NOON_MS + 200 * number)
    assert numbers(spooled(ingest.spool, stream)) == [5, 6, 7, 8]


def test_frame_needs_only_its_picture_from_a_registered_camera(ingest):
    camera, began_ms = fresh(), time.time_ns() // 10**6
    ingest.registry.change(lambda cameras: cameras.update({camera: CameraRecord(position=PLACE)}))
    (segment,) = spooled(ingest.spool, push_frame(ingest, camera, jpeg(1), position=None))
    assert began_ms <= segment.time_ms <= time.time() * 1000
    assert segment.packets[0].position == PLACE


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"data": b"\x89PNG"}, "not a JPEG"),
        ({"data": jpeg(1)[:100]}, "not a JPEG"),
        ({"data": bytes(17 * 2**20)}, "the limit is"),
        ({"time_ms": 2**50}, "ahead of the server's clock"),
        ({"time_ms": -(2**50)}, "from 1970"),
        ({"position": None}, "no position"),
        ({"position": pb.Position()}, "no fix"),
        ({"position": pb.Position(lat=8, lon=200)}, "longitude"),
    ],
)
def test_bad_frame_is_refused_and_registers_nothing(ingest, fields, cause):
    camera = fresh()
    with pytest.raises(InputError, match=cause):
        push_frame(ingest, camera, **{"data": jpeg(1)} | fields)
    assert camera not in ingest.registry.cameras()


def test_frames_are_refused_for_a_camera_that_is_read_by_rtsp(ingest):
    camera = fresh()
    ingest.registry.change(lambda cameras: cameras.update({camera: CameraRecord(url="rtsp://127.0.0.1/a")}))
    with pytest.raises(InputError, match="read by RTSP"):
        push_frame(ingest, camera, jpeg(1))
