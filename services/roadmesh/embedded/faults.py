"""What went wrong in a run, read back from the log, so that a resumed run reports all of it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from roadmesh.domain.times import format_time
from roadmesh.ingest.recording import Recording
from roadmesh.runtime.log import Log, Run
from roadmesh.runtime.source import committed
from roadmesh.runtime.topics import DEAD_LETTERS, FRAME_INFO
from roadmesh.v1.records_pb2 import FRAME_STATUS_GAP

# Joined files may overlap by 3 s, and the slowest sampling is every 2 s.
_MISSING_MS = 5000
# Where decode itself has found a gap.
_MISSING_IN_GAP_MS = 500
_DAMAGE = "CorruptSegmentError: none of its packets"


@dataclass(frozen=True)
class Fault:
    path: Path
    reason: str
    partial: bool = False
    """The file is damaged, and all that is left of it was processed."""


def faults_of(log: Log, run: Run, recordings: Sequence[Recording]) -> Iterator[Fault]:
    by_id = {recording.id: recording for recording in recordings}
    reached_ms: dict[str, int] = {}
    is_logged, least_ms = False, _MISSING_MS
    gaps: list[Fault] = []
    for record in committed(log, run, FRAME_INFO):
        origin, is_logged = record.value.origin, True
        if record.value.columns:
            from_ms = reached_ms.get(origin.recording, 0)
            gaps += _missing(by_id[origin.recording], from_ms, origin.offset_ms, least_ms)
            reached_ms[origin.recording], least_ms = origin.offset_ms, _MISSING_MS
        elif record.value.marker.status == FRAME_STATUS_GAP:
            least_ms = _MISSING_IN_GAP_MS
    for recording in recordings if is_logged else ():
        if recording.id in reached_ms:
            tail_ms = least_ms if recording is recordings[-1] else _MISSING_MS
            gaps += _missing(recording, reached_ms[recording.id], recording.duration_ms, tail_ms)
        elif recording.duration_ms > _MISSING_MS or not reached_ms:
            yield Fault(recording.path, "none of its frames could be decoded")
    yield from gaps
    counts: Counter[tuple[str, Path]] = Counter()
    firsts: dict[tuple[str, Path], str] = {}
    failed: set[tuple[str, Path]] = set()
    for letter in (record.value for record in committed(log, run, DEAD_LETTERS)):
        holder = next((r for r in recordings if letter.time_ms < r.end_ms), recordings[-1])
        counts[letter.stage, holder.path] += 1
        if not letter.reason.startswith(_DAMAGE):
            failed.add((letter.stage, holder.path))
        firsts.setdefault((letter.stage, holder.path), f"{format_time(letter.time_ms)}: {letter.reason}")
    for (stage, path), count in counts.items():
        reason = f"{stage} gave up on {count} of its records, first at {firsts[stage, path]}"
        if (stage, path) in failed or all(gap.path != path for gap in gaps):
            yield Fault(path, reason, partial=(stage, path) not in failed)


def _missing(recording: Recording, from_ms: int, to_ms: int, least_ms: int) -> Iterator[Fault]:
    if to_ms - from_ms > least_ms:
        reason = f"it has no readable video from {from_ms / 1000:.1f} s to {to_ms / 1000:.1f} s"
        yield Fault(recording.path, reason, partial=True)
