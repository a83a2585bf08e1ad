"""Starts batch tasks' part of a process."""

from collections.abc import Iterator, Sequence

from roadmesh.mesh.parts import Parts


def servicers(parts: Parts, names: Sequence[str]) -> Iterator[object]:
    if "control" in names:
        from roadmesh.tasks.service import TaskService

        yield TaskService(parts.store, parts.config)


def start(parts: Parts, names: Sequence[str]) -> None:
    config = parts.config
    if "worker" in names:
        from roadmesh.tasks.execution import Executor
        from roadmesh.tasks.worker import Worker

        worker = Worker(parts.store, config, Executor(parts.store, config, parts.models))
        parts.open.callback(worker.close)
        parts.start("the tasks", worker.run)
    if parts.live_lags and config.tasks.give_way_lag_s:
        from roadmesh.tasks.giving_way import LOOK_EVERY_S, Lookout

        lookout = Lookout(parts.site.shelves, parts.live_lags, config.tasks.give_way_lag_s)
        parts.repeat("telling tasks of live video's lag", lookout.look, LOOK_EVERY_S)
