"""Makes coverage follow an amendment of the sightings."""

import time
from collections.abc import Callable

from roadmesh.store.coverage.atlas import atlas_of
from roadmesh.store.coverage.frames import drop_frames
from roadmesh.store.coverage.pieces import FOREVER_MS, Piece, State, pack, unpack
from roadmesh.store.coverage.sheets import TIP, get_tip, put_heads, put_sheets, read_sheets
from roadmesh.store.protocol import Store
from roadmesh.store.search import ALWAYS, Period
from roadmesh.v1.mesh_pb2 import CoverageSheet

_SETTLE_S = 0.2


def amend(
    store: Store,
    token: str,
    *,
    recording: str | None = None,
    camera: str | None = None,
    period: Period = ALWAYS,
    remove: bool = False,
    shift_ms: int = 0,
    position: tuple[float, float] | None = None,
) -> None:
    """Of a recording, or of a camera's period. The same `token` again changes only what it missed."""

    def changed(piece: Piece) -> Piece:
        state = State.REMOVED if remove and piece.state != State.DOWN else piece.state
        box = (*position, *position) if position else piece.box
        return Piece(piece.from_ms + shift_ms, piece.to_ms + shift_ms, state, *box, *piece[-2:])

    def edit(sheet: CoverageSheet) -> bool:
        pieces = unpack(sheet.pieces)
        inside = [part for piece in pieces for part in piece.within(period.from_ms, period.to_ms)]
        if not inside or token in sheet.amendments or recording not in (None, sheet.recording):
            return False
        before = [part for piece in pieces for part in piece.within(-FOREVER_MS, period.from_ms)]
        after = [part for piece in pieces for part in piece.within(period.to_ms, FOREVER_MS)]
        sheet.pieces = pack([*before, *map(changed, inside), *after])
        sheet.amendments.append(token)
        return True

    cameras = [camera] if camera else atlas_of(store, fresh=True).by_recording.get(recording or "", [])
    for name in cameras:
        drop_frames(store, name, None if recording is None else [recording])
    if camera and recording is None:
        _edit_tip(store, camera, edit)
    put_sheets(store, {(s.camera, name): s for name, s in list(read_sheets(store, cameras)) if edit(s)})


def _edit_tip(store: Store, camera: str, edit: Callable[[CoverageSheet], bool]) -> None:
    """Index may have read the tip just before, and then writes the old one back."""
    while edit(tip := get_tip(store, camera)):
        put_heads(store, {TIP + camera: tip.SerializeToString()})
        time.sleep(0 if all(front.ended for front in tip.fronts) else _SETTLE_S)
