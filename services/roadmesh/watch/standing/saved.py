"""The watch stage's checkpoint: a line of its own state, and then the engine's."""

from collections.abc import Callable

from roadmesh.runtime.state import State
from roadmesh.watch.engine.snapshot import without_plate
from roadmesh.watch.observation import Observation, observe
from roadmesh.watch.standing.flood import Flood
from roadmesh.watch.standing.stays import Stays


class Saved(State):
    time_ms: int = 0
    recording: str | None = None
    """Of the last frame, as `is_file` and `position` are."""
    is_file: bool = False
    position: tuple[float, float] | None = None
    stays: Stays = Stays()
    handed_ms: int = 0
    flood: Flood = Flood()


def packed(saved: Saved, engine: bytes) -> bytes:
    return saved.dump() + b"\n" + engine


def unpacked(snapshot: bytes) -> tuple[Saved, bytes]:
    own, _, engine = snapshot.partition(b"\n")
    return Saved.load(own), engine


def without_plates(snapshot: bytes, is_erased: Callable[[Observation], bool]) -> bytes:
    """Their vehicles stay, as ones whose plates were not read."""
    saved, engine = unpacked(snapshot)
    for stay in saved.stays.stays:
        if stay.plate and is_erased(observe(stay.id, stay.last_ms, stay.label, None, None, plate=stay.plate)):
            stay.plate = ""
    return packed(saved, engine and without_plate(engine, is_erased))
