"""A checked request, and what its answer may draw on."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from roadmesh.domain.area import WORLD
from roadmesh.domain.colors import canonical_color
from roadmesh.domain.errors import InputError
from roadmesh.domain.labels import labels_like
from roadmesh.domain.plates import plate_key
from roadmesh.rpc.messages import from_area, from_period
from roadmesh.store import Store
from roadmesh.store.coverage import Coverage
from roadmesh.store.search import Search
from roadmesh.v1 import query_pb2 as pb

MAX_TEXT_CHARS = 1000
MAX_CHOICES = 100


@dataclass(frozen=True)
class Scope:
    store: Store
    search: Search
    """What the caller may see of what was asked."""
    coverage: Coverage
    narrow: Callable[[Search], Search]
    """Any other read must pass through it."""


@dataclass(frozen=True)
class Question:
    asked: Search
    answer: Callable[[Scope], Iterator[Any]]
    """Gives at least one response message."""
    counting: bool = False
    plate: str = ""


def search_of(request: Any, filter: pb.Filter | None = None) -> Search:
    """From any request with an area and a period."""
    area = from_area(request.area) if request.HasField("area") else WORLD
    search = Search(area, from_period(request.period))
    if filter is None:
        return search
    return replace(
        search,
        camera=checked_text(filter.camera, "camera") if filter.HasField("camera") else None,
        labels=frozenset(label for word in _words(filter.labels, "type") for label in labels_like(word)),
        # An import keeps a word that is none of the nine colours.
        colors=frozenset(canonical_color(word) or word for word in _words(filter.colors, "colour")),
    )


def checked_text(text: str, name: str) -> str:
    if len(text) > MAX_TEXT_CHARS:
        raise InputError(f"a {name} may have {MAX_TEXT_CHARS:,} characters")
    return text


def checked_key(plate: str) -> str:
    key = plate_key(checked_text(plate, "plate"))
    if not key:
        raise InputError(f"the plate {plate!r} has no letter or digit")
    return key


def at_most(value: int, most: int, name: str) -> int:
    if value > most:
        raise InputError(f"{name} may be at most {most:,}")
    return value


def _words(words: Sequence[str], name: str) -> Iterable[str]:
    at_most(len(words), MAX_CHOICES, f"the number of {name}s")
    return filter(None, (checked_text(word, name).strip().lower() for word in words))
