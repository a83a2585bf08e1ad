"""Finds the video around a sighting, an alert or a period."""

from dataclasses import dataclass, field

from roadmesh.config import Config
from roadmesh.domain.errors import InputError
from roadmesh.domain.period import Period
from roadmesh.domain.sighting import Sighting
from roadmesh.domain.times import format_time, now_ms
from roadmesh.v1.alerts_pb2 import Alert
from roadmesh.v1.stored_video_pb2 import Piece, Tape
from roadmesh.video.pieces import PATIENCE
from roadmesh.video.policy import concealment, keep_ms
from roadmesh.video.reader import Found, Reader, is_file

LONGEST_STAY_MS = 60_000
"""A clip shows this much of a vehicle that stays longer."""
SOON = "try again shortly"
_MOST_AROUND_S = 600
_DAY_MS = 86_400_000


@dataclass(frozen=True)
class Around:
    before_s: float = 5
    after_s: float = 5

    def __post_init__(self) -> None:
        if not (0 <= self.before_s <= _MOST_AROUND_S and 0 <= self.after_s <= _MOST_AROUND_S):
            raise InputError(f"the seconds before and after must each be 0 to {_MOST_AROUND_S}")


@dataclass(frozen=True)
class Moment:
    camera: str
    time_ms: int
    length_ms: int = 0
    recording: str | None = None
    """Empty for live video whose connection is not known. None is any video of the camera."""
    offset_ms: int | None = None
    """In that recording. It holds where `time_ms` has been amended, or the file given another start."""

    @classmethod
    def of_sighting(cls, one: Sighting) -> "Moment":
        length_ms = min(one.last_seen_ms - one.time_ms, LONGEST_STAY_MS)
        offset_ms = one.offset_ms if one.source or one.amended else None
        return cls(one.camera or "", one.time_ms, length_ms, one.recording, offset_ms)

    @classmethod
    def of_alert(cls, alert: Alert) -> "Moment":
        """One that spans cameras is shown where it was last seen."""
        if alert.camera or not alert.objects:
            return cls(alert.camera, alert.time_ms, 0, alert.recording)
        last = max(alert.objects, key=lambda one: one.time_ms)
        return cls(last.camera, last.time_ms or alert.time_ms, 0, last.recording)


@dataclass(frozen=True)
class Footage:
    """Its times are the kept video's own."""

    moment: Moment
    period: Period
    moment_ms: int
    found: list[Found] = field(default_factory=list)
    absence: str = ""
    """Why the moment itself is not kept."""


def locate(reader: Reader, moment: Moment, around: Around, earliest_ms: int | None = None) -> Footage:
    """`earliest_ms` is the caller's look-back."""
    tapes = reader.tapes(moment.camera)
    own = next((tape for tape in tapes if tape.recording == moment.recording), None)
    at_ms = own.start_ms + moment.offset_ms if own and moment.offset_ms is not None else moment.time_ms
    from_ms = at_ms - round(around.before_s * 1000)
    if earliest_ms is not None:
        from_ms = max(from_ms, earliest_ms + at_ms - moment.time_ms)
    to_ms = at_ms + moment.length_ms + round(around.after_s * 1000) + (moment.recording is not None)
    period = Period(min(from_ms, to_ms), to_ms)
    tapes = [tape for tape in reader.tapes(moment.camera, period) if _belongs(tape, moment, own)]
    found = list(reader.found(tapes, period))
    if moment.recording is not None and not _reaches(found, at_ms, at_ms + moment.length_ms):
        found = []
    return Footage(moment, period, at_ms, found, "" if found else _absence(reader, moment, own, at_ms))


def delay(config: Config, time_ms: int) -> str | None:
    """For video of a time so recent that it may yet be stored."""
    if (
        time_ms - now_ms() < _MOST_AROUND_S * 1000
        and now_ms() - time_ms < (config.video.piece_s * PATIENCE + 5) * 1000
    ):
        return f"live video is stored about {config.video.piece_s:g} s after it comes; {SOON}"
    return None


def _belongs(tape: Tape, moment: Moment, own: Tape | None) -> bool:
    """Another upload under the same camera's name may show another street."""
    if moment.recording is None:
        return True
    if own and is_file(own):
        return tape.stream == own.stream
    return not is_file(tape) and bool(own or not moment.recording)


def _reaches(found: list[Found], from_ms: int, to_ms: int) -> bool:
    return any(piece.from_ms <= to_ms and from_ms < piece.to_ms for _, piece in found)


def _absence(reader: Reader, moment: Moment, own: Tape | None, at_ms: int) -> str:
    config, camera = reader.vault.config, moment.camera
    if not camera:
        return "it comes from no camera"
    if reason := concealment(config, camera):
        return reason
    tape = own or Tape(camera=camera, recording=moment.recording, start_ms=at_ms - (moment.offset_ms or 0))
    # The piece that an erasure took was longer than the vehicle's stay.
    wide_ms = round(config.video.piece_s * 1000) if own else 0
    for reach_ms in (0, wide_ms):
        span = Piece(
            from_ms=at_ms - reach_ms, to_ms=at_ms + moment.length_ms + reach_ms + 1, stored_ms=now_ms()
        )
        if reason := reader.bars(camera).against(tape, span):
            return reason
    if not (days_ms := keep_ms(config, camera)):
        return f"camera {camera!r} does not keep its video; an admin can set its keep_video_days"
    if reason := delay(config, moment.time_ms):
        return reason
    return (
        f"camera {camera!r} keeps its video for {days_ms / _DAY_MS:g} days, and that of "
        f"{format_time(moment.time_ms)} has expired, was removed, or was never kept"
    )
