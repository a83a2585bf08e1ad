"""Amendments are applied as coverage is read, so a replay or an undone removal needs nothing more."""

from collections.abc import Iterator, Sequence
from weakref import WeakKeyDictionary

from roadmesh.store.amendments import Amendment
from roadmesh.store.coverage.pieces import FOREVER_MS, Piece, State, pack, unpack
from roadmesh.store.protocol import Store
from roadmesh.store.rules import Rules

_SAME_DEG = 1e-7
_RULES: WeakKeyDictionary[object, Rules] = WeakKeyDictionary()

_Timed = tuple[Piece, int | None]
"""With the time at which its video file starts, as amended so far."""


def rules_of(store: Store) -> Rules:
    return (_RULES.get(store) or _RULES.setdefault(store, Rules(store.shelves))).refresh()


def amended(pieces: bytes, start_ms: int | None, amendments: Sequence[Amendment]) -> bytes:
    if not amendments:
        return pieces
    timed: list[_Timed] = [(piece, start_ms) for piece in unpack(pieces)]
    for amendment in amendments:
        timed = [part for piece, its_start_ms in timed for part in _applied(amendment, piece, its_start_ms)]
    return pack(piece for piece, _ in timed)


def _applied(amendment: Amendment, piece: Piece, start_ms: int | None) -> Iterator[_Timed]:
    if not _holds(amendment, piece, start_ms):
        yield piece, start_ms
        return
    for rest in piece.within(-FOREVER_MS, amendment.from_ms) + piece.within(amendment.to_ms, FOREVER_MS):
        yield rest, start_ms
    shift_ms = amendment.shift_ms
    for part in piece.within(amendment.from_ms, amendment.to_ms):
        state = State.REMOVED if amendment.remove and part.state != State.DOWN else part.state
        box = (*amendment.position, *amendment.position) if amendment.position else part.box
        moved = Piece(part.from_ms + shift_ms, part.to_ms + shift_ms, state, *box, *part[-2:])
        yield moved, None if start_ms is None else start_ms + shift_ms


def _holds(amendment: Amendment, piece: Piece, start_ms: int | None) -> bool:
    """As `Amendment.holds_for` judges a sighting."""
    starts, at = amendment.while_start_ms, amendment.while_at
    return (
        piece.state != State.REMOVED
        and (starts is None or start_ms is None or starts[0] <= start_ms <= starts[1])
        and (at is None or all(abs(a - b) < _SAME_DEG for a, b in zip(piece.box, at * 2, strict=True)))
    )
