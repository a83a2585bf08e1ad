"""Starts the services of one process. Each imports only what it needs."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial

from roadmesh.access.gate import Gate
from roadmesh.domain.errors import UnavailableError
from roadmesh.ingest.forwarder import Forwarder
from roadmesh.mesh import feedback, pipelines, reid, tasks, video
from roadmesh.mesh.metrics import ProcessMetrics, export
from roadmesh.mesh.parts import Parts
from roadmesh.mesh.placement import VISION, fused
from roadmesh.runtime.crew import Crew
from roadmesh.runtime.kafka.directory import INGEST, Place
from roadmesh.runtime.kafka.host import Host
from roadmesh.runtime.lag import MEASURE_EVERY_S
from roadmesh.runtime.role import Role
from roadmesh.runtime.sqlite_log import SqliteLog
from roadmesh.runtime.stage import Stage
from roadmesh.runtime.topics import FRAMES, OBJECTS
from roadmesh.store import coverage
from roadmesh.v1.mesh_pb2 import StreamRecord

_CAMERAS_EVERY_S = 0.25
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


def load_models(parts: Parts, names: Sequence[str]) -> None:
    """Before any work is taken on, so that a missing GPU or model stops the command."""
    if set(names).isdisjoint(VISION):
        return
    from roadmesh.embedded import stages

    kinds, models = [kind for kind in stages.VISION if kind.name in names], parts.models

    @cache
    def load() -> None:
        for camera in ("", *parts.config.cameras):
            stages.vision_stages(parts.config, models, camera, kinds)

    def reach_triton() -> None:
        models.check()
        load()

    with suppress(UnavailableError):  # Triton may come later, and the health check names it.
        if parts.config.triton and {"detect", "recognize"} & set(names):
            parts.depend_on("Triton", reach_triton)
            models.check()
        load()


def start_work(parts: Parts, names: Sequence[str]) -> None:
    metrics = ProcessMetrics(parts, names) if parts.config.serve.metrics else None
    if "ingest" in names:
        _start_ingest(parts)
    if "ingest" in names or ("index" in names and not parts.config.cassandra):
        from roadmesh.privacy.room import tend_disk

        parts.repeat("the disk's reserve", partial(tend_disk, parts.disk, parts.health))
    if parts.config.kafka:
        start_stages(parts, names, metrics)
    elif "ingest" in names:
        from roadmesh.embedded.backlog import FIRST_STAGES
        from roadmesh.embedded.spooled import SpooledPipeline

        log = parts.open.enter_context(SqliteLog(parts.config.data))
        pipeline = SpooledPipeline(
            parts.config, parts.models, parts.spool, log, parts.store, parts.health, parts.watcher
        )
        parts.start("the pipeline", pipeline.run)
        parts.live_lags.append(pipeline.live_lag)
        if metrics:
            parts.repeat("the pipeline's lag", pipeline.measure_lags, MEASURE_EVERY_S)
            metrics.lags = {stage: partial(pipeline.lags, stage) for stage in FIRST_STAGES}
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


def start_stages(parts: Parts, names: Sequence[str], metrics: ProcessMetrics | None = None) -> None:
    """On Kafka."""
    for role in _roles(parts, names):
        host = Host(parts.admin, role, parts.health)
        parts.live_lags.append(host.live_lag)
        membership = parts.membership(*role.names)
        parts.start("+".join(role.names), partial(host.run, membership))
        if metrics:
            parts.start(f"{host.name}'s lag", host.measure_lags)
            metrics.lags[host.name] = partial(host.lags, membership.used)


def start_forwarder(parts: Parts) -> None:
    forwarder = Forwarder(parts.spool, parts.admin, parts.registry, parts.config.ingest.silence_s)
    parts.start("sending the spool", forwarder.run)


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


def _watch_role(parts: Parts) -> Role:
    from roadmesh.embedded.watching import REST_S, WATCHING, watch_stages

    watcher = parts.watcher
    return Role(
        WATCHING,
        lambda stream, _: watch_stages(watcher, stream.camera, stream.stream, stream.recordings),
        rest_s=REST_S,
    )


def _roles(parts: Parts, names: Sequence[str]) -> Iterator[Role]:
    if "watch" in names:
        yield _watch_role(parts)
    if set(names).isdisjoint({*VISION, "index"}):
        return
    from roadmesh.embedded import stages

    models = parts.models

    def vision(
        kinds: Sequence[type[Stage]], stream: StreamRecord, lineages: Mapping[str, str]
    ) -> list[Stage]:
        built = stages.vision_stages(parts.config, models, stream.camera, kinds)
        video.note_stages(parts, stream, lineages, built)
        return built

    for run in fused(names):
        kinds = [kind for kind in stages.VISION if kind.name in run]
        exported = () if {"detect", "recognize"} <= set(run) else (FRAMES,)
        yield Role(kinds, partial(vision, kinds), exported)
    if "index" in names:
        from roadmesh.index.stage import IndexStage

        store = parts.store
        yield Role(
            [IndexStage],
            lambda stream, lineages: [stages.index_stage(store, stream, lineages)],
            waiting=partial(coverage.Intake, store),
        )


def _start_ingest(parts: Parts) -> None:
    from roadmesh.ingest.live.cameras import LiveCameras
    from roadmesh.ingest.orphans import end_orphans

    settings, spool, registry = parts.config.ingest, parts.spool, parts.registry
    membership = parts.membership(INGEST) if parts.config.kafka else None
    if membership:
        start_forwarder(parts)
        orphans = partial(end_orphans, parts.admin, membership.used, settings.silence_s)
        parts.start("ending orphaned streams", orphans)
    live = LiveCameras(spool, parts.health, settings)
    parts.intake.callback(live.close)

    def follow_registry() -> None:
        spool.end_silent(settings.silence_s)
        cameras = registry.cameras().items()
        live.set({name: c for name, c in cameras if not membership or Place.of(c) in membership.places})

    crew = parts.intake.enter_context(Crew[str](parts.health))
    parts.repeat("the list of cameras", follow_registry, _CAMERAS_EVERY_S, crew)
