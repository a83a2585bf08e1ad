"""What a task is to do, and where the results of each of its streams are."""

from collections.abc import Sequence
from typing import Literal, Self

from pydantic import BaseModel

from roadmesh.domain.digest import digest
from roadmesh.domain.errors import InputError
from roadmesh.store.tasks import TaskShelves

JOB = "job"


class Stream(BaseModel):
    camera: str
    id: str
    lineage: str
    recordings: list[str]
    start_ms: int
    end_ms: int

    @property
    def length_ms(self) -> int:
        return self.end_ms - self.start_ms


class Files(BaseModel):
    """Video that a command reads where it lies, with the options that placed it."""

    paths: list[str]
    options: dict[str, str | float | None]


class Job(BaseModel):
    format: Literal[1] = 1
    yaml: str
    streams: list[Stream]
    camera: str = ""
    """Where it is that camera's kept video, and not whole files."""
    files: Files | None = None

    @classmethod
    def of(cls, shelves: TaskShelves, id: str) -> Self:
        if not (stored := shelves.documents(id, [JOB])):
            raise InputError("the task has expired or been removed")
        return cls.model_validate_json(stored[0])

    @property
    def fingerprint(self) -> str:
        return digest(self.yaml, [(stream.id, stream.lineage) for stream in self.streams], bool(self.files))

    @property
    def recordings(self) -> list[str]:
        return [id for stream in self.streams for id in stream.recordings]

    @property
    def period_ms(self) -> tuple[int, int]:
        return min(one.start_ms for one in self.streams), max(one.end_ms for one in self.streams)


class Made(BaseModel):
    lineage: str
    types: Sequence[str]
    is_computed: bool


class Outputs(BaseModel):
    """Of one stream. The results themselves are shared with whoever has the same lineages."""

    format: Literal[1] = 1
    stream: str
    nodes: dict[str, Made]
    missing_ms: int = 0
    """Of video that was no longer kept when its turn came."""
