"""A bundle's manifest.json. Its fields' names are public."""

from typing import Any, Literal

from pydantic import BaseModel

MANIFEST, SUMS, REPORT = "manifest.json", "SHA256SUMS", "report.html"


class Source(BaseModel):
    """A video file, or one connection of a live camera."""

    camera: str
    recording: str
    name: str | None
    sha256: str | None = None
    size_bytes: int | None = None


class ClipFile(BaseModel):
    file: str
    start: str
    end: str
    moment_s: float
    """How far into the clip the sighting or the alert is."""
    codec: str
    frames: int
    recordings: list[str]
    source_offset_s: float | None
    """Where its first frame is in the first of those, if that is a file."""


class Picture(BaseModel):
    file: str
    time: str | None = None


class Correction(BaseModel):
    field: str
    before: str
    after: str
    user: str | None = None
    time: str | None = None
    reason: str | None = None
    undone_by: str | None = None
    undone: str | None = None


class StageVersion(BaseModel):
    stage: str
    version: int
    parameters: dict[str, Any]
    roadmesh: str
    lineage: str


class Lack(BaseModel):
    what: str
    why: str


class Exhibit(BaseModel):
    number: int
    sighting: dict[str, Any] | None = None
    alert: dict[str, Any] | None = None
    as_analysed: dict[str, Any] | None = None
    """A corrected sighting's own plate, confidence, colour and type."""
    corrections: list[Correction] = []
    held_alerts: list[dict[str, Any]] = []
    crops: list[Picture] = []
    frames: list[Picture] = []
    clips: list[ClipFile] = []
    sources: list[Source] = []
    stages: list[StageVersion] = []
    missing: list[Lack] = []

    def lacks(self, what: str, why: str) -> None:
        self.missing.append(Lack(what=what, why=why))


class Listed(BaseModel):
    sha256: str
    size_bytes: int


class Manifest(BaseModel):
    format: Literal[1] = 1
    title: str
    made: str
    user: str
    purpose: str
    roadmesh: str
    asked: dict[str, Any]
    exhibits: list[Exhibit] = []
    files: dict[str, Listed] = {}
    """All but itself and SHA256SUMS."""
