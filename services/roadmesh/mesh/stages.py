"""The stages that one process runs, and their models."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial

from roadmesh.domain.errors import UnavailableError
from roadmesh.mesh import video
from roadmesh.mesh.metrics import ProcessMetrics
from roadmesh.mesh.parts import Parts
from roadmesh.mesh.placement import VISION, fused
from roadmesh.runtime.kafka.host import Host
from roadmesh.runtime.lag import MEASURE_EVERY_S
from roadmesh.runtime.role import Role
from roadmesh.runtime.sqlite_log import SqliteLog
from roadmesh.runtime.stage import Stage
from roadmesh.runtime.topics import FRAMES
from roadmesh.store import coverage
from roadmesh.v1.mesh_pb2 import StreamRecord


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


def start_embedded(parts: Parts, metrics: ProcessMetrics | None) -> None:
    """Without Kafka, every stage runs beside ingest."""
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


def _watch_role(parts: Parts) -> Role:
    from roadmesh.embedded.watching import REST_S, WATCHING, watch_stages

    watcher = parts.watcher
    return Role(
        WATCHING,
        lambda stream, _: watch_stages(watcher, stream.camera, stream.stream, stream.recordings),
        rest_s=REST_S,
    )
