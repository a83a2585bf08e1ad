"""Judges a camera's view from its checkups. In doubt it says nothing, since a false alarm sends out a van."""

from roadmesh.domain.edges import detail, likeness
from roadmesh.domain.geo import distance_m
from roadmesh.v1.monitor_pb2 import CameraQuality as Quality
from roadmesh.v1.records_pb2 import Checkup
from roadmesh.v1.stored_health_pb2 import ViewNotes

ASTRAY = (Quality.VIEW_CHANGED, Quality.VIEW_COVERED)

# Likenesses. `python -m loadtest views` shows what they let through.
_SAME, _BACK, _FAMILIAR = 0.35, 0.45, 0.6
_OUTLINES = 4
_LEAST_DETAIL = 0.2  # In a plainer view, such as bare tarmac, shadows outweigh what stays.
_FADED, _BLANK = 0.5, 0.1  # Shares of the detail that it has had.
_LASTS_MS, _LASTS_CHECKUPS = 60_000, 3
_LONGEST_STEP_MS, _LONG_GAP_MS = 60_000, 600_000
_NIGHT_MS = 20 * 3_600_000
# One that has moved is fixed again after standing this long, or this many times as long as it moved.
_PARKED_MS, _PARKED_FACTOR = 72 * 3_600_000, 600
# Turning a camera takes a few seconds. One that has long stood still is given the most.
_TURN_MS, _LONGEST_TURN_MS, _TURN_SHARE = 5000, 20_000, 0.1
_JOLT_MS = 1000
_ELSEWHERE_M = 50


def follow(notes: ViewNotes, checkup: Checkup, time_ms: int, run: str) -> None:
    step_ms = min(max(time_ms - notes.time_ms, 0), _LONGEST_STEP_MS) if notes.time_ms else 0
    here, there = checkup.position, notes.position
    if notes.time_ms and distance_m(here.lat, here.lon, there.lat, there.lon) > _ELSEWHERE_M:
        # Within a recording or a stream it has driven. Otherwise it may have been given a new place.
        if 0 <= time_ms - notes.time_ms < _LONGEST_STEP_MS or notes.view == Quality.VIEW_MOVING:
            _set_moving(notes, notes.moving_ms + _LONGEST_STEP_MS)
        else:
            _begin(notes)
    elif checkup.masks != notes.masks and notes.view != Quality.VIEW_MOVING:
        _begin(notes)
    if not notes.HasField("position"):
        notes.position.CopyFrom(here)
    notes.masks, notes.time_ms = checkup.masks, time_ms
    if notes.view == Quality.VIEW_MOVING:
        notes.steady_ms = 0 if checkup.moving_ms else notes.steady_ms + step_ms
        notes.moving_ms += checkup.moving_ms
        if notes.steady_ms >= min(notes.moving_ms * _PARKED_FACTOR, _PARKED_MS):
            _begin(notes)
    elif not notes.outlines:
        _get_to_know(notes, checkup, run)
    elif checkup.outline:
        _compare(notes, checkup, run, step_ms)
    elif checkup.recording and notes.matched_run != run and notes.astray > 1:
        # A short recording has ended, and nothing of it was right.
        is_sure = notes.suspected == Quality.VIEW_COVERED or (notes.suspected and not checkup.moving_ms)
        notes.view = notes.suspected if is_sure else notes.view


def accept(notes: ViewNotes) -> None:
    """What it has shown since it changed is right from now on."""
    other = notes.other if notes.view == Quality.VIEW_CHANGED else b""
    _begin(notes)
    if other and _is_telling(other):
        _match(notes, other, "", 0)
        notes.outlines.append(other)


def _get_to_know(notes: ViewNotes, checkup: Checkup, run: str) -> None:
    # In a plain view, one vehicle can pass for the whole background moving.
    is_telling = _is_telling(checkup.outline) if checkup.outline else notes.moving_ms > 0
    notes.moving_ms = notes.moving_ms + checkup.moving_ms if is_telling and checkup.moving_ms else 0
    if notes.moving_ms > _JOLT_MS:
        _set_moving(notes, notes.moving_ms)
    elif checkup.outline and is_telling and not checkup.moving_ms:
        _match(notes, checkup.outline, run, 0)
        notes.outlines.append(checkup.outline)


