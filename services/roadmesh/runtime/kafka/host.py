"""Runs a role over the streams of each place that this replica has been given."""

import logging
import threading
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing, suppress
from functools import partial

from roadmesh.domain.errors import UnavailableError
from roadmesh.runtime.context import work_on
from roadmesh.runtime.crew import Crew
from roadmesh.runtime.health import Health
from roadmesh.runtime.kafka.admin import Admin
from roadmesh.runtime.kafka.backlog import Backlog
from roadmesh.runtime.kafka.directory import INGEST, Listing, Place
from roadmesh.runtime.kafka.log import KafkaLog
from roadmesh.runtime.kafka.membership import Membership
from roadmesh.runtime.kafka.strays import Strays
from roadmesh.runtime.lag import MEASURE_EVERY_S, Lag
from roadmesh.runtime.log import Run
from roadmesh.runtime.role import Role, checkpoint_s, due
from roadmesh.runtime.runner import Group, run_groups
from roadmesh.v1.mesh_pb2 import StreamRecord

_POLL_S = 0.25

logger = logging.getLogger(__name__)


class Host:
    """A role goes by its first stage's name, so a fused replica and a split one never share a place."""

    def __init__(self, admin: Admin, role: Role, health: Health) -> None:
        self._admin, self._role, self._health = admin, role, health
        self.name = role.names[0]
        self._title = "+".join(role.names)
        self._passed_over: set[str] = set()
        self._logs: dict[Place, KafkaLog] = {}
        self._lags: dict[Place, Lag] = {}
        self._live = Backlog(admin, self.name, role.inputs)

    def lags(self, places: Callable[[], Iterable[Place]]) -> list[Lag]:
        """As last measured. Any thread may ask."""
        return [self._lags.get(place, Lag()) for place in places()]

    def live_lag(self) -> Lag:
        """Of live streams, measured now, less the role's rest. For one thread."""
        lags = []
        for log in list(self._logs.values()):
            mine = (item for item in list(log.directory.listings.items()) if self._is_mine(item[1]))
            lags.append(self._live.measure(log, [i for i in mine if not i[1].records[INGEST].recordings]))
        lag = Lag.total(lags)
        return Lag(lag.records, max(lag.seconds - self._role.rest_s, 0))

    def measure_lags(self, stop: threading.Event, working: Callable[[], None]) -> None:
        """On a thread of its own, which no stage and no store can hold up."""
        with closing(Backlog(self._admin, self.name, self._role.inputs)) as backlog:
            while not stop.wait(MEASURE_EVERY_S):
                for place, log in list(self._logs.items()):
                    mine = [item for item in list(log.directory.listings.items()) if self._is_mine(item[1])]
                    with suppress(UnavailableError):  # Kafka's own check reports it.
                        if not stop.is_set():
                            self._lags[place] = backlog.measure(log, mine)
                working()

    def run(self, membership: Membership, stop: threading.Event, working: Callable[[], None]) -> None:
        working()
        with closing(self._live), Crew[Place](self._health, stop) as crew:
            while not stop.wait(_POLL_S):
                places, running = membership.used(), crew.running()
                for place in running - places:
                    crew.dismiss(place)
                    self._lags.pop(place, None)
                for place in places - running:
                    crew.start(place, self._subject(place), partial(self.serve, place))

    def serve(self, place: Place, stop: threading.Event) -> None:
        """Raises UnavailableError once it has lost the right to write there."""
        with KafkaLog(self._admin, place) as log, Crew[str](self._health, stop) as crew, ExitStack() as end:
            strays = Strays(log, self.name, self._role.inputs)
            log.directory.catch_up()  # The last owner is now fenced, so this has all that it wrote.
            self._health.clear(self._subject(place))
            self._logs[place] = log
            end.callback(self._logs.pop, place)
            changed, before, note_waiting = True, set[str](), self._role.waiting()
            unfinished: list[StreamRecord] = []
            while not stop.is_set():
                if log.failure:
                    raise UnavailableError(log.failure)
                running = crew.running()
                if changed or running != before:
                    listings = log.directory.listings.values()
                    unfinished = [listing.records[INGEST] for listing in listings if self._is_mine(listing)]
                    self._start_due(log, crew, running, unfinished)
                with suppress(UnavailableError):  # The streams report it, and keep their place meanwhile.
                    note_waiting(unfinished)
                strays.sweep()
                changed, before = log.directory.follow(_POLL_S), running

    def _start_due(
        self, log: KafkaLog, crew: Crew[str], running: set[str], unfinished: list[StreamRecord]
    ) -> None:
        listings = log.directory.listings

        def is_ready(stream: StreamRecord) -> bool:
            saved, listing = log.own(self.name).checkpoint(stream.stream), listings[stream.stream]
            has_inputs = all(listing.maker(topic.data_name) for topic in self._role.inputs)
            return has_inputs and not (saved and saved.finished)

        for stream in due(unfinished, running, is_ready):
            subject = f"{self._title} of camera {stream.camera!r}, stream {stream.stream[:8]}"
            working = partial(self._health.clear, subject)
            crew.start(
                stream.stream, subject, partial(self._follow, log, stream, listings[stream.stream], working)
            )

    def _is_mine(self, listing: Listing) -> bool:
        if INGEST not in listing.records or listing.is_finished_by(self.name):
            return False
        for record in listing.records.values():
            if list(record.stages) != self._role.names and set(record.stages) & set(self._role.names):
                is_stuck = record.stages[0] == self.name and record.state == StreamRecord.STATE_OPEN
                if is_stuck and record.stream not in self._passed_over:
                    self._passed_over.add(record.stream)
                    logger.warning(
                        "Camera %r has a stream that only `roadmesh serve %s` can go on with",
                        record.camera,
                        ",".join(record.stages),
                    )
                return False
        return True

    def _follow(
        self,
        log: KafkaLog,
        stream: StreamRecord,
        listing: Listing,
        working: Callable[[], None],
        stop: threading.Event,
    ) -> None:
        work_on(camera=stream.camera, stream=stream.stream, stage=self._title)
        role = self._role
        lineages = {t: output.lineage for t in role.inputs if (output := listing.output(t.data_name))}
        stages = role.build(stream, {topic.data_name: lineage for topic, lineage in lineages.items()})
        run = Run.of(stream.camera, stream.stream, lineages, stages)
        log.announce(run, role.names, role.outputs)
        group = Group(
            self.name, stages, exported=role.exported, on_commit=lambda _: working(), rest_s=role.rest_s
        )
        run_groups(log, run, [group], checkpoint_s(stream), until=stop)

    def _subject(self, place: Place) -> str:
        return f"{self._title} of partition {place}"
