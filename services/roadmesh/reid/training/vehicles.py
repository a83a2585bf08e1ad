"""From verdicts on pairs of pictures to vehicles, and from vehicles to those that are held out."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from roadmesh.domain.digest import digest

Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Pairs = Sequence[tuple[int, int]]

HELD_OUT_SHARE = 0.3


def _as_pairs(pairs: Pairs) -> Ints:
    """(P, 2)"""
    return np.array(pairs, np.int64).reshape(-1, 2)


def joined(count: int, links: Pairs) -> Ints:
    """Each picture's number, which is shared by all that are linked to it, however indirectly."""
    ends = _as_pairs(links)
    graph = coo_array((np.ones(len(ends)), (ends[:, 0], ends[:, 1])), shape=(count, count))
    return np.asarray(connected_components(graph, directed=False)[1], np.int64)


def contradicted(vehicles: Ints, rejected: Pairs) -> Flags:
    """The pictures of each vehicle within which a pair was also rejected. One of its verdicts is wrong."""
    first, second = vehicles[_as_pairs(rejected)].T
    return np.isin(vehicles, first[first == second])


def sides(groups: Ints, names: Sequence[str], earlier: Sequence[bool | None]) -> list[bool | None]:
    """Whether each picture is held out. A group keeps the side that any of its pictures had `earlier`.

    It is None for a group that has turned out to be on both. A new group goes by the hash of its least name.
    """
    had: dict[int, set[bool]] = {}
    least: dict[int, str] = {}
    for group, name, side in zip(groups.tolist(), names, earlier, strict=True):
        had.setdefault(group, set()).update(() if side is None else [side])
        least[group] = min(name, least.get(group, name))

    def side_of(group: int) -> bool | None:
        if not had[group]:
            return int(digest("held out", least[group])[:8], 16) < HELD_OUT_SHARE * 2**32
        return next(iter(had[group])) if len(had[group]) == 1 else None

    return list(map(side_of, groups.tolist()))
