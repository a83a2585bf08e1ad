"""The metrics of a process as a whole, and the zeros that its services start with."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import prometheus_client
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from roadmesh.domain.errors import UnavailableError
from roadmesh.ingest.spool import Spool
from roadmesh.mesh.parts import Parts
from roadmesh.mesh.placement import VISION
from roadmesh.runtime.lag import Lag
from roadmesh.runtime.meters import meter_of

_STAGES = {name: (name,) for name in (*VISION, "index")} | {"watch": ("watch", "road")}
# By how a fault's subject begins. The rest of it may be a user's text.
_COMPONENTS = {
    "kafka": ("Kafka", "the registry", "the list of cameras", "ending orphaned"),
    "store": (
        "Cassandra",
        "the store",
        "the grants",
        "the standing",
        "the cameras'",
        "retention",
        "the tasks",
        "telling tasks",
    ),
    "storage": ("the storage",),
    "triton": ("Triton",),
    "disk": ("the disk", "measuring the disk"),
    "spool": ("live video", "sending the spool"),
    "stages": ("the pipeline", "the subscriptions", "the video for subscribed", *_STAGES),
    "alerts": ("delivering alerts", "the topic of alerts", "webhook"),
}

prometheus_client.disable_created_metrics()  # type: ignore[no-untyped-call]


class ProcessMetrics(Collector):
    """Prometheus reads it on a thread of its own, and never waits for Kafka or the store."""

    def __init__(self, parts: Parts, names: Sequence[str]) -> None:
        self._parts, self._names = parts, names
        self._spool: Spool | None = parts.spool if "ingest" in names else None
        self.lags: dict[str, Callable[[], Sequence[Lag]]] = {}
        """By each group's first stage: that of each partition which it has here."""
        # Without Kafka, the pipeline has the stages of watch even if this process does not answer for it.
        running = names if parts.config.kafka else _STAGES if "ingest" in names else ()
        for name in running:
            for stage in _STAGES.get(name, ()):
                meter_of(stage)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        running = dict.fromkeys(self._names, 1.0)
        yield _gauge("service_running", "1 for each service in this process.", "name", running)
        found = Counter(map(component_of, self._parts.health.faults() | self._parts.health.notices()))
        faults = {component: float(found[component]) for component in (*_COMPONENTS, "other")}
        yield _gauge("faults", "The faults that the process has now.", "component", faults)
        yield from self._lag()
        if self._spool:
            yield from self._room(self._spool)

    def _lag(self) -> Iterator[GaugeMetricFamily]:
        parts = {stage: of_partitions() for stage, of_partitions in list(self.lags.items())}
        totals = {stage: Lag.total(lags) for stage, lags in parts.items()}
        records = {stage: float(lag.records) for stage, lag in totals.items()}
        yield _gauge("stage_lag_records", "Input that waits.", "stage", records)
        seconds = {stage: lag.seconds for stage, lag in totals.items()}
        yield _gauge("stage_lag_seconds", "How long the oldest input has waited.", "stage", seconds)
        owned = {stage: float(len(lags)) for stage, lags in parts.items()}
        yield _gauge("stage_partitions", "Partitions in use that this replica owns.", "stage", owned)

    def _room(self, spool: Spool) -> Iterator[GaugeMetricFamily]:
        limit_bytes = self._parts.config.ingest.spool_mb * 1e6
        yield GaugeMetricFamily("roadmesh_spool_used_bytes", "Video in the spool.", spool.used_bytes)
        yield GaugeMetricFamily("roadmesh_spool_limit_bytes", "The most that it holds.", limit_bytes)
        with suppress(UnavailableError):
            free, size, reserve = self._parts.disk.space()
            yield GaugeMetricFamily("roadmesh_disk_free_bytes", "Free space for the data folder.", free)
            yield GaugeMetricFamily("roadmesh_disk_size_bytes", "The size of its disk.", size)
            yield GaugeMetricFamily("roadmesh_disk_reserve_bytes", "Intake stops below this.", reserve)


def export(parts: Parts, collector: Collector) -> None:
    """Until `parts` is closed."""
    prometheus_client.REGISTRY.register(collector)
    parts.open.callback(prometheus_client.REGISTRY.unregister, collector)


def component_of(subject: str) -> str:
    return next((name for name, starts in _COMPONENTS.items() if subject.startswith(starts)), "other")


def _gauge(name: str, meaning: str, label: str, values: dict[str, float]) -> GaugeMetricFamily:
    family = GaugeMetricFamily(f"roadmesh_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
