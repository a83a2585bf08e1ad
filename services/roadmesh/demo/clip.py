"""A user's own clip, with placeholders for whatever it does not say of its time and position."""

from dataclasses import dataclass, replace
from datetime import UTC, tzinfo
from itertools import product
from pathlib import Path
from typing import Any

from roadmesh.domain.errors import InputError
from roadmesh.domain.times import parse_time
from roadmesh.ingest.plan import PlanOptions, plan_recordings
from roadmesh.ingest.probe import probe
from roadmesh.ingest.recording import Recording

_START = "2000-01-01T00:00:00Z"
_LONGEST_NAME = 40

_Guess = tuple[dict[str, Any], str]
"""Options for the plan, and what to tell the user of them."""

# The least invention first.
_PLACES: tuple[_Guess, ...] = (({}, ""), ({"at": (0.0, 0.0)}, "the position 0,0"))
_TIMES: tuple[_Guess, ...] = (
    ({}, ""),
    ({"zone": UTC}, "the time zone UTC"),
    ({"start_ms": parse_time(_START)}, f"the start {_START}"),
)


@dataclass(frozen=True)
class Clip:
    recording: Recording
    options: PlanOptions
    placeholders: tuple[str, ...]
    lack: str
    """Why it needs them."""

    @property
    def folder_name(self) -> str:
        """Its own, so that the made-up times of two clips never meet in one trajectory."""
        return f"{self.recording.path.stem[:_LONGEST_NAME]}-{self.recording.id[:6]}"


def plan_clip(path: Path, zone: tzinfo | None) -> Clip:
    probe(path)  # A plan would take a folder, too.
    lack = ""
    for (place, place_words), (time, time_words) in product(_PLACES, _TIMES):
        options = replace(PlanOptions(zone=zone), **place, **time)
        plan = plan_recordings([path], options)
        if plan.streams:
            return Clip(plan.streams[0][0], options, tuple(filter(None, (place_words, time_words))), lack)
        lack = lack or plan.unreadable[0].reason
    raise InputError(f"{path}: {lack}")
