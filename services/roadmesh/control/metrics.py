"""Each registered camera's state and quality, for Prometheus."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from roadmesh.access.gate import Gate
from roadmesh.access.grants import SITE
from roadmesh.config import Config
from roadmesh.control.states import camera_states
from roadmesh.domain.enums import enum_word
from roadmesh.domain.errors import UnavailableError
from roadmesh.runtime.registry import Registry
from roadmesh.store import Store
from roadmesh.store.quality import qualities
from roadmesh.store.search import Hidden, Search
from roadmesh.v1.monitor_pb2 import CameraHealth, CameraQuality

_STATES = {state: enum_word(CameraHealth.State, state) for state in CameraHealth.State.values()[1:]}
_VIEW_CHANGED = {
    CameraQuality.VIEW_UNCHANGED: 0,
    CameraQuality.VIEW_CHANGED: 1,
    CameraQuality.VIEW_COVERED: 1,
}


class _Camera(NamedTuple):
    state: str
    quality: CameraQuality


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
        read = _gauge("read_ratio", "The share of a camera's vehicles whose plate was read.")
        pixels = _gauge("plate_pixels", "The median width of a camera's plates.")
        changed = _gauge("view_changed", "1 if a camera's view has changed or is covered.")
        for name, (state, quality) in cameras.items():
            states.add_metric([name, state], 1)
            if quality.vehicles:
                read.add_metric([name], quality.read / quality.vehicles)
            if quality.plate_px:
                pixels.add_metric([name], quality.plate_px)
            if quality.view in _VIEW_CHANGED:
                changed.add_metric([name], _VIEW_CHANGED[quality.view])
        yield from (totals, states, read, pixels, changed)

    def _read(self) -> dict[str, _Camera]:
        """Metrics need no key, so private uploads are left out, with a name that only they have used."""
        registered, grants = self._registry.cameras(), self._gate.grants.latest.fresh()
        public = Search(hidden=Hidden(recordings=frozenset(grants.private_recordings)))
        figures = {name: quality.figures for name, quality in qualities(self._store, public).items()}
        return {
            one.camera: _Camera(_STATES[one.state], figures.get(one.camera, CameraQuality()))
            for one in camera_states(self._store, registered, public)
            if one.registered and not grants.cameras.get(one.camera, SITE).unlisted
        }


def _gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"roadmesh_camera_{name}", meaning, labels=["camera", *labels])
