"""Notes how far a stream has been analysed. Call it once the sightings of that time are stored."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from roadmesh.domain.digest import digest
from roadmesh.domain.geo import check_position
from roadmesh.store.coverage.pieces import FOREVER_MS, Piece, State, append, now_ms, pack, unpack
from roadmesh.store.coverage.sheets import TIP, get_sheet, get_tip, put_heads, put_sheets
from roadmesh.store.protocol import Store
from roadmesh.v1.mesh_pb2 import CoverageSheet
from roadmesh.v1.records_pb2 import Progress

_TIP_PIECES = 16
_TIP_FRONTS = 4
# A camera's live streams are all indexed by one process, and two of them overlap after a backlog.
_TIP_LOCKS = [threading.Lock() for _ in range(256)]

Spans = Sequence[Progress.Span]


class Recorder:
    def __init__(self, store: Store, camera: str, stream: str, lineage: str) -> None:
        self._store, self._camera, self._stream = store, camera, stream
        self._run = digest(stream, lineage)

    def expect(self, spans: Iterable[Progress.Span], replace: bool) -> None:
        """Notes these whole files as unprocessed. One that is known is left alone, without `replace`."""
        sheets = {}
        for recording, own in _by_file(spans):
            old = get_sheet(self._store, self._camera, recording)
            if old is None or replace:
                pieces: list[Piece] = []
                for span in own:
                    append(pieces, _piece(span, State.UNPROCESSED, 0))
                sheets[self._camera, recording] = sheet = self._fresh(own[0], old)
                sheet.pieces = pack(pieces)
        put_sheets(self._store, sheets)

    def conclude(self, recordings: Iterable[str]) -> None:
        """What is still expected of these files could not be read."""
        sheets = {}
        for recording in recordings:
            sheet = get_sheet(self._store, self._camera, recording) or CoverageSheet()
            pieces = unpack(sheet.pieces)
            if any(piece.state == State.UNPROCESSED for piece in pieces):
                sheet.pieces = pack(
                    piece._replace(state=State.DOWN) if piece.state == State.UNPROCESSED else piece
                    for piece in pieces
                )
                sheets[self._camera, recording] = sheet
        put_sheets(self._store, sheets)

    def add(self, spans: Spans, ended: bool = False) -> None:
        """What it has had before changes nothing."""
        sheets: dict[tuple[str, str], CoverageSheet] = {}
        for recording, own in _by_file(spans):
            if recording:
                key = self._camera, recording
                sheet = sheets.get(key) or get_sheet(self._store, *key)
                if sheet is None or sheet.run != self._run:
                    sheet = self._fresh(own[0], sheet)
                self._extend_file(sheet, own)
                sheets[key] = sheet
        put_sheets(self._store, sheets)
        live = [span for span in spans if not span.recording]
        if live or (ended and not sheets):
            with _TIP_LOCKS[hash(self._camera) % len(_TIP_LOCKS)]:
                self._extend_tip(live, ended)

    def _fresh(self, span: Progress.Span, old: CoverageSheet | None) -> CoverageSheet:
        sheet = CoverageSheet(camera=self._camera, run=self._run, expires_by_ms=expiry_of(old))
        sheet.recording, sheet.name, sheet.start_ms = span.recording, span.name, span.start_ms
        return sheet

    def _extend_file(self, sheet: CoverageSheet, spans: Spans) -> None:
        pieces = unpack(sheet.pieces)
        expected = [piece for piece in pieces if piece.state == State.UNPROCESSED]
        pieces = [piece for piece in pieces if piece.state != State.UNPROCESSED]
        reached_ms = self._extend(sheet, pieces, spans).reached_ms
        sheet.pieces = pack(
            pieces + [rest for one in expected for rest in one.within(reached_ms, FOREVER_MS)]
        )

    def _extend_tip(self, spans: Spans, ended: bool) -> None:
        tip = get_tip(self._store, self._camera)
        if not spans and all(front.stream != self._stream for front in tip.fronts):
            return
        pieces = unpack(tip.pieces)
        if spans and pieces and (silent_ms := max(f.reached_ms for f in tip.fronts)) < spans[0].from_ms:
            silence = Piece(silent_ms, spans[0].from_ms, State.DOWN, *pieces[-1].box)
            append(pieces, silence)
        self._extend(tip, pieces, spans).ended |= ended
        if len(pieces) > _TIP_PIECES:
            full = CoverageSheet(camera=self._camera, pieces=pack(pieces[:-1]))
            put_sheets(self._store, {(self._camera, f"live/{digest(pieces[0])}"): full})
            pieces = pieces[-1:]
        done = [front for front in tip.fronts if front.ended]
        for front in done[:-_TIP_FRONTS]:
            tip.fronts.remove(front)
        tip.pieces, tip.written_ms = pack(pieces), now_ms()
        put_heads(self._store, {TIP + self._camera: tip.SerializeToString()})

    def _extend(self, sheet: CoverageSheet, pieces: list[Piece], spans: Spans) -> CoverageSheet.Front:
        front = next((front for front in sheet.fronts if front.stream == self._stream), None)
        if front is None:
            front = sheet.fronts.add(stream=self._stream, reached_ms=-FOREVER_MS)
        expires_ms = expiry_now(self._store, sheet.expires_by_ms)
        for span in spans:
            piece = _piece(span, State.DOWN, 0) if span.gap else _piece(span, State.ANALYSED, expires_ms)
            for new in piece.within(front.reached_ms, FOREVER_MS):
                append(pieces, new)
                front.reached_ms = new.to_ms
        return front


def expiry_of(sheet: CoverageSheet | None) -> int:
    """When the first of its sightings expires, or 0."""
    if sheet is None:
        return 0
    stored = (piece.first_expires_ms for piece in unpack(sheet.pieces) if piece.state == State.ANALYSED)
    return min(stored, default=sheet.expires_by_ms)


def expiry_now(store: Store, expires_by_ms: int) -> int:
    """Of sightings that are stored now, over any that an earlier run left until `expires_by_ms`."""
    return expires_by_ms if expires_by_ms > now_ms() else now_ms() + round(store.retention_s * 1000)


def _by_file(spans: Iterable[Progress.Span]) -> Iterator[tuple[str, Spans]]:
    return ((recording, list(own)) for recording, own in groupby(spans, lambda span: span.recording))


def _piece(span: Progress.Span, state: State, expires_ms: int) -> Piece:
    box = *check_position(span.south, span.west), *check_position(span.north, span.east)
    return Piece(span.from_ms, span.to_ms, state, *box, expires_ms, expires_ms)
