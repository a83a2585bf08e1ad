"""Raises one alert for each episode of a problem, however many processes look and wherever one dies.

All open episodes are one value that is swapped. An alert's id is stored before it is raised, and the log
takes each id once.
"""

import json
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from roadmesh.config import Config
from roadmesh.control.health.disks import disks, is_full
from roadmesh.control.health.findings import Finding, findings, pace
from roadmesh.domain.digest import digest
from roadmesh.domain.enums import enum_word
from roadmesh.domain.times import now_ms
from roadmesh.runtime.registry import Registry
from roadmesh.store import Store
from roadmesh.store.search import Search
from roadmesh.v1.alerts_pb2 import Alert, Audience
from roadmesh.v1.monitor_pb2 import CameraHealth, Problem

_PLACE = ("health", "episodes")
_LONGEST_ROUND_S = 30
_MOST_AT_ONCE = 20
"""When a switch fails, one alert for its hundred cameras says more than a hundred do."""
_MINUTE_MS, _HOUR_MS = 60_000, 3_600_000
# How long a problem must be gone for its episode to end. Figures near their limit cross it again and again.
_OVER_AFTER_MS = {
    Problem.KIND_CAMERA_DOWN: 5 * _MINUTE_MS,
    Problem.KIND_VIEW_COVERED: 5 * _MINUTE_MS,
    Problem.KIND_VIEW_CHANGED: 5 * _MINUTE_MS,
    Problem.KIND_FALLING_BEHIND: 30 * _MINUTE_MS,
    Problem.KIND_SMALL_PLATES: 72 * _HOUR_MS,
    Problem.KIND_FEW_READS: 72 * _HOUR_MS,
    Problem.KIND_LOW_DISK: 24 * _HOUR_MS,
}


RaiseAll = Callable[[Iterable[tuple[Alert, Sequence[bytes]]]], object]
"""Each alert is given with its crops."""


class _Episode(NamedTuple):
    kind: "Problem.Kind"
    began_ms: int
    gone_ms: int = 0
    alert: str = ""
    is_raised: bool = False


class _Case(NamedTuple):
    problem: Problem
    camera: Finding | None = None


class HealthAlerts:
    def __init__(self, store: Store, registry: Registry, config: Config, raise_all: RaiseAll) -> None:
        self._store, self._registry, self._config, self._raise_all = store, registry, config, raise_all
        self.every_s = min(config.health.alert_after_s / 2, _LONGEST_ROUND_S)

    def check(self) -> None:
        """Call it every `every_s`."""
        stored = self._store.shelves.get(*_PLACE)
        old = (
            {key: _Episode(*one) for key, one in json.loads(zlib.decompress(stored)).items()}
            if stored
            else {}
        )
        cases = dict(self._cases())
        new = _named(_advanced(old, cases), cases, round(self._config.health.alert_after_s * 1000))
        if new != old and not self._store.shelves.swap(*_PLACE, stored, stored := _packed(new)):
            return  # Another process has just done the same.
        due: dict[str, list[str]] = defaultdict(list)
        for key, episode in new.items():
            if episode.alert and not episode.is_raised and key in cases:
                due[episode.alert].append(key)
        if due:
            self._raise_all((_alert(id, [cases[key] for key in keys]), ()) for id, keys in due.items())
            raised = {key: new[key]._replace(is_raised=True) for keys in due.values() for key in keys}
            self._store.shelves.swap(*_PLACE, stored, _packed(new | raised))

    def _cases(self) -> Iterator[tuple[str, _Case]]:
        measured = disks(self._store, self._config)
        cameras = findings(self._store, self._config, self._registry.cameras(), Search(), is_full(measured))
        if (speed := pace(cameras, self._config)).HasField("problem"):
            yield "pace", _Case(speed.problem)
        for disk in measured:
            if disk.HasField("problem"):  # Being full is news, also after a warning.
                yield f"disk/{is_full([disk])}/{disk.name}", _Case(disk.problem)
        for camera in cameras:
            for problem in camera.problems:
                # A view that changes again soon after it was accepted is news too.
                occasion = camera.quality.changed_ms if problem.kind == Problem.KIND_VIEW_CHANGED else ""
                yield f"{problem.kind}/{occasion}/{camera.health.camera}", _Case(problem, camera)


def _advanced(old: Mapping[str, _Episode], cases: Mapping[str, _Case]) -> dict[str, _Episode]:
    now, new = now_ms(), {}
    for key, case in cases.items():
        new[key] = old[key]._replace(gone_ms=0) if key in old else _Episode(case.problem.kind, now)
    for key, episode in old.items():
        gone_ms = episode.gone_ms or now
        if key not in cases and episode.alert and now - gone_ms < _OVER_AFTER_MS[episode.kind]:
            new[key] = episode._replace(gone_ms=gone_ms)
    return new


def _named(episodes: dict[str, _Episode], cases: Mapping[str, _Case], after_ms: int) -> dict[str, _Episode]:
    """Gives an alert's id to those that have lasted."""
    now, ripe = now_ms(), defaultdict(list)
    for key, episode in episodes.items():
        if not episode.alert and now - episode.began_ms >= after_ms:
            camera = cases[key].camera
            ripe[episode.kind if camera and not camera.recording else key].append(key)
    for keys in ripe.values():
        for key in keys:
            first = keys[0] if len(keys) > _MOST_AT_ONCE else key
            episodes[key] = episodes[key]._replace(alert=digest("health", first, episodes[first].began_ms))
    return episodes


def _alert(id: str, cases: Sequence[_Case]) -> Alert:
    problem, camera = cases[0]
    name = enum_word(Problem.Kind, problem.kind)
    alert = Alert(id=id, kind=Alert.KIND_HEALTH, name=name, summary=problem.summary, time_ms=now_ms())
    alert.values["advice"] = problem.advice
    if len(cases) > 1:
        names = [case.camera.health.camera for case in cases[:_MOST_AT_ONCE] if case.camera]
        alert.summary = f"{len(cases):,} cameras have the same problem at once: {name}."
        alert.values.update({"count": len(cases), "cameras": names})
    elif camera:
        _place(alert, camera.health)
        if camera.recording and problem.kind != Problem.KIND_CAMERA_DOWN:  # Old footage pages nobody.
            alert.recording, alert.time_ms = camera.recording, camera.quality.time_ms
    return alert


def _place(alert: Alert, health: CameraHealth) -> None:
    """It is then for whoever may see the camera. The others are for admins."""
    alert.camera = health.camera
    alert.audience.CopyFrom(Audience(everyone=True))
    if health.HasField("position"):
        alert.position.CopyFrom(health.position)


def _packed(episodes: Mapping[str, _Episode]) -> bytes:
    return zlib.compress(json.dumps(episodes).encode())
