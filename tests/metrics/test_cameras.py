"""Each camera's series, at a city's size."""

from contextlib import ExitStack, closing

import pytest
from prometheus_client import generate_latest

from roadmesh.access.gate import Gate
from roadmesh.access.grants import Grant, Source
from roadmesh.config import Config
from roadmesh.config.ingest import Ingest
from roadmesh.control.metrics import CameraMetrics
from roadmesh.domain.errors import UnavailableError
from roadmesh.ingest.live.cameras import LiveCameras
from roadmesh.ingest.live.clock import StreamClock
from roadmesh.ingest.spool import Spool
from roadmesh.mesh.metrics import component_of
from roadmesh.runtime.health import Health
from roadmesh.runtime.sqlite_registry import SqliteRegistry
from roadmesh.store.quality.figures import FIGURES, LIVE
from roadmesh.store.sqlite import SqliteStore
from roadmesh.v1.mesh_pb2 import CameraRecord
from roadmesh.v1.monitor_pb2 import CameraQuality
from roadmesh.v1.stored_health_pb2 import StoredQuality
from tests.metrics.pages import DOCS, Page, documented

SEEN = CameraQuality(vehicles=8, read=6, plate_px=90, view=CameraQuality.VIEW_COVERED, time_ms=1)


class City:
    def __init__(self, store, registry):
        self.store, self.registry, self.metrics = store, registry, CameraMetrics(store, registry, Config())

    def add(self, names, recordings=(), **fields):
        self.registry.change(lambda known: known.update({n: CameraRecord(id=n, **fields) for n in names}))
        figures = StoredQuality(quality=SEEN, recordings=recordings).SerializeToString()
        self.store.shelves.put(FIGURES, {LIVE + name: figures for name in names})

    def page(self):
        self.metrics.refresh()
        return Page.of(self.metrics)


@pytest.fixture
def city(tmp_path):
    with SqliteStore(tmp_path) as store, SqliteRegistry(tmp_path) as registry:
        yield City(store, registry)


def test_a_camera_has_its_state_and_quality_until_it_is_removed(city):
    city.add(["gate"]), city.add(["yard"], paused=True)
    page = city.page()
    assert page.described().items() <= documented().items()
    assert page("camera_state", camera="yard", state="paused") == page("cameras", state="waiting") == 1
    figures = [
        page(f"camera_{name}", camera="gate") for name in ("read_ratio", "plate_pixels", "view_changed")
    ]
    assert figures == [0.75, 90, 1]
    city.registry.change(lambda known: known.pop("gate"))
    assert city.page().values_of("camera") == {"yard"}


def test_private_uploads_give_no_name_and_no_figures(city):
    city.add(["case-17"]), city.add(["gate"], recordings=["secret"])
    grants = Gate(city.store, Config()).grants
    grants.change(Source("camera", "case-17"), lambda _: Grant(owner="ada", unlisted=True))
    grants.change(Source("recording", "secret"), lambda _: Grant(owner="ada", private=True))
    assert [(s.name, s.labels["camera"]) for s in city.page().samples if "camera" in s.labels] == [
        ("roadmesh_camera_state", "gate")
    ]


def test_ten_thousand_cameras_stay_within_the_stated_bound(city):
    city.add([f"camera-{number}" for number in range(10_000)])
    city.metrics.refresh()
    of_control = generate_latest(city.metrics).count(b'camera="')
    names = {name for name, (_, labels) in documented().items() if "camera" in labels}
    of_ingest = 10_000 * len(names - {family.name for family in city.metrics.collect()})
    assert (of_control, of_ingest) == (40_000, 20_000)
    assert f"that is {4000 + of_control + of_ingest:,}." in DOCS


def test_a_camera_that_moves_to_another_ingest_takes_its_series_along(tmp_path):
    def unreachable(*_):
        raise UnavailableError("it is down")

    def series():
        return sorted(s.labels["camera"] for s in Page.of().samples if "moving" in s.labels.get("camera", ""))

    cameras = {name: CameraRecord(id=name, url="rtsp://camera.example/") for name in ("moving-a", "moving-b")}
    with ExitStack() as stack:
        spool = stack.enter_context(Spool(tmp_path, 10**6))
        ingest = stack.enter_context(closing(LiveCameras(spool, Health(), Ingest(), unreachable)))
        ingest.set(cameras)
        assert series() == ["moving-a"] * 2 + ["moving-b"] * 2
        ingest.set({"moving-b": cameras["moving-b"]})
        assert series() == ["moving-b"] * 2
    assert series() == []


@pytest.mark.parametrize("fast", [-0.01, 0, 0.002])
def test_drift_is_what_the_camera_s_clock_has_gained(fast):
    clock = StreamClock(7e6, 1e15)
    for frame in range(600 * 25 + 1):
        clock.time_us(7e6 + frame * 40_000 * (1 + fast), frame % 25 == 0, 1e15 + frame * 40_000)
    assert clock.drift_s == pytest.approx(600 * fast, rel=0.05, abs=0.001)


@pytest.mark.parametrize(
    ("subject", "component"),
    [
        ("Kafka's group of index", "kafka"),
        ("Cassandra", "store"),
        ("the disk", "disk"),
        ("live video", "spool"),
        ("decode+detect of camera 'Kafka', stream 1234", "stages"),
        ("webhook 'Triton'", "alerts"),
        ("KL482MN", "other"),
    ],
)
def test_a_fault_is_counted_under_a_fixed_word(subject, component):
    assert component_of(subject) == component
