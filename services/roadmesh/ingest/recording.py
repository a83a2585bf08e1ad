"""One video file, with its camera, time and position settled."""

from dataclasses import dataclass
from pathlib import Path

from roadmesh.ingest.places import Place


@dataclass(frozen=True)
class Recording:
    path: Path
    # Depends on the camera and the content, so a file may be moved or renamed.
    id: str
    camera: str
    # When its first shown frame was taken.
    start_ms: int
    # A few words for people, as is `place_from`.
    start_from: str
    duration_ms: int
    # Of the picture as it is coded, before any rotation.
    columns: int
    rows: int
    place: Place
    place_from: str
    # Warnings.
    notes: tuple[str, ...] = ()
    # How far the start was moved, to meet the end of the file before.
    snapped_ms: int = 0

    @property
    def end_ms(self) -> int:
        return self.start_ms + self.duration_ms
