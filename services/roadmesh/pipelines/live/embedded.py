"""Without Kafka: the upstream that is the relay and the SQLite log."""

import time
from collections.abc import Generator
from typing import Any

from roadmesh.domain.times import now_ms
from roadmesh.pipelines.live.relay import Relay
from roadmesh.pipelines.live.upstream import Stream
from roadmesh.runtime.log import Entry, Run
from roadmesh.runtime.sqlite_log import SqliteLog
from roadmesh.runtime.topics import SEGMENTS, Topic

VISION_GROUP = "vision"
_QUIET_S = 5
_LOGGED_WITHIN_MS = 600_000


class EmbeddedUpstream:
    def __init__(self, relay: Relay, log: SqliteLog) -> None:
        self._relay, self._log = relay, log

    def streams(self) -> list[Stream]:
        """After a change of settings, a live stream goes on as another run, and the first never ends."""
        latest: dict[str, Stream] = {}
        for id, record in self._relay.streams().items():
            if record.stream in latest:
                self._relay.drop(latest[record.stream].id)
            latest[record.stream] = Stream(id, record)
        return list(latest.values())

    def entries(self, stream: Stream, topic: Topic[Any], offset: int) -> Generator[Entry | None, None, None]:
        run, is_over, look_at_s = _run(stream), False, time.monotonic() + _QUIET_S
        while True:
            is_video = topic is SEGMENTS
            entries = (
                self._relay.fetch(stream.id, offset) if is_video else self._log.fetch(run, topic, offset)
            )
            yield from entries
            if entries:
                offset, look_at_s = entries[-1].offset + 1, time.monotonic() + _QUIET_S
            elif is_over:
                return
            else:
                if time.monotonic() >= look_at_s:
                    is_over, look_at_s = self._is_over(stream), time.monotonic() + _QUIET_S
                yield None

    def offset_at(self, stream: Stream, topic: Topic[Any], written_ms: int) -> int:
        if topic is SEGMENTS:
            return written_ms * 1000
        return self._log.offset_at(_run(stream), topic, written_ms // 1000)

    def release(self, stream: Stream, before_ms: int | None) -> None:
        if before_ms is None:
            self._relay.drop(stream.id)
        else:
            self._relay.release(stream.id, before_ms)

    def _is_over(self, stream: Stream) -> bool:
        """The built-in pipeline has finished it, perhaps so long ago that the log has forgotten it."""
        if checkpoint := self._log.checkpoint(_run(stream), VISION_GROUP):
            return checkpoint.finished
        record = self._relay.stream(stream.id)
        return record is None or now_ms() - record.written_ms > _LOGGED_WITHIN_MS


def _run(stream: Stream) -> Run:
    lineages = {name: output.lineage for name, output in stream.record.outputs.items()}
    return Run(stream.record.camera, stream.record.stream, lineages)
