"""Runs an engine over an event file."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from roadmesh.domain.errors import InputError
from roadmesh.domain.events import Event, read_events
from roadmesh.watch.engine.engine import Engine
from roadmesh.watch.observation import Match, Observation, observe


def frames_of(path: Path) -> Iterator[tuple[int, list[Observation]]]:
    """Those that have rows."""
    for frame, events in groupby(read_events(path), lambda event: event.frame):
        yield frame, [_observed(event, path) for event in events]


def matches_in(engine: Engine, frames: Iterable[tuple[int, Sequence[Observation]]]) -> Iterator[Match]:
    """The frames between these are empty. It stops reading once no query can match again."""
    previous = None
    for tick, observations in frames:
        for empty in range(tick if previous is None else previous + 1, tick):
            if not engine.counts_empty_frames:
                break
            yield from engine.frame(empty, ())
        yield from engine.frame(tick, observations)
        if engine.is_done:
            return
        previous = tick
    yield from engine.finish()


def _observed(event: Event, path: Path) -> Observation:
    if event.id is None:
        raise InputError(
            f"{path}: a row of frame {event.frame} has no id, and queries follow objects by their ids; "
            "`roadmesh track` can give them ids"
        )
    found = event.detection
    return observe(
        event.id,
        event.frame,
        found.label,
        found.confidence,
        found.box,
        color=event.color,
        plate=event.plate,
        direction=event.direction,
        camera=event.camera,
        zone=event.zones,
    )
