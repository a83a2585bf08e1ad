"""`Search.admits`, for many entries at once."""

from collections.abc import Generator, Sequence
from contextlib import closing
from sqlite3 import Connection

import numpy as np
from numpy.typing import NDArray

from roadmesh.store.facts import Kind
from roadmesh.store.protocol import KeyRange
from roadmesh.store.search import Search
from roadmesh.store.sqlite import blocks, numbering
from roadmesh.store.sqlite.blocks import Entries


def matches(
    db: Connection, known: numbering.Kinds, ranges: Sequence[KeyRange], search: Search, now_ms: int
) -> Generator[tuple[Entries, Sequence[Kind]], None, None]:
    """Batches of whole buckets, oldest first and none empty, each with the kinds that it may refer to."""
    period = search.period
    if period.from_ms == period.to_ms:
        return
    colors = list(numbering.find(db, "names", search.colors).values())
    hidden = list(numbering.find(db, "names", search.hidden.recordings).values())
    wanted = np.zeros(0, np.bool_)
    with closing(blocks.read(db, ranges, period)) as batches:
        for entries in batches:
            keep = entries["last_seen_ms" if period.present else "time_ms"] >= period.from_ms
            keep &= entries["time_ms"] < period.to_ms
            keep &= entries["expires_ms"] > now_ms
            if search.colors:
                keep &= np.isin(entries["color"], colors)
            if hidden:
                keep &= ~np.isin(entries["recording"], hidden)
            entries = _only(entries, keep)
            entries = _only(entries, search.area.holds_each(entries["lat"], entries["lon"]))
            kinds = known.up_to(db, entries["kind"].max(initial=0))
            if search.camera is not None or search.labels or search.hidden.cameras:
                if len(wanted) < len(kinds):
                    wanted = np.array([_is_wanted(kind, search) for kind in kinds])
                entries = _only(entries, wanted[entries["kind"]])
            if len(entries):
                yield entries, kinds


def _only(entries: Entries, keep: NDArray[np.bool_]) -> Entries:
    # Indexing would copy field by field, ten times as slowly.
    return entries if keep.all() else entries.compress(keep)


def _is_wanted(kind: Kind, search: Search) -> bool:
    return (
        search.camera in (None, kind.camera)
        and (not search.labels or kind.label in search.labels)
        and kind.camera not in search.hidden.cameras
    )
