import grpc
import pytest
from grpc import StatusCode

from roadmesh import rpc
from roadmesh.config import Config
from roadmesh.config import rpc as sections
from roadmesh.control.service import MAX_IMPORTED, ControlServicer
from roadmesh.runtime.sqlite_registry import SqliteRegistry
from roadmesh.store.sqlite import SqliteStore
from roadmesh.v1 import control_pb2 as pb
from roadmesh.v1.control_pb2_grpc import ControlServiceStub
from tests.rpc.servers import serving

URL = "rtsp://admin:hunter2@127.0.0.1:9/live"
HERE = {"lat": 51.5, "lon": -0.12}


@pytest.fixture
def registry(tmp_path):
    with SqliteRegistry(tmp_path) as opened:
        yield opened


@pytest.fixture
def control(registry, tmp_path):
    with (
        SqliteStore(tmp_path) as store,
        serving(ControlServicer(store, registry, Config())) as server,
        rpc.channel(sections.Server(address=server.address)) as channel,
    ):
        yield ControlServiceStub(channel)


def register(control, update=False, clear_position=False, **fields):
    request = pb.RegisterCameraRequest(camera=fields, update=update, clear_position=clear_position)
    return control.RegisterCamera(request).camera


def refused(call, *args, **fields):
    with pytest.raises(grpc.RpcError) as failure:
        call(*args, **fields)
    assert "hunter2" not in str(failure.value)
    return failure.value.code()


def test_no_answer_holds_the_password_that_the_registry_keeps(control, registry):
    answers = [
        register(control, id="gate", url=URL, position=HERE),
        *control.ListCameras(pb.ListCamerasRequest()),
        control.PauseCameras(pb.PauseCamerasRequest(ids=["gate"])),
        control.ResumeCameras(pb.ResumeCamerasRequest(ids=["gate"])),
    ]
    assert registry.cameras()["gate"].url == URL
    answers.append(control.RemoveCameras(pb.RemoveCamerasRequest(ids=["gate"])))
    assert ["rtsp://***@127.0.0.1:9/live" in str(answer) for answer in answers] == [True] * 5
    assert "hunter2" not in str(answers)


def test_update_changes_only_what_is_given(control, registry):
    first = register(control, id="gate", url=URL, position={**HERE, "bearing_deg": 90})
    assert register(control, id="gate", url=URL, position=HERE) == first
    assert refused(register, control, id="gate", name="North") is StatusCode.ALREADY_EXISTS
    register(control, update=True, id="gate", name="North", position={"lat": 1, "lon": 0})
    camera = registry.cameras()["gate"]
    assert (camera.name, camera.url, camera.position.lon, camera.position.bearing_deg) == (
        "North",
        URL,
        0,
        90,
    )
    assert refused(register, control, True, True, id="gate") is StatusCode.INVALID_ARGUMENT
    assert not register(control, True, True, id="gate", nmea_url="tcp://127.0.0.1:9").HasField("position")


def test_bad_requests_get_their_status_and_change_nothing(control, registry):
    register(control, id="gate")
    for fields in (
        {"id": URL},
        {"id": "a", "url": URL},
        {"id": "a", "url": URL.replace("rtsp", "http"), "position": HERE},
        {"id": "a", "position": {"lat": float("nan")}},
        {"id": "a", "position": {**HERE, "bearing_deg": 400}},
        {"id": "a", "group": "a.b"},
        {"id": "a", "name": "n" * 201},
    ):
        assert refused(register, control, **fields) is StatusCode.INVALID_ARGUMENT
    assert refused(control.PauseCameras, pb.PauseCamerasRequest(ids=["gate", "a"])) is StatusCode.NOT_FOUND
    assert refused(control.RemoveCameras, pb.RemoveCamerasRequest(ids=["gate", "a"])) is StatusCode.NOT_FOUND
    too_many = pb.ImportCamerasRequest(cameras=[{"id": str(n)} for n in range(MAX_IMPORTED + 1)])
    assert refused(control.ImportCameras, too_many) is StatusCode.INVALID_ARGUMENT
    assert [(camera.id, camera.paused) for camera in registry.cameras().values()] == [("gate", False)]


def test_import_keeps_what_an_operator_has_set_and_does_not_mix_two_cities(control, registry):
    register(control, id="1", url=URL, position=HERE, paused=True)
    register(control, id="2", position=HERE)
    register(control, id="3", position=HERE)
    listed = [
        {"id": "1", "name": "North", "position": HERE, "paused": False},
        {"id": "2", "position": HERE, "paused": True},
        {"id": "3", "position": {"lat": 30.2, "lon": -97.7}},
        {"id": "4", "position": HERE, "paused": True},
    ]
    report = control.ImportCameras(pb.ImportCamerasRequest(cameras=listed))
    assert (report.imported, report.updated, report.unchanged) == (1, 1, 1)
    assert [(row.index, "km away" in row.reason) for row in report.rejected] == [(2, True)]
    cameras = registry.cameras()
    assert [cameras[name].paused for name in "1234"] == [True, False, False, True]
    assert (cameras["1"].name, cameras["1"].url, cameras["3"].position.lat) == ("North", URL, 51.5)
