"""The embedded server's lag, from its checkpoints, so that it does not need the stages to run."""

from collections.abc import Iterable, Mapping

from roadmesh.ingest.spool import Spool
from roadmesh.runtime.lag import Lag
from roadmesh.runtime.log import Run
from roadmesh.runtime.sqlite_log import SqliteLog
from roadmesh.runtime.topics import OBJECTS, SEGMENTS, SIGHTINGS
from roadmesh.v1.mesh_pb2 import StreamRecord

VISION_GROUP = "vision"
FIRST_STAGES = ("decode", "index", "watch")


def measure(spool: Spool, log: SqliteLog, runs: Mapping[str, Run]) -> dict[str, Lag]:
    """By each group's first stage. `runs` are those of the spool's streams that have begun."""
    return _measure(spool, log, runs, spool.streams())


def live_lag(spool: Spool, log: SqliteLog, runs: Mapping[str, Run]) -> Lag:
    """Of live streams, up to the store. Watch is left out, because it rests between its commits."""
    lags = _measure(spool, log, runs, [stream for stream in spool.streams() if not stream.recordings])
    return Lag.total([lags["decode"], lags["index"]])


def _measure(
    spool: Spool, log: SqliteLog, runs: Mapping[str, Run], streams: Iterable[StreamRecord]
) -> dict[str, Lag]:
    decode, index, watch = [], [], []
    for stream in streams:
        run = runs.get(stream.stream)
        decode.append(spool.unread(stream.stream, log.offset(run, VISION_GROUP, SEGMENTS) if run else 0))
        if run:
            index.append(log.unread(run, SIGHTINGS, log.offset(run, "index", SIGHTINGS)))
            watch.append(log.unread(run, OBJECTS, log.offset(run, "watch", OBJECTS)))
    return dict(zip(FIRST_STAGES, map(Lag.total, (decode, index, watch)), strict=True))
