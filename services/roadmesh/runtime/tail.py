"""Follows one topic of every camera from now on, from outside the stages."""

import time
from collections.abc import Generator
from pathlib import Path
from typing import Any, NamedTuple

from roadmesh.runtime import wire
from roadmesh.runtime.sqlite_log import SqliteLog
from roadmesh.runtime.topics import Record, Topic

_POLL_S = 0.1


class Tailed(NamedTuple):
    camera: str
    stream: str
    record: Record[Any]


def sqlite_tail(data_dir: Path, topic: Topic[Any]) -> Generator[list[Tailed], None, None]:
    """The first list comes at once, and is empty. So is any after which it has waited for more."""
    with SqliteLog(data_dir) as log:
        places = log.lengths(topic)
        yield []
        while True:
            found = []
            lengths = log.lengths(topic)
            places = {run: min(places.get(run, 0), length) for run, length in lengths.items()}
            for run, length in lengths.items():
                if places[run] < length and (entries := log.fetch_at(run, topic, places[run])):
                    places[run] = entries[-1].offset + 1
                    found += [Tailed(run.camera, run.id, wire.decode(entry)) for entry in entries]
            if not found:
                time.sleep(_POLL_S)
            yield found
