"""Where each camera stands now."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roadmesh.store.coverage.atlas import atlas_of
from roadmesh.store.coverage.pieces import State
from roadmesh.store.coverage.sheets import TIP
from roadmesh.store.coverage.timeline import at_present, latest_of, tails
from roadmesh.store.protocol import Store
from roadmesh.store.search import Search


class Standing(NamedTuple):
    position: tuple[float, float] | None = None
    analysed_ms: int | None = None
    tail: State | None = None
    """Of a live camera: PENDING if it is keeping up, and else UNPROCESSED or DOWN."""
    has_backlog: bool = False
    was_live: bool = False


def standings(store: Store, allowed: Search) -> dict[str, Standing]:
    """Of the cameras of which the caller may see anything."""
    atlas = atlas_of(store)
    by_camera, by_recording = atlas.hiding(allowed.hidden)
    pieces, rows = at_present(atlas.table.pieces, np.flatnonzero(~(by_camera | by_recording)))
    seen = (pieces["to_ms"] > allowed.period.from_ms) & (pieces["state"] != State.NOT_RECORDED)
    pieces, camera = pieces.compress(seen), atlas.table.camera[rows[seen]]
    state = pieces["state"]

    def latest(chosen: NDArray[np.bool_], field: str) -> dict[int, float]:
        numbers, at = latest_of(camera[chosen], pieces["to_ms"][chosen])
        return dict(zip(numbers.tolist(), pieces[field][chosen][at].tolist(), strict=True))

    is_placed = ~np.isnan(pieces["south"]) & (state != State.REMOVED)
    south, west, north, east = (latest(is_placed, side) for side in ("south", "west", "north", "east"))
    analysed_ms = latest((state == State.ANALYSED) | (state == State.EXPIRED), "to_ms")
    tail = latest(tails(pieces), "state")
    behind = set(camera[state == State.UNPROCESSED].tolist())
    return {
        atlas.names[i]: Standing(
            ((south[i] + north[i]) / 2, (west[i] + east[i]) / 2) if i in south else None,
            int(analysed_ms[i]) if i in analysed_ms else None,
            State(int(tail[i])) if i in tail else None,
            i in behind,
            TIP in atlas.cameras[atlas.names[i]].heads,
        )
        for i in np.flatnonzero(np.bincount(camera[state != State.REMOVED])).tolist()
        if atlas.names[i]
    }
