"""Places a graph's nodes in rows, so that data flows down the page and no wire passes behind a node."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

NODE_HEIGHT_PX, ROW_PX, GAP_PX = 62, 112, 18

Edge = tuple[str, str]
_Slot = str | tuple[Edge, int]
"""A node, or the place where a long edge passes a row."""


@dataclass(frozen=True)
class Arrangement:
    tops: Mapping[str, tuple[float, float]]
    """The middle of each node's top edge."""
    passes: Mapping[Edge, Sequence[tuple[float, float]]]
    """Where an edge enters each row between its ends."""
    width_px: float
    height_px: float


def arranged(widths_px: Mapping[str, float], edges: Sequence[Edge]) -> Arrangement:
    """A draft may have cycles. The edge that closes one points upwards."""
    depths = _depths(list(widths_px), edges)
    rows: list[list[_Slot]] = [[] for _ in range(max(depths.values(), default=-1) + 1)]
    above: dict[_Slot, list[_Slot]] = {name: [] for name in widths_px}
    for name in widths_px:
        rows[depths[name]].append(name)
    between = {edge: range(depths[edge[0]] + 1, depths[edge[1]]) for edge in edges}
    for edge, passed in between.items():
        if depths[edge[0]] < depths[edge[1]]:
            chain: list[_Slot] = [edge[0], *((edge, depth) for depth in passed), edge[1]]
            for upper, lower in pairwise(chain):
                above.setdefault(lower, []).append(upper)
            for depth in passed:
                rows[depth].append((edge, depth))

    def room_px(slot: _Slot) -> float:
        return GAP_PX + (widths_px[slot] if isinstance(slot, str) else 0)

    width_px = max((sum(map(room_px, row)) for row in rows), default=0)
    middles: dict[_Slot, float] = {}
    for row in rows:
        wanted = {slot: fmean([middles[upper] for upper in above[slot]] or [width_px / 2]) for slot in row}
        row.sort(key=wanted.__getitem__)
        left = (width_px - sum(map(room_px, row))) / 2
        for slot in row:
            middles[slot] = left + room_px(slot) / 2
            left += room_px(slot)
    return Arrangement(
        {name: (middles[name], depths[name] * ROW_PX) for name in widths_px},
        {
            edge: [(middles[edge, depth], depth * ROW_PX) for depth in passed]
            for edge, passed in between.items()
        },
        width_px,
        max(len(rows) - 1, 0) * ROW_PX + NODE_HEIGHT_PX,
    )


def _depths(names: Sequence[str], edges: Sequence[Edge]) -> dict[str, int]:
    sources: dict[str, set[str]] = {name: set() for name in names}
    for source, reader in edges:
        sources[reader].add(source)
    depths: dict[str, int] = {}
    while waiting := [name for name in names if name not in depths]:
        ready = [name for name in waiting if sources[name] <= depths.keys()]
        for name in ready or waiting[:1]:
            depths[name] = 1 + max((depths.get(source, -1) for source in sources[name]), default=-1)
    return depths
