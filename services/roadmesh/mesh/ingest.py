"""Starts ingest: its live cameras and, on Kafka, the sending of its spool."""

from functools import partial

from roadmesh.ingest.forwarder import Forwarder
from roadmesh.mesh.parts import Parts
from roadmesh.runtime.crew import Crew
from roadmesh.runtime.kafka.directory import INGEST, Place

_CAMERAS_EVERY_S = 0.25


def start(parts: Parts) -> None:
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


def start_forwarder(parts: Parts) -> None:
    forwarder = Forwarder(parts.spool, parts.admin, parts.registry, parts.config.ingest.silence_s)
    parts.start("sending the spool", forwarder.run)
