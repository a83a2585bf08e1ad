"""Keeps a camera's notes and figures up to date from a stream's checkups."""

import threading
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, groupby

from roadmesh.domain.digest import digest
from roadmesh.store.protocol import Store
from roadmesh.store.quality import view
from roadmesh.store.quality.figures import ACCEPTED, FIGURES, LIVE, RECORDED
from roadmesh.v1.monitor_pb2 import CameraQuality
from roadmesh.v1.records_pb2 import Checkup
from roadmesh.v1.stored_health_pb2 import QualityNotes, StoredQuality

_HOUR_MS, _HOURS = 3_600_000, 24
_FRONTS = 8
_SHARDS = 64
# A camera's streams are all indexed by one process.
_LOCKS = [threading.Lock() for _ in range(256)]

Timed = tuple[int, Checkup]
"""With its time. The recording of live video is empty."""


class Examiner:
    def __init__(self, store: Store, camera: str, stream: str, lineage: str) -> None:
        self._store, self._camera = store, camera
        self._run = digest(stream, lineage)
        self._shelf = f"quality.{int(digest(camera)[:2], 16) % _SHARDS}"

    def add(self, checkups: Sequence[Timed]) -> None:
        """What it has had before changes nothing."""
        for kind, own in groupby(checkups, lambda one: RECORDED if one[1].recording else LIVE):
            with _LOCKS[hash(self._camera) % len(_LOCKS)]:
                self._update(kind + self._camera, list(own))

    def _update(self, key: str, checkups: Sequence[Timed]) -> None:
        rows = self._store.shelves.get_many([(self._shelf, key), (ACCEPTED, key)])
        notes = QualityNotes.FromString(rows.get((self._shelf, key), b""))
        if (accepted := rows.get((ACCEPTED, key), notes.accepted)) != notes.accepted:
            view.accept(notes.view)
            notes.accepted = accepted
        for time_ms, checkup in checkups:
            if self._is_new(notes, time_ms, checkup):
                self._tally(notes, time_ms, checkup)
                view.follow(notes.view, checkup, time_ms, self._run)
        figures = _figures(notes, count_only=checkups[-1][1].count_only).SerializeToString()
        items = {(self._shelf, key): notes.SerializeToString(), (FIGURES, key): figures}
        self._store.shelves.put_many(items, self._store.retention_s)

    def _is_new(self, notes: QualityNotes, time_ms: int, checkup: Checkup) -> bool:
        # The end of a stream may have the time of its last frame.
        reached_ms = time_ms + (not checkup.outline)
        place = next((place for place, front in enumerate(notes.fronts) if front.run == self._run), None)
        if place is not None:
            if notes.fronts[place].reached_ms >= reached_ms:
                return False
            del notes.fronts[place]
        notes.fronts.add(run=self._run, reached_ms=reached_ms)
        del notes.fronts[:-_FRONTS]
        return True

    def _tally(self, notes: QualityNotes, time_ms: int, checkup: Checkup) -> None:
        hour, recording = time_ms // _HOUR_MS, checkup.recording
        # A recording that is processed again replaces what was counted of it.
        kept = [t for t in notes.tallies if not recording or t.recording != recording or t.run == self._run]
        tally = next((t for t in kept if (t.recording, t.hour) == (recording, hour)), None)
        if tally is None:
            kept.append(tally := QualityNotes.Tally(recording=recording, hour=hour, run=self._run))
        tally.read += checkup.read
        for width_px in checkup.plates_px:
            tally.plates_px[_rounded(width_px)] += 1
        recent = [one for one in kept if recording or one.hour > hour - _HOURS]
        del notes.tallies[:]
        notes.tallies.extend(recent[-_HOURS:])


def _rounded(width_px: int) -> int:
    """To within 3%, which bounds the number of different widths."""
    step = 1 << max(width_px.bit_length() - 5, 0)
    return round(width_px / step) * step


def _figures(notes: QualityNotes, count_only: bool) -> StoredQuality:
    figures = CameraQuality(view=notes.view.view, time_ms=notes.view.time_ms, count_only=count_only)
    if figures.view in view.ASTRAY:
        figures.changed_ms = notes.view.changed_ms
    counts: Counter[int] = Counter()
    for tally in () if count_only else notes.tallies:
        counts.update(dict(tally.plates_px))
        figures.read += tally.read
    figures.vehicles, widths = counts.total(), sorted(counts)
    up_to = zip(widths, accumulate(counts[width] for width in widths), strict=True)
    figures.plate_px = next((width for width, number in up_to if 2 * number >= figures.vehicles), 0)
    recordings = dict.fromkeys(tally.recording for tally in notes.tallies if tally.recording)
    return StoredQuality(quality=figures, recordings=recordings, accepted=notes.accepted)
