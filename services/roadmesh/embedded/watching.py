"""The stages that read the `objects` topic."""

from collections.abc import Callable, Collection, Sequence

from roadmesh.runtime.log import Checkpoint
from roadmesh.runtime.runner import Group
from roadmesh.runtime.stage import Stage
from roadmesh.watch.road.stage import RoadStage
from roadmesh.watch.standing.stage import WatchStage
from roadmesh.watch.standing.watcher import Watcher

WATCHING: Sequence[type[Stage]] = (WatchStage, RoadStage)
REST_S = 2.0
"""Between their commits. An alert does not wait for one, and long windows make large snapshots."""


def watch_stages(watcher: Watcher, camera: str, stream: str, files: Collection[str] = ()) -> list[Stage]:
    """`files` are the stream's recordings, if it is not live."""
    road = RoadStage(watcher.store, watcher.config, watcher.raiser, camera, stream, files)
    return [WatchStage(watcher, camera, stream, files), road]


def watch_group(stages: Sequence[Stage], on_commit: Callable[[Checkpoint], None] = lambda _: None) -> Group:
    return Group(WatchStage.name, stages, on_commit=on_commit, rest_s=REST_S)
