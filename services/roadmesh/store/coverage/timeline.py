"""From pieces that overlap to one state for each camera at each moment."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roadmesh.store.coverage.pieces import Pieces, State, now_ms

Ints = NDArray[np.int64]


class Stretches(NamedTuple):
    """Each array is (N,), in order of camera and time. Neighbours differ in state."""

    camera: Ints
    from_ms: Ints
    to_ms: Ints
    state: Ints


def at_present(stored: Pieces, rows: NDArray[np.intp]) -> tuple[Pieces, NDArray[np.intp]]:
    """Those rows, with what has expired split off and live cameras' tails up to now, and the row of each."""
    now, pieces = now_ms(), stored.take(rows)  # Indexing would copy them field by field.
    state, from_ms, to_ms = pieces["state"], pieces["from_ms"], pieces["to_ms"]
    first_ms, last_ms = pieces["first_expires_ms"], pieces["last_expires_ms"]
    is_tail = tails(pieces)
    to_ms[is_tail] = np.minimum(to_ms[is_tail], np.maximum(from_ms[is_tail], now))
    is_late = (state == State.PENDING) & (first_ms <= now)
    state[is_late] = np.where(last_ms[is_late] > now, State.UNPROCESSED, State.DOWN)
    old = np.flatnonzero((state == State.ANALYSED) & (np.minimum(first_ms, last_ms) <= now))
    if not len(old):
        return pieces, rows
    rise_ms = last_ms[old] - first_ms[old]
    share = np.where(rise_ms > 0, np.minimum((now - first_ms[old]) / np.maximum(rise_ms, 1), 1), 1)
    expired = pieces.take(old)
    from_ms[old] += np.rint(share * (to_ms[old] - from_ms[old])).astype(np.int64)
    expired["state"], expired["to_ms"] = State.EXPIRED, from_ms[old]
    return np.concatenate([pieces, expired]), np.concatenate([rows, rows[old]])


def tails(pieces: Pieces) -> NDArray[np.bool_]:
    """Of the pieces that have no sightings, only a live camera's tail has an expiry."""
    found: NDArray[np.bool_] = (pieces["state"] <= State.PENDING) & (pieces["last_expires_ms"] > 0)
    return found


def latest_of(camera: Ints, rank: Ints) -> tuple[Ints, Ints]:
    """The cameras, and the place of each one's highest rank."""
    highest = np.full(camera.max(initial=0) + 1, np.iinfo(np.int64).min)
    np.maximum.at(highest, camera, rank)
    places = np.flatnonzero(rank == highest[camera])
    numbers, firsts = np.unique(camera[places], return_index=True)
    return numbers, places[firsts]


def flatten(camera: Ints, from_ms: Ints, to_ms: Ints, state: Ints) -> Stretches:
    """Each camera's pieces must leave no hole between them."""
    cameras, times = np.concatenate([camera, camera]), np.concatenate([from_ms, to_ms])
    order = np.lexsort((times, cameras))
    cameras, times, states = cameras[order], times[order], np.concatenate([state, state])[order]
    steps = np.where(order < len(camera), 1, -1)
    highest = np.zeros(len(order), np.int64)
    for one in np.flatnonzero(np.bincount(state, minlength=1)[1:]) + 1:
        highest[np.cumsum(steps * (states == one)) > 0] = one
    at = np.flatnonzero((cameras[:-1] == cameras[1:]) & (times[:-1] < times[1:]))
    cameras, highest = cameras[at], highest[at]
    differs = np.ones(len(at) + 1, bool)
    differs[1:-1] = (cameras[:-1] != cameras[1:]) | (highest[:-1] != highest[1:])
    firsts, lasts = differs[:-1], differs[1:]
    return Stretches(cameras[firsts], times[at[firsts]], times[at[lasts] + 1], highest[firsts])


def time_before(stretches: Stretches, state: State, times_ms: Ints) -> Ints:
    """For each time, the sum over the cameras of their time in that state until then."""
    chosen = stretches.state == state
    if not chosen.any():
        return np.zeros(len(times_ms), np.int64)
    edges = np.concatenate([stretches.from_ms[chosen], stretches.to_ms[chosen]])
    order = np.argsort(edges)
    edges, levels = edges[order], np.cumsum(np.where(order < len(order) // 2, 1, -1))
    totals = np.concatenate([[0], np.cumsum((edges[1:] - edges[:-1]) * levels[:-1])])
    times_ms = np.maximum(times_ms, edges[0])
    at = np.searchsorted(edges, times_ms, "right") - 1
    before: Ints = totals[at] + levels[at] * (times_ms - edges[at])
    return before
