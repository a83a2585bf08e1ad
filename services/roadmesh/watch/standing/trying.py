"""Tries a query on live video. It reads the `objects` topic for itself, so it raises no alert."""

import secrets
import threading
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial

from grpc import ServicerContext

from roadmesh.access.caller import caller
from roadmesh.access.gate import Gate
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.domain.plurals import counted
from roadmesh.runtime.join import Join
from roadmesh.runtime.tail import Tailed, sqlite_tail
from roadmesh.runtime.topics import OBJECTS
from roadmesh.v1 import watch_pb2 as pb
from roadmesh.watch import scenes
from roadmesh.watch.engine.engine import Engine
from roadmesh.watch.engine.network import Network
from roadmesh.watch.language.tree import Query
from roadmesh.watch.messages import to_match
from roadmesh.watch.sightings.found import Outcome
from roadmesh.watch.sightings.live import LiveSightings
from roadmesh.watch.standing import owners
from roadmesh.watch.standing.texts import for_streams, lists_in
from roadmesh.watch.standing.watcher import Watcher

SITE_TRIES, USER_TRIES = 8, 2
"""At once, in one process. Each reads every camera's objects."""
HEARTBEAT_S = 5.0
_REMEMBERED = 100_000

Tails = Callable[[], Generator[list[Tailed], None, None]]
"""Each call begins to follow the `objects` topic."""


class LiveTries:
    def __init__(self, watcher: Watcher, gate: Gate, tails: Tails | None) -> None:
        self._watcher, self._gate = watcher, gate
        self._tails = tails or partial(sqlite_tail, watcher.config.data, OBJECTS)
        self._open, self._lock = Counter[str](), threading.Lock()

    def responses(
        self, query: Query, camera: str | None, context: ServicerContext
    ) -> Iterator[pb.TryQueryResponse]:
        """The first comes once it is listening. A quiet try gets empty ones, for which its key is checked."""
        left, beat_s = query.limit, 0.0
        with self._seat(), closing(self._tails()) as tail:
            one = _Try(self._watcher, self._gate, query)
            for records in tail:
                if not context.is_active():
                    return
                matches = one.matches(r for r in records if camera in (None, r.camera))[:left]
                if left and not (left := left - len(matches)):
                    summary = f"It has reached its LIMIT of {counted(query.limit or 0, 'match', 'matches')}."
                    yield pb.TryQueryResponse(matches=matches, summary=summary)
                    return
                if matches or time.monotonic() >= beat_s:
                    yield pb.TryQueryResponse(matches=matches)
                    beat_s = time.monotonic() + HEARTBEAT_S

    @contextmanager
    def _seat(self) -> Iterator[None]:
        name = caller.get().name
        with self._lock:
            if self._open.total() >= SITE_TRIES or (
                self._open[name] >= USER_TRIES and not caller.get().is_admin
            ):
                raise UnavailableError(f"a user may have {USER_TRIES} live tries, and a server {SITE_TRIES}")
            self._open[name] += 1
        try:
            yield
        finally:
            with self._lock:
                self._open -= Counter([name])


@dataclass
class _Stream:
    engine: Engine
    lists_version: int
    join: Join = field(default_factory=lambda: Join([OBJECTS]))
    recording: str = ""


class _Try:
    def __init__(self, watcher: Watcher, gate: Gate, query: Query) -> None:
        self._watcher, self._gate, self._query = watcher, gate, query
        roster, key = watcher.rosters.fresh(), secrets.token_hex(12)
        self._network = Network({key: for_streams(query)}, roster.clock, roster.lists)
        self._sightings = LiveSightings(watcher.store, watcher.config, scope=key)
        self._streams: dict[str, _Stream] = {}
        self._given: dict[str, None] = {}

    def matches(self, records: Iterable[Tailed]) -> list[pb.Match]:
        lists, found = self._watcher.rosters.recent().lists, list[pb.Match]()
        for listed in lists_in(self._query):
            if not lists.is_usable_by(listed.watchlist, caller.get()):
                raise InputError(
                    f"the watchlist {listed.watchlist!r} has been removed, or is no longer shared"
                )
        for tailed in records:
            found += self._of_record(tailed, lists.version)
        self._sightings.close_windows(
            self._network, self._may_see, lambda outcome: found.extend(self._new(outcome))
        )
        return found

    def _of_record(self, tailed: Tailed, lists_version: int) -> Iterator[pb.Match]:
        camera, id, received = tailed
        if (stream := self._streams.get(id)) is None:
            stream = self._streams[id] = _Stream(Engine(self._network), lists_version)
        if stream.lists_version != lists_version:
            stream.lists_version = lists_version
            stream.engine.use(self._network)
        for moment in stream.join.add(OBJECTS, received):
            record = scenes.record_of(moment)
            if self._watcher.config.counts_only(camera):
                record = scenes.anonymous(record)
            if record.info.columns and record.info.origin.recording != stream.recording:
                stream.recording = record.info.origin.recording
                self._gate.grants.latest.fresh()  # A file is made private just before it is sent.
            if moment.is_last:
                del self._streams[id]
            if self._query.on_sightings:
                yield from self._new(
                    self._sightings.matches(self._network, camera, record.sightings, self._may_see)
                )
            elif self._may_see("", camera, stream.recording) and self._is_within_reach(record.time_ms):
                frame = scenes.observations(record, camera, self._watcher.layouts)
                matches = scenes.matches_at(stream.engine, moment, record, frame)
                _check(stream.engine.faults.values())
                yield from (to_match(self._query, match, camera) for match in matches)

    def _new(self, outcome: Outcome) -> Iterator[pb.Match]:
        _check(outcome.faults.values())
        for id, match in outcome.found:
            if id not in self._given and all(self._is_within_reach(seen.tick) for seen in match.objects):
                self._given[id] = None
                yield to_match(self._query, match)
        while len(self._given) > _REMEMBERED:
            del self._given[next(iter(self._given))]

    def _may_see(self, _: str, camera: str, recording: str) -> bool:
        return owners.may_see(caller.get(), self._gate.grants.latest.known(), camera, recording)

    def _is_within_reach(self, time_ms: int) -> bool:
        return (earliest_ms := self._gate.earliest_ms()) is None or time_ms >= earliest_ms


def _check(faults: Iterable[str]) -> None:
    for reason in faults:
        raise InputError(f"the query was stopped, because {reason}")
