"""When and where each camera was really analysed, and so what a search could not see."""

from roadmesh.store.coverage.answer import Coverage, coverage
from roadmesh.store.coverage.frames import drop_frames, latest_frame, put_frame
from roadmesh.store.coverage.imports import ImportCoverage
from roadmesh.store.coverage.intake import Intake, note_cameras
from roadmesh.store.coverage.lookups import Recorded, camera_of, extent, knows, reached_ms, recordings
from roadmesh.store.coverage.pieces import State
from roadmesh.store.coverage.recorder import Recorder
from roadmesh.store.coverage.standing import Standing, standings
from roadmesh.store.coverage.summary import when

__all__ = [
    "Coverage",
    "ImportCoverage",
    "Intake",
    "Recorded",
    "Recorder",
    "Standing",
    "State",
    "camera_of",
    "coverage",
    "drop_frames",
    "extent",
    "knows",
    "latest_frame",
    "note_cameras",
    "put_frame",
    "reached_ms",
    "recordings",
    "standings",
    "when",
]
