"""One of each component, with their state in one folder."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self

from stack.cassandra import Cassandra, SecureCassandra
from stack.component import Component
from stack.kafka import Kafka
from stack.mediamtx import Mediamtx
from stack.seaweedfs import Seaweedfs
from stack.triton import Triton

DEFAULT_FOLDER = Path(__file__).parents[1] / ".stack"


class Stack:
    """Nothing runs until it is started. Leaving a `with` block kills all that does."""

    def __init__(self, folder: Path = DEFAULT_FOLDER) -> None:
        self.folder = folder.absolute()
        self.kafka = Kafka(folder)
        self.cassandra = Cassandra(folder)
        self.triton = Triton(folder)
        self.mediamtx = Mediamtx(folder)
        self.secure_cassandra = SecureCassandra(folder)
        self.seaweedfs = Seaweedfs(folder)
        self.usual: list[Component] = [self.kafka, self.cassandra, self.triton, self.mediamtx]
        self.components = {one.name: one for one in (*self.usual, self.secure_cassandra, self.seaweedfs)}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for component in self.components.values():
            component.kill()

    def settings(self) -> dict[str, Any]:
        """The sections of a configuration that name the running components."""
        sections = {
            "kafka": self.kafka.settings(),
            "cassandra": self.cassandra.settings(),
            "triton": {"address": self.triton.address},
        }
        return {name: section for name, section in sections.items() if self.components[name].running}


def start(components: Iterable[Component]) -> None:
    """Side by side."""
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda component: component.start(), components))


def stop(components: Iterable[Component]) -> None:
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda component: component.stop(), components))