def _compare(notes: ViewNotes, checkup: Checkup, run: str, step_ms: int) -> None:
    outline = checkup.outline
    known = [(likeness(one, outline), place) for place, one in enumerate(notes.outlines)]
    best, place = max(((alike, place) for alike, place in known if alike is not None), default=(None, 0))
    if best is not None and best >= (_BACK if notes.view in ASTRAY else _SAME):
        if not checkup.moving_ms:  # Otherwise it shakes in the wind, or drives along a road that looks alike.
            notes.moving_ms = 0
            _learn(notes, outline if best < _FAMILIAR else b"", place)
        _match(notes, outline, run, step_ms)
        return
    if detail(outline) >= _LEAST_DETAIL:  # The noise behind a cover passes for motion.
        notes.moving_ms += checkup.moving_ms
    if notes.moving_ms >= min(max(notes.steady_ms * _TURN_SHARE, _TURN_MS), _LONGEST_TURN_MS):
        _set_moving(notes, notes.moving_ms)
    elif best is not None:  # Else vehicles hide it.
        _stray(notes, outline, step_ms)


def _learn(notes: ViewNotes, new: bytes, used: int) -> None:
    """The light changes little by little, so each new look is known by its likeness to an earlier one."""
    if used:
        notes.outlines.append(notes.outlines.pop(used))
    if new and _is_telling(new):
        notes.outlines.append(new)
        del notes.outlines[1 : max(len(notes.outlines) - _OUTLINES, 0) + 1]


def _match(notes: ViewNotes, outline: bytes, run: str, step_ms: int) -> None:
    notes.view, notes.suspected, notes.other = Quality.VIEW_UNCHANGED, Quality.VIEW_UNSPECIFIED, b""
    notes.astray = notes.astray_ms = notes.changed_ms = 0
    notes.steady_ms += step_ms
    notes.matched_ms, notes.matched_run, notes.matched_detail = notes.time_ms, run, detail(outline)


def _stray(notes: ViewNotes, outline: bytes, step_ms: int) -> None:
    notes.changed_ms = notes.changed_ms or notes.time_ms
    suspected = _suspect(notes, outline)
    # A new view stays as it is. Spray, or a lorry that was not detected, does not.
    is_settled = suspected != Quality.VIEW_CHANGED or (
        bool(notes.other) and (likeness(notes.other, outline) or 0) >= _SAME
    )
    if suspected == notes.suspected and is_settled:
        notes.astray, notes.astray_ms = notes.astray + 1, notes.astray_ms + step_ms
    else:
        notes.astray, notes.astray_ms = 1, 0
    notes.suspected, notes.other = suspected, outline
    if suspected and notes.astray >= _LASTS_CHECKUPS and notes.astray_ms >= _LASTS_MS:
        notes.view, notes.moving_ms = suspected, 0
    elif not suspected and notes.astray_ms >= _NIGHT_MS:
        notes.view = Quality.VIEW_COVERED


def _suspect(notes: ViewNotes, outline: bytes) -> "Quality.View":
    """A cover takes the detail away at once, and dusk or fog by degrees."""
    now, fullest = detail(outline), max(map(detail, notes.outlines))
    if now >= _FADED * fullest:
        return Quality.VIEW_CHANGED
    # Night may have fallen while there was no video.
    share = _BLANK if abs(notes.changed_ms - notes.matched_ms) > _LONG_GAP_MS else _FADED
    was_sudden = notes.matched_detail >= _FADED * fullest and now < share * notes.matched_detail
    # A camera that was turned is no more covered at night than any other.
    is_covered = was_sudden and notes.view != Quality.VIEW_CHANGED
    return Quality.VIEW_COVERED if is_covered else Quality.VIEW_UNSPECIFIED


def _is_telling(outline: bytes) -> bool:
    return detail(outline) >= _LEAST_DETAIL and likeness(outline, outline) is not None


def _set_moving(notes: ViewNotes, moving_ms: int) -> None:
    _begin(notes)
    notes.view, notes.moving_ms = Quality.VIEW_MOVING, moving_ms


def _begin(notes: ViewNotes) -> None:
    notes.CopyFrom(ViewNotes(masks=notes.masks, time_ms=notes.time_ms))
