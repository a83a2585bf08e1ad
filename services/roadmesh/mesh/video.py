"""Kept video in a process of the mesh: ingest keeps it, and control gives it out."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial

from roadmesh.domain.times import now_ms
from roadmesh.mesh.parts import Parts
from roadmesh.runtime.health import Health
from roadmesh.runtime.log import Run
from roadmesh.runtime.stage import Stage
from roadmesh.runtime.topics import ALL_TOPICS
from roadmesh.v1.mesh_pb2 import StreamRecord
from roadmesh.video import policy, provenance

_KEEP_EVERY_S = 1.0


def servicers(parts: Parts, names: Sequence[str]) -> Iterator[object]:
    config = parts.config
    if "ingest" in names and policy.keeps_any(config):  # Here, since video may come as soon as it listens.
        parts.spool.unkept.wanted = cache(lambda camera: bool(policy.keep_ms(config, camera)))
    if "control" in names:
        from roadmesh.cases.service import CaseService
        from roadmesh.video.service import VideoService

        yield VideoService(parts.store, parts.registry, config)
        yield CaseService(parts.store, config)


def start(parts: Parts, names: Sequence[str]) -> None:
    if "ingest" in names and (policy.keeps_any(parts.config) or parts.spool.unkept.waiting()):
        from roadmesh.video.keeper import Keeper
        from roadmesh.video.vault import Vault

        keeper = Keeper(parts.spool.unkept, Vault(parts.site.shelves, parts.config), parts.closing)
        parts.repeat("keeping video", partial(keeper.tend, parts.health), _KEEP_EVERY_S)


def note_stages(
    parts: Parts, stream: StreamRecord, lineages: Mapping[str, str], stages: Sequence[Stage]
) -> None:
    """On a thread of its own, since these stages go on while the store is down."""
    sources = {topic: lineages[topic.data_name] for topic in ALL_TOPICS if topic.data_name in lineages}
    run = Run.of(stream.camera, stream.stream, sources, stages)
    note = partial(provenance.note, parts.site, run, stages, now_ms())
    arguments = ("noting the stages' versions", note, parts.closing)
    threading.Thread(target=Health().persist, args=arguments, name="versions", daemon=True).start()
