"""What the health page, its alerts and its notes cost, for live cameras with a day of traffic each."""

import random
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from loadtest.harness import show
from roadmesh.config import Config
from roadmesh.control.health.episodes import HealthAlerts
from roadmesh.control.monitor import MonitorService
from roadmesh.domain.edges import COLUMNS, ROWS
from roadmesh.domain.times import now_ms
from roadmesh.rpc.local import LocalStub, act_as_local_user
from roadmesh.runtime.sqlite_registry import SqliteRegistry
from roadmesh.store import Store, open_store
from roadmesh.store.coverage import Recorder
from roadmesh.store.quality import Examiner
from roadmesh.v1.mesh_pb2 import CameraRecord
from roadmesh.v1.monitor_pb2 import GetHealthRequest
from roadmesh.v1.records_pb2 import Checkup, Progress
from roadmesh.watch.alerts.raiser import Raiser

_HOUR_MS = 3_600_000
_PAST_REUSE_S = 2.1


def run(quick: bool) -> dict[str, float]:
    rows = [_measure(cameras) for cameras in ((10, 1000) if quick else (10, 1000, 10_000))]
    show("Processor ms", ("cameras", "a page of 25", "a round of alerts", "one checkup"), rows)
    return {f"page_ms_{cameras}": page_ms for cameras, page_ms, *_ in rows}


def _measure(cameras: int) -> tuple[float, ...]:
    names, chance = [f"camera {number}" for number in range(cameras)], random.Random(0)
    outline = bytes(chance.randrange(128) for _ in range(2 * ROWS * COLUMNS))

    def checkup(outline: bytes = b"") -> Checkup:
        return Checkup(plates_px=[chance.randrange(30, 90) for _ in range(5)], read=3, outline=outline)

    act_as_local_user()
    with TemporaryDirectory() as folder:
        config = Config(data=Path(folder))
        with open_store(config) as store, SqliteRegistry(config.data) as registry:
            registry.change(lambda known: known.update({name: CameraRecord() for name in names}))
            for name in names:
                day = [(now_ms() - hours * _HOUR_MS, checkup()) for hours in range(24, 1, -1)]
                Examiner(store, name, "stream", "").add([*day, (now_ms() - _HOUR_MS, checkup(outline))])
            note_ms = _timed(
                lambda: Examiner(store, names[0], "stream", "").add([(now_ms(), checkup(outline))])
            )
            monitor = LocalStub(MonitorService(store, registry, config))
            alerts = HealthAlerts(store, registry, config, Raiser(store, config).add_all)
            _advance(store, names)
            page_ms = _timed(lambda: list(monitor.GetHealth(GetHealthRequest(limit=25))))
            _advance(store, names)
            return cameras, page_ms, _timed(alerts.check), note_ms


def _advance(store: Store, names: list[str]) -> None:
    """Every camera has written since the last look, as live ones do."""
    for name in names:
        Recorder(store, name, "stream", "").add([Progress.Span(from_ms=now_ms() - _HOUR_MS, to_ms=now_ms())])
    time.sleep(_PAST_REUSE_S)


def _timed(action: Callable[[], object]) -> float:
    began = time.process_time()
    action()
    return (time.process_time() - began) * 1000
