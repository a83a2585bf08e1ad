"""`Search.admits`, for many entries at once."""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from sqlite3 import Connection

import numpy as np
from numpy.typing import NDArray

from roadmesh.store.facts import Kind
from roadmesh.store.protocol import KeyRange
from roadmesh.store.search import Search
from roadmesh.store.sqlite import blocks, numbering
from roadmesh.store.sqlite.blocks import Entries

_Choice = Callable[[list[int]], Iterable[int]]
"""Picks the numbers that a search allows."""


def matches(
    db: Connection, known: numbering.Kinds, ranges: Sequence[KeyRange], search: Search, now_ms: int
) -> Generator[tuple[Entries, Sequence[Kind]], None, None]:
    """Batches of whole buckets, oldest first and none empty, each with the kinds that it may refer to."""
    period = search.period
    if period.from_ms == period.to_ms:
        return
    choices = _choices(db, known, search)
    with closing(blocks.read(db, ranges, period)) as batches:
        for entries in batches:
            keep = entries["last_seen_ms" if period.present else "time_ms"] >= period.from_ms
            keep &= entries["time_ms"] < period.to_ms
            keep &= entries["expires_ms"] > now_ms
            entries = _only(entries, keep)
            entries = _only(entries, search.area.holds_each(entries["lat"], entries["lon"]))
            for column, choose in choices.items():
                numbers = entries[column]
                allowed = choose(np.flatnonzero(np.bincount(numbers)).tolist())
                entries = _only(entries, np.isin(numbers, list(allowed)))
            if len(entries):
                yield entries, known.up_to(db, entries["kind"].max())


def _choices(db: Connection, known: numbering.Kinds, search: Search) -> dict[str, _Choice]:
    """By column. Only numbers that occur are looked up, since a caller may have very many hidden from it."""

    def kinds(numbers: list[int]) -> Iterable[int]:
        every = known.up_to(db, max(numbers, default=0))
        return (number for number in numbers if _is_wanted(every[number], search))

    def colors(numbers: list[int]) -> Iterable[int]:
        return (number for number, name in numbering.names(db, numbers) if name in search.colors)

    def recordings(numbers: list[int]) -> Iterable[int]:
        hidden = search.hidden.recordings
        return (number for number, name in numbering.names(db, numbers) if name not in hidden)

    needed = (
        ("kind", kinds, search.camera is not None or search.labels or search.hidden.cameras),
        ("color", colors, search.colors),
        ("recording", recordings, search.hidden.recordings),
    )
    return {column: choice for column, choice, is_needed in needed if is_needed}


def _only(entries: Entries, keep: NDArray[np.bool_]) -> Entries:
    # Indexing would copy field by field, which is much slower.
    return entries if keep.all() else entries.compress(keep)


def _is_wanted(kind: Kind, search: Search) -> bool:
    return (
        search.camera in (None, kind.camera)
        and (not search.labels or kind.label in search.labels)
        and kind.camera not in search.hidden.cameras
    )
