import json

from roadmesh.config import Config
from roadmesh.control.service import ControlServicer
from roadmesh.runtime.kafka.admin import Admin
from roadmesh.runtime.kafka.cluster import Cluster
from roadmesh.runtime.kafka.messages import Message
from roadmesh.runtime.kafka.writer import Writer
from roadmesh.runtime.sqlite_registry import SqliteRegistry
from roadmesh.store.sqlite import SqliteStore
from roadmesh.v1.mesh_pb2 import StreamRecord
from tests.rpc.servers import serving
from tests.support import refusal, roadmesh, rows, shared


def test_camera_is_managed_alike_directly_and_through_a_server(tmp_path):
    with (
        SqliteRegistry(tmp_path) as registry,
        SqliteStore(tmp_path) as store,
        serving(ControlServicer(store, registry, Config())) as server,
    ):
        direct, remote = ("--data", tmp_path), ("--server", server.address)
        url = "rtsp://admin:hunter@2@127.0.0.1:9/live"
        added = roadmesh("cameras", "add", "gate", "-", "--at", "-33.9,18.4", *remote, input=url)
        assert "rtsp://***@127.0.0.1:9/live" in added.stdout, added.stderr
        assert registry.cameras()["gate"].url == url.replace("r@2", "r%402")
        [paused] = rows("cameras", "pause", "gate", *direct)
        assert (paused["id"], paused["lat"], paused["lon"], paused["paused"]) == ("gate", -33.9, 18.4, True)
        assert rows("cameras", "list", *remote) == [paused]
        assert rows("cameras", "resume", "gate", *remote) == [paused | {"paused": False}]
        assert "no camera 'yard'" in refusal("cameras", "remove", "yard", *direct)
    assert "hunter" not in refusal("cameras", "add", "gate", "rtsp://admin:my", "hunter2@127.0.0.1", *direct)


def test_city_is_imported_once_and_unindexed_video_is_not_removed_unasked(kafka, tmp_path):
    config = ("--config", tmp_path / "roadmesh.yaml", "--data", tmp_path)
    sizes = {"cameras_per_group": 511, "cameras_per_consumer": 300, "cameras_per_producer": 300}
    config[1].write_text(json.dumps({"kafka": {"servers": kafka.servers, "domain": kafka.domain, **sizes}}))
    command = ("cameras", "import", shared("city/austin_traffic_cameras.csv"), "--prefix", "atx-", *config)
    assert rows(*command) == [{"imported": 512, "updated": 0, "unchanged": 0, "rejected": 0}]
    assert rows(*command) == [{"imported": 0, "updated": 0, "unchanged": 512, "rejected": 0}]
    [alone] = [row["id"] for row in rows("cameras", "list", *config) if row["group"] == "auto2"]
    assert alone.startswith("atx-")
    with Cluster(kafka) as cluster, Admin(cluster, 1) as admin, Writer(cluster, "test") as writer:
        streams = admin.streams_topic("auto2")
        stream = StreamRecord(camera=alone, stream="s", state="STATE_ENDED")
        writer.commit([Message(streams, 0, "s/ingest", stream.SerializeToString())])
        assert "not yet indexed" in refusal("cameras", "remove", alone, *config)
        assert streams in admin.topics()
        assert [row["id"] for row in rows("cameras", "remove", alone, "--force", *config)] == [alone]
        assert streams not in admin.topics()


def test_list_with_no_good_row_fails_with_each_line(tmp_path):
    path = tmp_path / "list.csv"
    path.write_text("id,lat,lon,url\na,,,\nb,1,2,http://127.0.0.1/1.jpg\n")
    message = refusal("cameras", "import", path, "--with-urls", "--data", tmp_path)
    assert "line 2: it has no position" in message
    assert "line 3: a camera's URL must begin with rtsp://" in message
