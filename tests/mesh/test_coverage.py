"""Coverage, health and latest frames from split stages on Kafka."""

import time

import grpc

from roadmesh.config import Config
from roadmesh.ingest.plan import PlanOptions, plan_recordings
from roadmesh.ingest.segments import RecordingSource
from roadmesh.mesh.ingest import start_forwarder
from roadmesh.mesh.parts import Parts
from roadmesh.store.alerts.log import AlertLog
from roadmesh.v1 import monitor_pb2 as pb
from roadmesh.v1.mesh_pb2 import CameraRecord
from roadmesh.v1.monitor_pb2_grpc import MonitorServiceStub
from tests.scenes import film, passing
from tests.support import eventually
from tests.watching import GATE, NOON_MS, ask, gaps

SMALL = {"cameras_per_group": 2, "cameras_per_consumer": 2, "takeover_s": 5}


def test_backlog_is_unprocessed_until_split_stages_start_and_a_live_camera_is_down_once_it_ends(
    site, tmp_path, kafka, cassandra
):
    def segments(start_ms):
        (stream,) = plan_recordings([clip], PlanOptions(at=GATE, start_ms=start_ms)).streams
        return stream[0].id, [record.value for record in RecordingSource(stream).read(0)]

    def state():
        pages = monitor.ListCameraHealth(pb.ListCameraHealthRequest())
        return next(one.state for page in pages for one in page.cameras if one.camera == "live")

    clip = film(tmp_path / "gate.mp4", [passing("KT482HX", 1)], 6)
    site.configure(kafka=kafka.model_copy(update=SMALL), cassandra=cassandra, health={"alert_after_s": 1})
    address, _ = site.serve("control,index", "control")
    with Parts(Config.load(site.config)) as ingest, grpc.insecure_channel(address) as channel:
        monitor = MonitorServiceStub(channel)
        ingest.registry.change(lambda cameras: cameras.update(gate=CameraRecord(), live=CameraRecord()))
        start_forwarder(ingest)
        recording, recorded = segments(NOON_MS)
        feed = ingest.spool.recordings("gate", [recording], "content")
        for segment in recorded:
            feed.add(segment)
        eventually(lambda: gaps(ask(ingest.store, 0, 6)) == [("gate", 0, 6, "unprocessed")])
        site.serve("decode", "detect,track,recognize")
        eventually(lambda: ask(ingest.store, 0, 6).message.watched == 1)
        assert [sighting.plate for sighting in ingest.store.of_recordings([recording])] == ["KT482HX"]

        feed = ingest.spool.live("live")
        for segment in segments(time.time_ns() // 1_000_000 - 6000)[1][:-1]:
            segment.origin.name = ""
            feed.add(segment)
        eventually(lambda: state() == pb.CameraHealth.STATE_LIVE)
        feed.end()
        eventually(lambda: state() == pb.CameraHealth.STATE_DOWN)
        for camera in "gate", "live":
            assert monitor.GetLatestFrame(pb.GetLatestFrameRequest(camera=camera)).jpeg.startswith(
                b"\xff\xd8"
            )
        gate = list(monitor.GetHealth(pb.GetHealthRequest(find="gate")))[1].cameras[0].quality
        assert (gate.vehicles, gate.read) == (1, 1) and gate.plate_px > 60
        alerts = eventually(lambda: [one.name for one in AlertLog(ingest.store).oldest_first() if one.camera])
        assert alerts == ["camera down"]
    assert site.stop() == [0] * 4 and "Traceback" not in site.log
