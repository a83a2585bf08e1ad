"""What each stage has done, for Prometheus."""

import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from prometheus_client import REGISTRY, Counter, Histogram
from prometheus_client.core import CounterMetricFamily
from prometheus_client.registry import Collector

from roadmesh.runtime.stage import Moment
from roadmesh.runtime.topics import Record
from roadmesh.v1 import records_pb2 as pb

_STATUSES = {
    pb.FRAME_STATUS_ANALYSED: "analysed",
    pb.FRAME_STATUS_UNCHANGED: "unchanged",
    pb.FRAME_STATUS_GAP: "gap",
}
_FRAMES = Counter("roadmesh_stage_frames", "Sampled frames that have passed a stage.", ["stage", "status"])
_RECORDS = Counter("roadmesh_stage_records", "Records that a stage took and made.", ["stage", "direction"])
_DEAD_LETTERS = Counter("roadmesh_stage_dead_letters", "Records committed as dead letters.", ["stage"])
_BATCH_SIZE = Histogram(
    "roadmesh_stage_batch_size", "The moments in a batch.", ["stage"], buckets=(1, 2, 4, 8, 16, 32, 64, 256)
)
_BATCH_SECONDS = Histogram(
    "roadmesh_stage_batch_seconds",
    "The time that a stage took for a batch.",
    ["stage"],
    buckets=(0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30),
)


class Stopwatch:
    """The time that all threads have spent in its `with` block, also those that are still there.

    It counts in integers, since Prometheus takes the least fall by rounding for a restart.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._inside = self._balance_ns = 0

    def __enter__(self) -> None:
        with self._lock:
            self._inside += 1
            self._balance_ns -= time.monotonic_ns()

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            self._balance_ns += time.monotonic_ns()

    @property
    def seconds(self) -> float:
        with self._lock:
            return (self._balance_ns + self._inside * time.monotonic_ns()) / 1e9


class StageMeter:
    """All of a stage's streams share one."""

    def __init__(self, stage: str) -> None:
        self.busy, self.streams = Stopwatch(), Stopwatch()
        self.dead_letters = _DEAD_LETTERS.labels(stage)
        self._frames = {status: _FRAMES.labels(stage, word) for status, word in _STATUSES.items()}
        self._in, self._out = _RECORDS.labels(stage, "in"), _RECORDS.labels(stage, "out")
        self._size, self._seconds = _BATCH_SIZE.labels(stage), _BATCH_SECONDS.labels(stage)

    def note_batch(self, batch: Sequence[Moment], output: Sequence[Record[Any]], seconds: float) -> None:
        self._size.observe(len(batch))
        self._seconds.observe(seconds)
        self._in.inc(sum(len(moment.records) for moment in batch))
        self._out.inc(len(output))

    def note_frames(self, markers: Iterable[pb.Marker | None]) -> None:
        for marker in markers:
            if marker and marker.kind == pb.Marker.KIND_END_OF_FRAME and marker.status in self._frames:
                self._frames[marker.status].inc()


_meters: dict[str, StageMeter] = {}


def meter_of(stage: str) -> StageMeter:
    """The stage's series exist from the first call."""
    return _meters.get(stage) or _meters.setdefault(stage, StageMeter(stage))


class _Stopwatches(Collector):
    def collect(self) -> Iterator[CounterMetricFamily]:
        busy = CounterMetricFamily("roadmesh_stage_busy_seconds", "Time in batches.", labels=["stage"])
        streams = CounterMetricFamily("roadmesh_stage_stream_seconds", "Time with streams.", labels=["stage"])
        for stage, meter in list(_meters.items()):
            busy.add_metric([stage], meter.busy.seconds)
            streams.add_metric([stage], meter.streams.seconds)
        yield from (busy, streams)


REGISTRY.register(_Stopwatches())
