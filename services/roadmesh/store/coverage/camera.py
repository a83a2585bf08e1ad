"""All that is known of one camera, from its heads and its sheets."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from roadmesh.store.coverage.amending import amended
from roadmesh.store.coverage.pieces import DTYPE, FOREVER_MS, Piece, State, pack, unpack
from roadmesh.store.coverage.sheets import INTAKE, REGISTERED, TIP
from roadmesh.store.rules import Rules
from roadmesh.v1.mesh_pb2 import CoverageCamera, CoverageIntake, CoverageSheet, StreamRecord
from roadmesh.v1.records_pb2 import Position

GRACE_MS = 90_000
"""A healthy live camera's notes are never older than this."""
_NOWHERE = (float("nan"),) * 4


class Part(NamedTuple):
    recording: str
    """Empty for live video."""
    pieces: bytes
    start_ms: int | None = None


class History:
    def __init__(self, sheets: Iterable[CoverageSheet] = ()) -> None:
        sheets = list(sheets)
        self.parts = [
            Part(s.recording, s.pieces, s.start_ms if s.HasField("start_ms") else None) for s in sheets
        ]
        self.names = {sheet.recording: sheet.name for sheet in sheets if sheet.recording}
        self.reached_ms = {sheet.recording: front.reached_ms for sheet in sheets for front in sheet.fronts}
        fronts = sorted((front.reached_ms, front.stream) for sheet in sheets for front in sheet.fronts)
        self.fronts = {stream: reached_ms for reached_ms, stream in fronts}


@dataclass(frozen=True)
class Camera:
    heads: Mapping[str, bytes]
    """By their kind."""
    history: History
    parts: list[Part]
    """As amended: its history, its tip, its backlog and its tail."""

    @classmethod
    def of(cls, name: str, heads: Mapping[str, bytes], history: History, rules: Rules) -> "Camera":
        tip = CoverageSheet.FromString(heads.get(TIP, b""))
        intake = CoverageIntake.FromString(heads.get(INTAKE, b""))
        registered = CoverageCamera.FromString(heads.get(REGISTERED, b""))
        parts = [*history.parts, Part("", tip.pieces), *_backlog(tip, intake, history)]
        if rules.version:
            parts = [
                Part(recording, amended(pieces, start_ms, rules.amendments(name or None, recording or None)))
                for recording, pieces, start_ms in parts
            ]
        if tail := _tail(tip, intake, registered):
            parts.append(Part("", pack([tail])))
        elif registered.HasField("position") and not registered.removed_ms and not history.parts:
            parts.append(Part("", pack([Piece(0, 0, State.NOT_RECORDED, *_box(registered.position))])))
        return cls(heads, history, parts)


def _backlog(tip: CoverageSheet, intake: CoverageIntake, history: History) -> Iterator[Part]:
    live = {front.stream: front.reached_ms for front in tip.fronts}
    for stream in intake.streams:
        from_ms = live.get(stream.stream) or history.fronts.get(stream.stream) or stream.began_ms
        if from_ms and from_ms < stream.reached_ms:
            box = _box(stream.position) if stream.HasField("position") else _NOWHERE
            piece = Piece(from_ms, stream.reached_ms, State.UNPROCESSED, *box)
            yield Part(
                "".join(stream.recordings), pack([piece]), stream.began_ms if stream.recordings else None
            )


def _tail(tip: CoverageSheet, intake: CoverageIntake, registered: CoverageCamera) -> Piece | None:
    """Of a live camera, or one that should be: from its last news until it is removed.

    If it is PENDING, it is so until `first_expires_ms`, unprocessed until `last_expires_ms`, and then down.
    """
    until_ms = registered.removed_ms or FOREVER_MS
    ended = {front.stream for front in tip.fronts if front.ended}
    coming = [
        stream
        for stream in intake.streams
        if stream.state == StreamRecord.STATE_OPEN and not stream.recordings and stream.stream not in ended
    ]
    heard_ms = max(tip.written_ms, intake.written_ms if coming else 0)
    if tip.pieces:
        (last,) = unpack(tip.pieces[-DTYPE.itemsize :])
        front = max(tip.fronts, key=lambda front: front.reached_ms)
        is_new = any(s.stream != front.stream and s.reached_ms > front.reached_ms for s in coming)
        is_up = is_new or not (front.ended or last.state == State.DOWN)
        from_ms, box, fresh_ms = front.reached_ms, last.box, 0 if is_new else front.reached_ms + GRACE_MS
    elif registered.expected_ms:
        box = _box(registered.position) if registered.HasField("position") else _NOWHERE
        from_ms, is_up, fresh_ms = registered.expected_ms, bool(coming), 0
    else:
        return None
    state = State.PENDING if is_up else State.DOWN
    return Piece(from_ms, max(from_ms, until_ms), state, *box, fresh_ms, heard_ms + GRACE_MS)


def _box(position: Position) -> tuple[float, float, float, float]:
    return position.lat, position.lon, position.lat, position.lon
