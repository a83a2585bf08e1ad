"""Which streams each subscription has worked on, and where its results for them lie."""

import secrets
from collections.abc import Iterator
from typing import Literal

from roadmesh.domain.digest import digest
from roadmesh.store.frozen import Frozen
from roadmesh.store.shelves import Shelves

_LEGS, _CAMERAS = "pipelines/legs/", "pipelines/cameras/"


class Leg(Frozen):
    """One subscription's work on one stream, for as long as its nodes stay the same."""

    format: Literal[1] = 1
    pipeline: str
    camera: str
    stream: str
    subscription: str
    version: int
    number: int
    """Counts the subscription's legs on the stream."""
    began_ms: int
    """The subscription has no claim on video that came before this, by the wall clock."""
    recordings: tuple[str, ...]
    opened_ms: int
    """The stream's, by the wall clock."""
    from_ms: int
    """In the video."""
    starts: dict[str, int]
    """Where in the video each node begins, by lineage. One that the leg before had too just goes on."""
    results: dict[str, str]
    """The lineages under which the results are stored, each with its node."""
    finished: bool = False
    to_ms: int = 0
    """In the video, once it is finished."""


class LegBook:
    """Any thread or process may call it."""

    def __init__(self, shelves: Shelves) -> None:
        self._shelves = shelves

    def cameras(self, pipeline: str) -> dict[str, bytes]:
        """Those that have legs, each with a value that changes when they do."""
        return dict(self._shelves.scan(_CAMERAS + pipeline))

    def of_camera(self, pipeline: str, camera: str) -> Iterator[Leg]:
        return (Leg.model_validate_json(leg) for _, leg in self._shelves.scan(_shelf(pipeline, camera)))

    def of_stream(self, pipeline: str, camera: str, stream: str, subscription: str) -> list[Leg]:
        """Oldest first."""
        prefix = f"{stream}/{subscription}/"
        found = self._shelves.scan(_shelf(pipeline, camera), prefix, f"{prefix}~")
        return [Leg.model_validate_json(leg) for _, leg in found]

    def put(self, leg: Leg, keep_s: float) -> None:
        key = f"{leg.stream}/{leg.subscription}/{leg.number:06}"
        self._shelves.put(_shelf(leg.pipeline, leg.camera), {key: leg.model_dump_json().encode()}, keep_s)
        self._shelves.put(_CAMERAS + leg.pipeline, {leg.camera: secrets.token_bytes(8)}, keep_s)


def _shelf(pipeline: str, camera: str) -> str:
    return _LEGS + digest(pipeline, camera)
