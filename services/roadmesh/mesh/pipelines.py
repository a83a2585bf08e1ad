"""Pipelines as services: control answers for them, and the worker runs their subscriptions."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from roadmesh.domain.errors import UnavailableError
from roadmesh.mesh.parts import Parts


def servicers(parts: Parts, names: Sequence[str]) -> Iterator[object]:
    if "control" in names:
        from roadmesh.pipelines.service import PipelineService

        yield PipelineService(parts.store, parts.registry, parts.config, parts.closing)


def start(parts: Parts, names: Sequence[str]) -> None:
    if "worker" not in names:
        return
    from roadmesh.pipelines.live.meters import lag
    from roadmesh.pipelines.live.roster import MAX_AGE_S, Rosters

    config, store, rosters = parts.config, parts.store, Rosters(parts.store, parts.config)
    kafka = (parts.admin, parts.registry) if config.kafka else None

    def work(stop: threading.Event, working: Callable[[], None]) -> None:
        """Until the first subscription it imports, opens and joins nothing."""
        while not rosters.last.cameras:
            if stop.wait(MAX_AGE_S):
                return
            working()
            with suppress(UnavailableError):  # The store's own check reports it.
                rosters.recent()
        from roadmesh.pipelines.live.worker import Worker

        worker = Worker(store, config, rosters, lambda: parts.models, parts.health)
        if kafka:
            worker.run_on_kafka(*kafka, stop, working)
        else:
            worker.run_embedded(stop, working)

    parts.live_lags.append(lag)
    parts.start("the subscriptions", work)
