"""Feeds one stage: joins its inputs, batches them, and turns its failures into dead letters."""

import logging
import time
from collections.abc import Iterator, Sequence
from typing import Any

from roadmesh.domain.errors import UnavailableError
from roadmesh.runtime import wire
from roadmesh.runtime.disk import DiskFullError, is_no_room
from roadmesh.runtime.join import Join
from roadmesh.runtime.log import Entry
from roadmesh.runtime.meters import meter_of
from roadmesh.runtime.stage import Moment, Stage
from roadmesh.runtime.threads import StoppedError
from roadmesh.runtime.topics import Record
from roadmesh.v1 import records_pb2 as pb

logger = logging.getLogger(__name__)


class Worker:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self._join = Join(stage.inputs)
        self._batch: list[Moment] = []
        self._meter = meter_of(stage.name)
        self._framed = next((topic for topic in stage.outputs if topic.framed), None)

    def feed(self, records: Sequence[Record[Any]]) -> Iterator[list[Record[Any]]]:
        """The output of each batch that these records fill. Other topics' records are passed over."""
        for record in records:
            if record.topic not in self.stage.inputs:
                continue
            for moment in self._join.add(record.topic, record):
                self._batch.append(moment)
                if len(self._batch) >= self.stage.batch_size or moment.is_signal:
                    yield self.flush()

    def flush(self) -> list[Record[Any]]:
        batch, self._batch = self._batch, []
        if not batch:
            return []
        began_s = time.monotonic()
        with self._meter.busy:
            output = self._process(batch)
        last = batch[-1]
        if last.marker is not None and last.is_signal:
            output += [topic.marker(last.time_ms, last.marker) for topic in self.stage.outputs]
        self._meter.note_batch(batch, output, time.monotonic() - began_s)
        framed = [record for record in output if record.topic is self._framed] if self._framed else batch
        self._meter.note_frames(item.marker for item in framed)
        return output

    def snapshot(self) -> bytes:
        if self._batch or not self._join.is_empty:
            raise RuntimeError(f"a stage before {self.stage.name} left a frame open at a checkpoint")
        return self.stage.snapshot()

    def _process(self, batch: Sequence[Moment]) -> list[Record[Any]]:
        try:
            return list(self.stage.process(batch))
        except (UnavailableError, MemoryError, StoppedError):
            raise
        except Exception as error:
            if is_no_room(error):
                raise DiskFullError(f"{self.stage.name} cannot write: {error}") from error
            if len(batch) > 1:
                return [record for moment in batch for record in self._process([moment])]
            if batch[0].is_last:
                raise  # Moving on would lose what the stage still holds.
            return self._give_up(batch[0], f"{type(error).__name__}: {error}")

    def _give_up(self, moment: Moment, reason: str) -> list[Record[Any]]:
        """Dead letters, and a gap in place of the frame, so that later joins do not wait for it."""
        logger.debug("%s failed at %d", self.stage.name, moment.time_ms, exc_info=True)
        output: list[Record[Any]] = [
            wire.dead_letter(self._kept(record), self.stage.key, reason, moment.time_ms)
            for record in moment.records
        ]
        if moment.is_frame:
            framed = (topic for topic in self.stage.outputs if topic.framed)
            output += [topic.end_of_frame(moment.time_ms, pb.FRAME_STATUS_GAP) for topic in framed]
        return output

    def _kept(self, record: Record[Any]) -> Entry:
        if record.topic.bulky and not self.stage.logs_video:
            return Entry(record.topic, record.key, b"", record.offset)
        return wire.encode(record)
