"""Each registered camera's state and quality, for Prometheus."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from roadmesh.access.gate import Gate
from roadmesh.access.grants import SITE
from roadmesh.config import Config
from roadmesh.control.monitor import _state
from roadmesh.domain.enums import enum_word
from roadmesh.domain.errors import UnavailableError
from roadmesh.runtime.registry import Registry
from roadmesh.store import Store
from roadmesh.store.coverage import Standing, standings
from roadmesh.store.search import Search
from roadmesh.v1.monitor_pb2 import CameraHealth

_STATES = {state: enum_word(CameraHealth.State, state) for state in CameraHealth.State.values()[1:]}


class _Camera(NamedTuple):
    state: str


class CameraMetrics(Collector):
    """Prometheus is given what `refresh` last found, so it never waits for the store."""

    def __init__(self, store: Store, registry: Registry, config: Config) -> None:
        self._store, self._registry, self._gate = store, registry, Gate(store, config)
        self._cameras: Mapping[str, _Camera] | None = {}

    def refresh(self) -> None:
        try:
            self._cameras = self._read()
        except UnavailableError:  # The store's own check reports it. An old `live` would mislead.
            self._cameras = None

    def collect(self) -> Iterator[GaugeMetricFamily]:
        if (cameras := self._cameras) is None:
            return
        counts = Counter(camera.state for camera in cameras.values())
        totals = GaugeMetricFamily("roadmesh_cameras", "The cameras in each state.", labels=["state"])
        for state in _STATES.values():
            totals.add_metric([state], counts[state])
        states = _gauge("state", "1 for a camera's present state.", "state")
        for name, camera in cameras.items():
            states.add_metric([name, camera.state], 1)
        yield from (totals, states)

    def _read(self) -> dict[str, _Camera]:
        """Metrics need no key, so a name that only a private upload has used is left out."""
        registered, grants = self._registry.cameras(), self._gate.grants.latest.fresh().cameras
        known = standings(self._store, Search())
        return {
            name: _Camera(_STATES[_state(camera, known.get(name, Standing()))[0]])
            for name, camera in registered.items()
            if not grants.get(name, SITE).unlisted
        }


def _gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"roadmesh_camera_{name}", meaning, labels=["camera", *labels])
