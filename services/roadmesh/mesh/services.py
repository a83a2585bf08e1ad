"""Starts the services of one process. Each imports only what it needs."""

from collections.abc import Iterator, Sequence
from functools import partial

from roadmesh.access.gate import Gate
from roadmesh.mesh import feedback, ingest, pipelines, reid, tasks, video
from roadmesh.mesh.metrics import ProcessMetrics, export
from roadmesh.mesh.parts import Parts
from roadmesh.mesh.stages import start_embedded, start_stages
from roadmesh.runtime.topics import OBJECTS

_COVERAGE_EVERY_S = 10
_SWEEP_EVERY_S = 600


def servicers(parts: Parts, names: Sequence[str]) -> Iterator[object]:
    """Decode and track answer only health checks and reflection."""
    if "ingest" in names:
        from roadmesh.ingest.service import IngestServicer

        gate = Gate(parts.site, parts.config)
        parts.repeat("the grants", gate.grants.latest.refresh)
        yield IngestServicer(parts.spool, parts.registry, parts.closing, gate)
    if "detect" in names:
        from roadmesh.detect.service import DetectService

        yield DetectService(parts.models, parts.config.detector)
    if "recognize" in names:
        from roadmesh.recognize.service import RecognizeService

        yield RecognizeService(parts.models, parts.config.detector)
    if "index" in names:
        from roadmesh.index.service import IndexService

        yield IndexService(parts.store, parts.config, parts.registry)
    if "watch" in names:
        yield from _watch_servicers(parts)
    if "query" in names:
        from roadmesh.query.service import QueryService

        yield QueryService(parts.store, parts.config)
    if "control" in names:
        from roadmesh.access.service import AccessService
        from roadmesh.control.monitor import MonitorService
        from roadmesh.control.service import ControlServicer
        from roadmesh.privacy.service import PrivacyService

        yield ControlServicer(parts.store, parts.registry, parts.config)
        yield MonitorService(parts.store, parts.registry, parts.config)
        yield AccessService(parts.store, parts.config, parts.registry)
        yield PrivacyService(parts.store, parts.config)
    for module in (video, pipelines, tasks, reid, feedback):
        yield from module.servicers(parts, names)


def start_work(parts: Parts, names: Sequence[str]) -> None:
    metrics = ProcessMetrics(parts, names) if parts.config.serve.metrics else None
    if "ingest" in names:
        ingest.start(parts)
    if "ingest" in names or ("index" in names and not parts.config.cassandra):
        from roadmesh.privacy.room import tend_disk

        parts.repeat("the disk's reserve", partial(tend_disk, parts.disk, parts.health))
    if parts.config.kafka:
        start_stages(parts, names, metrics)
    elif "ingest" in names:
        start_embedded(parts, metrics)
    if "watch" in names:
        from roadmesh.watch.alerts.followers import Followers

        admin = parts.admin if parts.config.kafka else None
        parts.intake.enter_context(Followers(parts.store, parts.config, parts.health, admin))
    if "control" in names:
        from roadmesh.control.service import ControlServicer

        control = ControlServicer(parts.store, parts.registry, parts.config)
        parts.repeat("the cameras' coverage", control.note_cameras, _COVERAGE_EVERY_S)
        # Any change also finishes the making or deleting of topics that a crash left undone.
        registry = parts.registry
        parts.start("the registry", lambda *_: registry.change(lambda _: None))
    _start_health(parts, names)
    for module in (video, pipelines, tasks):
        module.start(parts, names)
    if {"index", "control"} & set(names):
        from roadmesh.privacy.retention import sweep

        parts.repeat("retention", partial(sweep, parts.store, parts.config), _SWEEP_EVERY_S)
    if metrics:
        export(parts, metrics)
    if metrics and "control" in names:
        from roadmesh.control.metrics import CameraMetrics

        export(parts, cameras := CameraMetrics(parts.store, parts.registry, parts.config))
        parts.repeat("the cameras' metrics", cameras.refresh, _COVERAGE_EVERY_S)


def _start_health(parts: Parts, names: Sequence[str]) -> None:
    config = parts.config
    if "ingest" in names or ("index" in names and not config.cassandra):
        from roadmesh.control.health import disks

        parts.repeat("measuring the disk", partial(disks.note_disks, parts.site, config), disks.EVERY_S)
    if "control" in names and config.health.alerts:
        from roadmesh.control.health.episodes import HealthAlerts
        from roadmesh.watch.alerts.raiser import Raiser

        raiser = Raiser(parts.store, config)
        alerts = HealthAlerts(parts.store, parts.registry, config, raiser.add_all)
        parts.repeat("health alerts", alerts.check, alerts.every_s)


def _watch_servicers(parts: Parts) -> Iterator[object]:
    from roadmesh.runtime.kafka.tail import kafka_tail
    from roadmesh.watch.alerts.service import AlertService
    from roadmesh.watch.lists.service import WatchlistService
    from roadmesh.watch.road.service import RoadService
    from roadmesh.watch.standing.service import WatchService

    yield WatchService(
        parts.watcher, partial(kafka_tail, parts.admin, OBJECTS) if parts.config.kafka else None
    )
    yield AlertService(parts.store, parts.config, parts.closing)
    yield WatchlistService(parts.store, parts.config)
    yield RoadService(parts.store, parts.config)
