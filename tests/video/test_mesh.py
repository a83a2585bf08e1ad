"""A real `roadmesh serve` on Kafka, Cassandra and S3, which is killed while a camera sends."""

import json
import signal
import zipfile

import pytest

from roadmesh import rpc
from roadmesh.config.rpc import Server
from roadmesh.config.storage import Storage
from roadmesh.ingest.segments import RecordingSource
from roadmesh.push.call import Header, push_video
from roadmesh.storage import Blobs
from roadmesh.v1.query_pb2 import TrajectoryRequest
from roadmesh.v1.query_pb2_grpc import QueryServiceStub
from roadmesh.v1.video_pb2 import ListVideoRequest
from roadmesh.v1.video_pb2_grpc import VideoServiceStub
from stack.scratch import fresh_name
from tests.mesh.conftest import site  # noqa: F401
from tests.scenes import film, passing
from tests.support import eventually, refusal, rows
from tests.video.rig import at, packets, planned

pytest_plugins = ["tests.store.fixtures"]
SERVICES = "ingest,decode,detect,track,recognize,index,query,control"


@pytest.fixture
def bucket(started):
    yield (settings := started("seaweedfs").settings(fresh_name()))
    blobs = Blobs(Storage(**settings))
    blobs.delete(dict(blobs.list()))


def push(address, segments):
    def numbered(answer, _):
        yield from list(enumerate(segments))[answer.next_sequence :]

    list(push_video(Server(address=address), Header(camera="gate", content="one connection"), numbered))


def test_live_video_outlasts_a_kill_and_makes_a_case(site, kafka, keyspace, bucket, tmp_path):  # noqa: F811
    source = film(tmp_path / "road.mp4", [passing("AB123CD", start_s=4)], 10)
    segments = [record.value for record in RecordingSource(planned(source)).read(0)]
    for segment in segments[:-1]:
        segment.origin.name = ""
    stores = {"kafka": kafka, "cassandra": keyspace.section, "storage": bucket}
    site.configure(**stores, cameras={"gate": {"keep_video_days": 1}}, video={"piece_s": 2})
    push(site.serve(SERVICES)[0], segments[:7])
    site.stop(signal.SIGKILL)
    [address] = site.serve(SERVICES)
    push(address, segments)

    with rpc.channel(Server(address=address)) as channel:
        video, query = VideoServiceStub(channel), QueryServiceStub(channel)
        eventually(
            lambda: [one.to_ms for one in next(video.ListVideo(ListVideoRequest())).video] == [at(9.901)]
        )
        eventually(
            lambda: any(s.final for s in next(query.Trajectory(TrajectoryRequest(plate="AB123CD"))).sightings)
        )
    case, server = tmp_path / "case.zip", ("--server", address)
    [made] = rows(
        "cases", "export", "--plate", "AB123CD", "--before", 60, "--after", 60, "--out", case, *server
    )

    with zipfile.ZipFile(case) as archive:
        [exhibit] = json.loads(archive.read("manifest.json"))["exhibits"]
        assert packets(archive.read(exhibit["clips"][0]["file"])) == packets(source)
    assert [one["stage"] for one in exhibit["stages"]] == ["decode", "detect", "track", "recognize"]
    assert len(list(Blobs(Storage(**bucket)).list("video"))) >= 5 and not (tmp_path / "data/kept").exists()
    [verdict] = rows("cases", "verify", case, *server)
    assert (verdict["intact"], verdict["manifest_sha256"]) == (True, made["manifest_sha256"])
    assert verdict["audit_entry"]
    assert "not in this site's audit log" in refusal(
        "cases", "verify", case, "--data", tmp_path / "elsewhere"
    )
