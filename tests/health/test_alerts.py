"""Problems, as the service lists them and as alerts."""

import time
from contextvars import Context
from types import SimpleNamespace

import pytest

from roadmesh.access.gate import Gate
from roadmesh.config import Config
from roadmesh.control.health import episodes, findings
from roadmesh.control.monitor import MonitorService
from roadmesh.domain.errors import UnavailableError
from roadmesh.rpc.local import act_as_local_user
from roadmesh.runtime.sqlite_registry import SqliteRegistry
from roadmesh.store import coverage
from roadmesh.store.alerts.log import AlertLog
from roadmesh.v1 import monitor_pb2 as pb
from roadmesh.v1.mesh_pb2 import CameraRecord
from roadmesh.v1.monitor_pb2_grpc import MonitorServiceStub
from roadmesh.watch.alerts.raiser import Raiser
from tests.health.rig import Camera, outline, turned
from tests.rpc.servers import add_user, channel, serving, status
from tests.stores import STORE_FIXTURES, each_store
from tests.watching import DAY_S, clock, ms, record, span

pytest_plugins = STORE_FIXTURES
pytestmark = pytest.mark.usefixtures(clock.__name__)
on_sqlite = pytest.mark.parametrize("new_store", ["sqlite"], indirect=True)


@pytest.fixture
def site(store, tmp_path, monkeypatch, clock):
    for module in episodes, findings:
        monkeypatch.setattr(module, "now_ms", lambda: ms(clock.s))
    with SqliteRegistry(tmp_path) as registry:

        def register(*names, **fields):
            cameras = {name: CameraRecord(**fields) for name in names}
            coverage.note_cameras(store, registry.change(lambda known: known.update(cameras)))

        def check(after_s=0, live=(), raise_all=None, **settings):
            """As a process that has just started. Gives the whole log."""
            clock.s += after_s
            for camera in live:
                record(store, camera, span(clock.s - after_s - 10, clock.s))
            config = Config(data=tmp_path, **settings)
            episodes.HealthAlerts(store, registry, config, raise_all or Raiser(store, config).add_all).check()
            return [(alert.name, alert.camera) for alert in AlertLog(store).oldest_first()]

        yield SimpleNamespace(register=register, check=check, registry=registry)


@each_store
def test_outage_alerts_once_and_again_only_after_the_camera_has_stayed_up(site):
    site.register("gate")
    down = [("camera down", "gate")]
    assert site.check(live=["gate"]) == site.check(100) == site.check(30) == []
    assert site.check(30) == site.check(3600) == down
    assert site.check(10, ["gate"]) == site.check(100) == site.check(100) == down
    assert site.check(10, ["gate"]) == site.check(300, ["gate"]) == site.check(100) == down
    assert site.check(60) == down * 2


@on_sqlite
@pytest.mark.parametrize("is_stored", [False, True])
def test_process_that_dies_while_raising_neither_loses_nor_repeats_the_alert(store, site, is_stored):
    def dying(raised):
        Raiser(store, Config()).add_all(raised if is_stored else [])
        raise UnavailableError

    site.register("gate", url="rtsp://camera.example/")
    site.check()
    with pytest.raises(UnavailableError):
        site.check(60, raise_all=dying)
    assert site.check(30) == site.check(30) == [("camera down", "gate")]


@on_sqlite
def test_replica_that_is_overtaken_raises_nothing_more(store, site, monkeypatch):
    site.register("gate", url="rtsp://camera.example/")
    advanced = episodes._advanced

    def overtaken(*arguments):
        monkeypatch.setattr(episodes, "_advanced", advanced)
        site.check(), site.check(60)
        return advanced(*arguments)

    monkeypatch.setattr(episodes, "_advanced", overtaken)
    assert site.check() == site.check(60) == [("camera down", "gate")]


@on_sqlite
def test_many_cameras_at_once_are_one_alert_and_paused_ones_none(store, site):
    site.register(*map(str, range(200)), url="rtsp://camera.example/")
    site.register("off", url="rtsp://camera.example/", paused=True)
    site.check()
    assert site.check(60) == site.check(60) == [("camera down", "")]
    (alert,) = AlertLog(store).oldest_first()
    assert alert.summary.startswith("200 cameras") and not alert.audience.everyone


@on_sqlite
def test_each_kind_of_problem_is_an_alert_with_advice(store, site):
    live = ["turned", "covered", "far", "blurred", "quiet", "good", "counter"]
    site.register(*live, "slow")
    turned(store, "turned", ms(0))
    Camera(store, "covered", ms(0)).sees(outline(), *[outline(0, 0)] * 3)
    for name, width_px, vehicles, read in (
        ("far", 30, 40, 2),
        ("counter", 30, 40, 2),
        ("blurred", 90, 40, 10),
        ("quiet", 30, 5, 0),
        ("good", 90, 40, 36),
    ):
        Camera(store, name, ms(0)).sees(outline(), plates_px=[width_px] * vehicles, read=read)
    record(store, "slow", span(0, 60))
    settings = {"ingest": {"reserve_mb": 10**11}, "cameras": {"counter": {"count_only": True}}}
    site.check(0, live, **settings)
    assert dict(site.check(60, live, **settings)) == {
        "falling behind": "",
        "low disk": "",
        "view changed": "turned",
        "view covered": "covered",
        "small plates": "far",
        "few reads": "blurred",
    }
    assert all(alert.values["advice"] for alert in AlertLog(store).oldest_first())


@on_sqlite
def test_service_lists_the_worst_first_and_only_what_the_caller_may_see(store, site, tmp_path):
    def claim():
        act_as_local_user()
        Gate(store, Config()).claim(camera="secret", private=True)

    def listed(stub, **request):
        first, *pages = stub.GetHealth(pb.GetHealthRequest(**request))
        return first.site, [one.health.camera for page in pages for one in page.cameras]

    site.register("a", "secret", "turned", "z")
    Context().run(claim)
    for name in "secret", "turned":
        turned(store, name, time.time_ns() // 1_000_000)
    for name in "a", "secret", "turned":
        record(store, name, span(0, DAY_S))
    record(store, "z", span(0, 60), ended=True)
    keys = [add_user(store, role, role) for role in ("admin", "consumer")]
    with (
        serving(MonitorService(store, site.registry, Config(data=tmp_path)), store=store) as server,
        channel(server, api_key=keys[0]) as admins,
        channel(server, api_key=keys[1]) as consumers,
    ):
        admin, consumer = MonitorServiceStub(admins), MonitorServiceStub(consumers)
        whole, names = listed(admin)
        assert names == ["z", "secret", "turned", "a"] and (len(whole.disks), whole.pace.cameras) == (1, 3)
        part, names = listed(consumer, only_problems=True, offset=1, limit=5)
        assert (names, part.cameras, part.cameras_found, part.pace.cameras) == (["turned"], 3, 2, 2)
        assert not part.disks and listed(consumer, find="SEC")[1] == []
        with status("PERMISSION_DENIED"):
            consumer.AcceptView(pb.AcceptViewRequest(camera="turned"))
        with status("NOT_FOUND", "check its id"):
            admin.AcceptView(pb.AcceptViewRequest(camera="tunred"))
        admin.AcceptView(pb.AcceptViewRequest(camera="turned"))
        assert listed(consumer, only_problems=True)[1] == ["z"]
