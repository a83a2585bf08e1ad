"""Gives each subscription the streams of its camera, embedded or in the places that this replica holds."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from filelock import FileLock, Timeout

from roadmesh.config import Config
from roadmesh.domain.errors import UnavailableError
from roadmesh.inference.models import Models
from roadmesh.pipelines.live.embedded import EmbeddedUpstream
from roadmesh.pipelines.live.following import Following
from roadmesh.pipelines.live.on_kafka import KafkaUpstream
from roadmesh.pipelines.live.relay import Relay
from roadmesh.pipelines.live.reporting import Reporter
from roadmesh.pipelines.live.roster import MAX_AGE_S, Roster, Rosters, Standing
from roadmesh.pipelines.live.upstream import Stream, Upstream
from roadmesh.runtime.crew import Crew
from roadmesh.runtime.health import Health
from roadmesh.runtime.kafka.admin import Admin
from roadmesh.runtime.kafka.directory import Place
from roadmesh.runtime.kafka.log import KafkaLog
from roadmesh.runtime.kafka.membership import Membership
from roadmesh.runtime.registry import Registry
from roadmesh.runtime.sqlite_log import SqliteLog
from roadmesh.store import Store
from roadmesh.store.results import Results

GROUP = "worker"
_POLL_S = 0.25


@dataclass(frozen=True)
class Worker:
    store: Store
    config: Config
    rosters: Rosters
    models: Callable[[], Models]
    health: Health

    def run_embedded(self, stop: threading.Event, working: Callable[[], None]) -> None:
        """Of several on one data folder, one works and the others stand by."""
        lock = FileLock(self.config.data / "worker.lock")
        while not stop.is_set():
            with (
                suppress(Timeout),
                lock.acquire(_POLL_S),
                Relay(self.config) as relay,
                SqliteLog(self.config.data) as log,
            ):
                self._serve(EmbeddedUpstream(relay, log), working, stop)

    def run_on_kafka(
        self, admin: Admin, registry: Registry, stop: threading.Event, working: Callable[[], None]
    ) -> None:
        membership, subject = Membership(admin, registry, GROUP), f"Kafka's group of {GROUP}"
        with Crew[str](self.health, stop) as joined, Crew[Place](self.health, stop) as crew:
            joined.start(GROUP, subject, partial(membership.run, working=partial(self.health.clear, subject)))
            while not stop.wait(_POLL_S):
                cameras, running = registry.cameras(), crew.running()
                subscribed = {Place.of(cameras[id]) for id in self._roster().cameras if id in cameras}
                places = membership.used() & subscribed
                for place in running - places:
                    crew.dismiss(place)
                for place in places - running:
                    crew.start(place, _subject(place), partial(self._serve_place, admin, place))
                working()

    def _serve_place(self, admin: Admin, place: Place, stop: threading.Event) -> None:
        with KafkaLog(admin, place) as log:
            self._serve(KafkaUpstream(admin, log), partial(self.health.clear, _subject(place)), stop)

    def _serve(self, upstream: Upstream, working: Callable[[], None], stop: threading.Event) -> None:
        with Crew[str](self.health, stop) as crew:
            dispatch = _Dispatch(self, upstream, crew)
            while not stop.wait(_POLL_S):
                with suppress(UnavailableError):  # The checks of the store and Kafka report it.
                    dispatch.turn()
                working()

    def _roster(self) -> Roster:
        with suppress(UnavailableError):
            self.rosters.recent()
        return self.rosters.last


class _Dispatch:
    def __init__(self, worker: Worker, upstream: Upstream, crew: Crew[str]) -> None:
        self._worker, self._upstream, self._crew = worker, upstream, crew
        self._results = Results(worker.store.shelves, worker.config)
        self._reporter = Reporter(worker.store.shelves, worker.config)
        self._followings: dict[str, Following] = {}
        self._listed: set[str] = set()
        self._settled: set[str] = set()

    def turn(self) -> None:
        streams = self._upstream.streams()
        listed = {stream.id for stream in streams}
        # A new stream may be for a subscription that is newer than the roster.
        roster = self._worker.rosters.recent(MAX_AGE_S if listed <= self._listed else 0)
        self._listed, self._settled = listed, self._settled & listed
        running, followed, busy = self._crew.running(), set[str](), set[str]()
        for stream in (stream for stream in streams if stream.id not in self._settled):
            pending = [one for one in roster.of_stream(stream.record) if self._is_pending(one, stream)]
            wanted = [one for one in pending if self._reporter.is_due(one, stream)]
            if stream.record.recordings or not stream.is_open:
                # Each takes its backlog in turn, and so a slow one keeps no other waiting.
                wanted = [one for one in wanted if one.stored.id not in busy]
                busy.update(one.stored.id for one in wanted if not stream.is_open)
            if wanted:
                self._follow(stream, wanted, len(wanted) == len(pending), stream.id in running)
                followed.add(stream.id)
            elif not pending:
                self._upstream.release(stream, None)
                self._settled.update([] if stream.is_open else [stream.id])
        for id in self._followings.keys() - followed:
            del self._followings[id]
            if id in running:
                self._crew.dismiss(id)
        self._reporter.forget_all_but(listed - self._settled)

    def _is_pending(self, standing: Standing, stream: Stream) -> bool:
        is_past = not stream.is_open and stream.record.written_ms < standing.began_ms
        return not (is_past or self._reporter.is_done(standing, stream))

    def _follow(self, stream: Stream, wanted: list[Standing], is_all: bool, is_running: bool) -> None:
        if not is_running:
            new = Following(self._upstream, stream, self._results, self._worker.models, self._reporter)
            subject = (
                f"the subscriptions of camera {stream.record.camera!r}, stream {stream.record.stream[:8]}"
            )
            self._followings[stream.id] = new
            self._crew.start(
                stream.id, subject, partial(new.run, partial(self._worker.health.clear, subject))
            )
        if following := self._followings.get(stream.id):
            following.stream, following.wanted = stream, wanted
            following.is_all = is_all and not stream.record.recordings


def _subject(place: Place) -> str:
    return f"the subscriptions of partition {place}"
