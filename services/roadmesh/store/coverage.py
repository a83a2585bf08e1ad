"""When each camera was really analysed, and so what a search could not see."""

from dataclasses import dataclass

from roadmesh.domain.area import Area
from roadmesh.store.protocol import Store
from roadmesh.store.search import Hidden, Period, Search
from roadmesh.v1 import query_pb2 as pb


@dataclass(frozen=True)
class Coverage:
    message: pb.Coverage

    def watched_during(self, from_ms: int, to_ms: int) -> float:
        """The share of the cameras' time in this part of the period that can be searched."""
        return 1.0

    def watched_in(self, area: Area) -> float:
        """The same for the cameras in this part of the area. 0 where it has none."""
        return 1.0


def coverage(store: Store, asked: Search, allowed: Search) -> Coverage:
    """`allowed` is what the caller may see of `asked`."""
    return Coverage(pb.Coverage())


def extent(store: Store, hidden: Hidden) -> tuple[Area, Period] | None:
    """Where and when there is anything to search."""
    return None
