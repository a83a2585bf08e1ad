"""Without Kafka: copies subscribed cameras' video to the relay as the built-in pipeline reads it."""

import threading
from collections.abc import Callable, Generator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from typing import Any, Self

from roadmesh.config import Config
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.domain.times import now_ms
from roadmesh.pipelines.live.relay import Relay, path_of
from roadmesh.pipelines.live.roster import MAX_AGE_S, Rosters
from roadmesh.pipelines.live.upstream import is_last
from roadmesh.runtime.health import Health
from roadmesh.runtime.log import Run
from roadmesh.runtime.source import Source
from roadmesh.runtime.topics import SEGMENTS, Record
from roadmesh.store import Store
from roadmesh.v1.mesh_pb2 import StreamRecord

_SUBJECT = "the video for subscribed pipelines"


class Tee:
    """Any thread may call it. No fault of its own stops the built-in pipeline."""

    def __init__(self, store: Store, config: Config, health: Health) -> None:
        self._config, self._health, self._rosters = config, health, Rosters(store, config)
        self._open, self._opening = ExitStack(), threading.Lock()
        self._relay: Relay | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    def keep_up(self, max_age_s: float = MAX_AGE_S) -> None:
        """Call it often, and with 0 before a stream begins. Copying itself never waits for the store."""
        with suppress(UnavailableError):  # The store's own check reports it.
            self._rosters.recent(max_age_s)

    def expire(self) -> None:
        if path_of(self._config).exists():
            self._use(Relay.expire)

    def copying(self, source: Source, stream: StreamRecord, run: Run) -> Source:
        outputs = {name: StreamRecord.Output(lineage=lineage) for name, lineage in run.lineages.items()}
        listed = StreamRecord(outputs=outputs)
        listed.MergeFrom(stream)
        listed.state = StreamRecord.STATE_OPEN

        def copy(segment: Record[Any]) -> None:
            if self._rosters.last.of_stream(stream):
                listed.reached_ms, listed.written_ms = segment.time_ms, now_ms()
                if is_last(segment):
                    listed.state = StreamRecord.STATE_ENDED
                self._use(lambda relay: relay.add(run.id, listed, segment))

        return _Copying(source, copy)

    def _use(self, action: Callable[[Relay], None]) -> None:
        try:
            with self._opening:
                self._relay = self._relay or self._open.enter_context(Relay(self._config))
            action(self._relay)
        except (UnavailableError, InputError) as error:
            self._health.notice(_SUBJECT, f"{_SUBJECT} cannot be kept: {error}")
        else:
            self._health.notice(_SUBJECT, None)


@dataclass(frozen=True)
class _Copying:
    source: Source
    copy: Callable[[Record[Any]], None]
    topic = SEGMENTS

    def read(self, offset: int) -> Generator[Record[Any] | None, None, None]:
        with closing(self.source.read(offset)) as records:
            for record in records:
                if record and record.topic is SEGMENTS:
                    self.copy(record)
                yield record
