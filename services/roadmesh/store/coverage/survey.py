"""The cameras of one search, and what each was doing throughout its period."""

from dataclasses import dataclass

import numpy as np

from roadmesh.domain.area import WORLD
from roadmesh.domain.period import ALWAYS
from roadmesh.store.coverage.atlas import Atlas
from roadmesh.store.coverage.pieces import FOREVER_MS, Pieces, State, now_ms, touching
from roadmesh.store.coverage.timeline import Ints, Stretches, at_present, flatten, latest_of
from roadmesh.store.search import Search


@dataclass(frozen=True)
class Survey:
    """Cameras are numbered by their place in `names`."""

    names: list[str]
    positions: list[tuple[float, float] | None]
    """None for one that moves."""
    pieces: Pieces
    """Theirs in the area, cut to the period from `visible_ms` to `to_ms`. Some are then empty."""
    camera: Ints
    stretches: Stretches
    from_ms: int
    """From here to `to_ms` is the period, less the future. An open end stops where the pieces do."""
    visible_ms: int
    """The caller may not look back before this."""
    to_ms: int
    hidden_sources: int


def survey(atlas: Atlas, asked: Search, allowed: Search) -> Survey:
    table = atlas.table
    by_camera, by_recording = atlas.hiding(allowed.hidden)
    chosen = np.ones(len(table.pieces), bool) if asked.area == WORLD else touching(table.pieces, asked.area)
    if asked.camera is not None:
        is_known = bool(asked.camera) and asked.camera in atlas.cameras
        chosen &= table.camera == (atlas.names.index(asked.camera) if is_known else -1)
    pieces, rows = at_present(table.pieces, np.flatnonzero(chosen))

    period = asked.period
    is_closed_off = allowed.period.from_ms >= allowed.period.to_ms
    visible_ms = (
        period.to_ms if is_closed_off else min(max(period.from_ms, allowed.period.from_ms), period.to_ms)
    )
    in_period = np.maximum(pieces["from_ms"], visible_ms) < np.minimum(pieces["to_ms"], period.to_ms)
    is_hidden = (by_camera | by_recording)[rows]
    left_out = rows[is_hidden & in_period]
    hidden_sources = len(set(table.camera[left_out[by_camera[left_out]]].tolist()))
    hidden_sources += len({table.recordings[i] for i in table.part[left_out[~by_camera[left_out]]].tolist()})

    # A fixed camera belongs to its place at all times, and a moving one only if it came by in the period.
    camera, moves = table.camera[rows], np.array([not name for name in atlas.names], bool)
    moves[
        camera[~is_hidden & ((pieces["south"] != pieces["north"]) | (pieces["west"] != pieces["east"]))]
    ] = True
    kept = ~is_hidden & (in_period | ~moves[camera] | (asked.camera is not None))
    pieces, in_period = pieces.compress(kept), in_period[kept]
    numbers, camera = np.unique(camera[kept], return_inverse=True)

    starts, ends = pieces["from_ms"][in_period], pieces["to_ms"][in_period]
    to_ms = min(period.to_ms, int(ends.max(initial=now_ms())))
    if period.to_ms == ALWAYS.to_ms and len(ends):
        to_ms = int(ends.max())
    from_ms = period.from_ms
    if from_ms == ALWAYS.from_ms:
        from_ms = visible_ms = max(visible_ms, int(starts.min(initial=to_ms)))
    to_ms = max(to_ms, from_ms)
    visible_ms = min(visible_ms, to_ms)

    _, latest = latest_of(camera, pieces["to_ms"] + in_period * FOREVER_MS)
    positions = [
        None if is_moving or np.isnan(lat) else (lat, lon)
        for is_moving, lat, lon in zip(
            moves[numbers].tolist(),
            pieces["south"][latest].tolist(),
            pieces["west"][latest].tolist(),
            strict=True,
        )
    ]
    for edge in ("from_ms", "to_ms"):
        pieces[edge] = np.minimum(np.maximum(pieces[edge], visible_ms), to_ms)
    stretches = _stretches(pieces.compress(in_period), camera[in_period], len(numbers), visible_ms, to_ms)
    names = [atlas.names[number] for number in numbers.tolist()]
    return Survey(names, positions, pieces, camera, stretches, from_ms, visible_ms, to_ms, hidden_sources)


def _stretches(pieces: Pieces, camera: Ints, cameras: int, from_ms: int, to_ms: int) -> Stretches:
    state = pieces["state"].copy()
    has_data = np.zeros(cameras, bool)
    has_data[camera[state == State.ANALYSED]] = True
    state[(state == State.PENDING) & ~has_data[camera]] = State.UNPROCESSED
    return flatten(
        np.concatenate([camera, np.arange(cameras)]),
        np.concatenate([pieces["from_ms"], np.full(cameras, from_ms)]),
        np.concatenate([pieces["to_ms"], np.full(cameras, to_ms)]),
        np.concatenate([state, np.full(cameras, State.NOT_RECORDED)]),
    )
