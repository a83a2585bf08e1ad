"""Which pieces of a camera's video may no longer be kept, and why."""

from roadmesh.domain.sighting import Sighting
from roadmesh.store import blanks
from roadmesh.store.rules import Rules
from roadmesh.store.shelves import Shelves
from roadmesh.v1.stored_video_pb2 import Piece, Tape

MARGIN_MS = 5000
"""A vehicle is in view before it is first detected, and after it is last."""
ERASED = "it showed a vehicle whose plate was erased"
AMENDED = "it was removed by an amendment"
CAMERA_REMOVED = "its camera was removed"


class Bars:
    """As they stood when it was made."""

    def __init__(self, shelves: Shelves, rules: Rules, camera: str) -> None:
        self._rules, self._blanks = rules, blanks.of_camera(shelves, camera)

    def against(self, tape: Tape, piece: Piece) -> str | None:
        if piece.stored_ms <= self._blanks.removed_ms:
            return CAMERA_REMOVED
        if any(_shows(tape, piece, stay) for stay in self._blanks.stays):
            return ERASED
        return AMENDED if self._is_removed(tape, piece) else None

    def may_touch(self, tape: Tape) -> bool:
        """Whether its pieces need be looked at."""
        span = Piece(from_ms=tape.from_ms, to_ms=tape.to_ms, stored_ms=tape.begun_ms or 1)
        is_amended = any(one.remove for one in self._rules.amendments(tape.camera, tape.recording))
        return is_amended or bool(self.against(tape, span))

    def _is_removed(self, tape: Tape, piece: Piece) -> bool:
        """A removal's period is by the clock as earlier amendments have set it."""
        shifts_ms = {0}
        for amendment in self._rules.amendments(tape.camera, tape.recording):
            for shift_ms in list(shifts_ms):
                from_ms, to_ms = piece.from_ms + shift_ms, piece.to_ms + shift_ms
                if from_ms >= amendment.to_ms or to_ms <= amendment.from_ms:
                    continue
                if amendment.remove:
                    return True
                if amendment.shift_ms and amendment.holds_for(
                    _at(tape, max(from_ms, amendment.from_ms), shift_ms)
                ):
                    if amendment.from_ms <= from_ms and to_ms <= amendment.to_ms:
                        shifts_ms.remove(shift_ms)
                    shifts_ms.add(shift_ms + amendment.shift_ms)
        return False


def _shows(tape: Tape, piece: Piece, stay: blanks.Stay) -> bool:
    """By its place in the recording, which no other start time changes, or by the camera's clock."""
    starts_ms = [
        stay.time_ms,
        *([tape.start_ms + stay.offset_ms] if stay.recording == tape.recording else []),
    ]
    return any(
        piece.from_ms <= start_ms + stay.length_ms + MARGIN_MS and start_ms - MARGIN_MS < piece.to_ms
        for start_ms in starts_ms
    )


def _at(tape: Tape, time_ms: int, shift_ms: int) -> Sighting:
    return Sighting(
        id="",
        track="",
        plate=None,
        confidence=None,
        time_ms=time_ms,
        last_seen_ms=time_ms,
        lat=0,
        lon=0,
        camera=tape.camera,
        offset_ms=time_ms - shift_ms - tape.start_ms,
    )
