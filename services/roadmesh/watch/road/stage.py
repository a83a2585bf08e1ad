"""Finds what happens at one camera's lines and zones."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from roadmesh.config import Config
from roadmesh.runtime.stage import Moment, Stage
from roadmesh.runtime.topics import OBJECTS, Record
from roadmesh.store import Store


class RoadStage(Stage):
    name = "road"
    version = 1
    inputs = (OBJECTS,)
    outputs = ()

    def __init__(
        self, store: Store, config: Config, raiser: Any, camera: str, stream: str, files: Collection[str] = ()
    ) -> None:
        """`files` are the stream's recordings, if it is not live."""

    def process(self, moments: Sequence[Moment]) -> Iterable[Record[Any]]:
        return ()
