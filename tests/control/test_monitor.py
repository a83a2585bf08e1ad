"""Camera health and latest frames, through a real server."""

from contextlib import ExitStack
from contextvars import Context

import pytest

from roadmesh.access.gate import Gate
from roadmesh.config import Config
from roadmesh.control.monitor import MonitorService
from roadmesh.rpc.local import act_as_local_user
from roadmesh.runtime.sqlite_registry import SqliteRegistry
from roadmesh.store import coverage
from roadmesh.v1 import monitor_pb2 as pb
from roadmesh.v1.mesh_pb2 import CameraRecord, LatestFrame
from roadmesh.v1.monitor_pb2_grpc import MonitorServiceStub
from roadmesh.v1.records_pb2 import Position
from tests.rpc.servers import add_user, channel, serving, status
from tests.stores import STORE_FIXTURES, each_store
from tests.watching import DAY_S, clock, imported, ms, record, span

pytest_plugins = STORE_FIXTURES
pytestmark = pytest.mark.usefixtures(clock.__name__)

RTSP = {"url": "rtsp://user:password@camera.example/", "position": Position(lat=1, lon=2)}


@pytest.fixture
def site(store, tmp_path):
    """Gives a stub for a new user in a role."""
    with ExitStack() as opened:
        registry = opened.enter_context(SqliteRegistry(tmp_path))

        def stub(role="admin", cameras={}, **settings):  # noqa: B006
            coverage.note_cameras(store, registry.change(lambda known: known.update(cameras)))
            key = add_user(store, f"user-{role}", role)
            server = opened.enter_context(
                serving(MonitorService(store, registry, Config(**settings)), store=store)
            )
            return MonitorServiceStub(opened.enter_context(channel(server, api_key=key)))

        yield stub


def health(stub):
    return {
        one.camera: one
        for page in stub.ListCameraHealth(pb.ListCameraHealthRequest())
        for one in page.cameras
    }


def latest(stub, camera):
    return stub.GetLatestFrame(pb.GetLatestFrameRequest(camera=camera)).jpeg


@each_store
def test_each_camera_has_its_state_place_and_advice(store, site):
    record(store, "live", span(DAY_S - 60, DAY_S - 10))
    record(store, "behind", span(0, 60))
    record(store, "down", span(0, 60), span(60, DAY_S - 10, gap=True))
    record(store, "paused", span(0, 60), ended=True)
    record(store, "recorded", span(0, 10, recording="r"), span(10, 60, at=(51, 9), recording="r"))
    imported(store, "file", (None, 0, (50, 8)))
    cameras = {name: CameraRecord(**RTSP) for name in ("live", "behind", "down", "waiting")}
    found = health(site(cameras=cameras | {"paused": CameraRecord(paused=True, name="Gate")}))
    assert list(found) == ["behind", "down", "live", "paused", "recorded", "waiting"]
    assert all(
        pb.CameraHealth.State.Name(one.state) == f"STATE_{name.upper()}" for name, one in found.items()
    )
    assert found["down"].detail.startswith(
        "No video is coming. Analysed up to 2026-03-01 12:01:00 UTC. Check its"
    )
    assert (found["recorded"].position.lat, found["recorded"].analysed_ms) == (51, ms(60))
    assert (found["waiting"].position.lat, found["paused"].name) == (1, "Gate")
    assert not (found["recorded"].registered or found["waiting"].HasField("analysed_ms"))
    assert "password@" not in str(found)


@each_store
def test_private_cameras_and_uploads_show_neither_in_health_nor_as_frames(store, site):
    admin, consumer = site(cameras={"secret": CameraRecord(**RTSP)}), site("consumer")

    def claim():
        act_as_local_user()
        Gate(store, Config()).claim(camera="secret", private=True)
        Gate(store, Config()).claim(recording="upload", private=True)

    Context().run(claim)
    for camera, recording, second in ("secret", "", 0), ("gate", "open", 0), ("gate", "upload", 100):
        record(store, camera, span(second, second + 10, recording=recording))
        coverage.put_frame(store, camera, recording, LatestFrame(jpeg=recording.encode(), time_ms=ms(second)))
    assert {name: one.analysed_ms for name, one in health(consumer).items()} == {"gate": ms(10)}
    assert (latest(consumer, "gate"), latest(admin, "gate")) == (b"open", b"upload")
    assert list(health(admin)) == ["gate", "secret"]
    for camera in "secret", "unknown":
        with status("NOT_FOUND", f"camera '{camera}' has no recent picture"):
            latest(consumer, camera)


@pytest.mark.parametrize("new_store", ["sqlite"], indirect=True)
def test_look_back_and_counting_only_withhold_a_stored_frame(store, site):
    record(store, "gate", span(0, 10, recording="r"))
    coverage.put_frame(store, "gate", "r", LatestFrame(jpeg=b"jpeg", time_ms=ms(0)))
    limited = site("consumer", access={"lookback_days": {"consumer": 1}})
    assert not health(limited)
    for stub in limited, site("developer", count_only=True):
        with status("NOT_FOUND"):
            latest(stub, "gate")
    with status("INVALID_ARGUMENT", "needs an id"):
        latest(limited, "")
