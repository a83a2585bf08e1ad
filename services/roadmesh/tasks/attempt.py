"""One worker's go at one task: what its thread and the worker tell each other."""

import threading
from dataclasses import dataclass, field

from roadmesh.store.tasks import TaskRecord, Work


@dataclass(frozen=True)
class Progress:
    """Named as in TaskRecord."""

    done_ms: int
    work: dict[str, Work]
    outputs: tuple[str, ...]
    finished_streams: int


@dataclass(frozen=True)
class Ending:
    failure: str = ""
    node: str = ""
    note: str = ""
    """What a task that succeeded had to leave out."""
    results_until_ms: int | None = None


@dataclass
class Attempt:
    """Each field has one writer, and is replaced whole."""

    task: TaskRecord
    """As it was taken."""
    stop: threading.Event = field(default_factory=threading.Event)
    pause: str = ""
    """From the worker: why it must wait."""
    trouble: str = ""
    """From the thread: the outage that it waits out."""
    ending: Ending | None = None
    progress: Progress = field(init=False)

    def __post_init__(self) -> None:
        task = self.task
        self.progress = Progress(task.done_ms, task.work, task.outputs, task.finished_streams)
