"""Joins one camera's consecutive files into streams, so that a vehicle at a cut is seen once."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rapidfuzz.distance import Levenshtein

from roadmesh.ingest.names import natural_key, view, without_time
from roadmesh.ingest.recording import Recording

JOIN_MS = 3000
# Names and most metadata give whole seconds.
SNAP_MS = 1000


def join(recordings: Sequence[Recording]) -> list[list[Recording]]:
    """A start within a second of the previous end is moved onto it.

    It is compared with the file's own time, so no start is ever a second or more from that.
    """
    streams: list[list[Recording]] = []
    recent: list[list[Recording]] = []
    for batch in _simultaneous(sorted(recordings, key=lambda r: (r.start_ms, natural_key(r.path), r.id))):
        recent = [stream for stream in recent if stream[-1].end_ms + JOIN_MS >= batch[0].start_ms]
        pairs = sorted(
            (_unlikeness(stream[-1], recording), s, r)
            for s, stream in enumerate(recent)
            for r, recording in enumerate(batch)
            if _follows(stream[-1], recording)
        )
        continued, waiting = set(), dict(enumerate(batch))
        for _, s, r in pairs:
            if s not in continued and r in waiting:
                continued.add(s)
                recording, end_ms = waiting.pop(r), recent[s][-1].end_ms
                snapped = replace(recording, start_ms=end_ms, snapped_ms=end_ms - recording.start_ms)
                recent[s].append(snapped if abs(snapped.snapped_ms) < SNAP_MS else recording)
        begun = [[recording] for recording in waiting.values()]
        streams += begun
        recent += begun
    return streams


def _simultaneous(recordings: list[Recording]) -> Iterator[list[Recording]]:
    """Files that begin together compete for the same streams, so they are placed together."""
    batch: list[Recording] = []
    for recording in recordings:
        if batch and recording.start_ms - batch[0].start_ms >= min(2 * JOIN_MS, batch[0].duration_ms / 2):
            yield batch
            batch = []
        batch.append(recording)
    if batch:
        yield batch


def _follows(last: Recording, new: Recording) -> bool:
    overlap_ms = last.end_ms - new.start_ms
    if abs(overlap_ms) > JOIN_MS or (last.columns, last.rows) != (new.columns, new.rows):
        return False
    if overlap_ms >= SNAP_MS and (new.end_ms <= last.end_ms or new.start_ms <= last.start_ms):
        return False
    views = {view(last.path), view(new.path)}
    return len(views) == 1 or None in views


def _unlikeness(last: Recording, new: Recording) -> tuple[int, int, int]:
    """Letters tell lenses apart better than digits, which are often a counter."""
    names = without_time(last.path), without_time(new.path)
    letters = [re.sub(r"\d+", "", name) for name in names]
    return Levenshtein.distance(*letters), Levenshtein.distance(*names), abs(new.start_ms - last.end_ms)
