"""Gathers a tape's segments into pieces, and writes them."""

from roadmesh.domain.times import now_ms
from roadmesh.v1.records_pb2 import SegmentRecord
from roadmesh.v1.stored_video_pb2 import Piece, PieceContent, Tape
from roadmesh.video.bars import Bars
from roadmesh.video.reader import is_file
from roadmesh.video.vault import Vault, check_room

PIECE_BYTES = 16 * 2**20
PATIENCE = 3
"""A piece waits for a key frame until it is this many times its usual size or length."""


class Gathered:
    """Where it ends depends only on its segments, so a writer that begins again makes the same pieces."""

    def __init__(self, position: int, after_ms: int, piece_s: float) -> None:
        self.piece = Piece(position=position, after_ms=after_ms, reached_ms=after_ms)
        self._content, self._bytes, self._piece_ms = PieceContent(), 0, piece_s * 1000

    @property
    def size_bytes(self) -> int:
        return self._bytes

    def ends_before(self, segment: SegmentRecord) -> bool:
        if not self._bytes:
            return False
        share = max(self._bytes / PIECE_BYTES, (segment.time_ms - self.piece.from_ms) / self._piece_ms)
        return share >= (1 if segment.packets[0].key_frame else PATIENCE)

    def add(self, segment: SegmentRecord) -> None:
        piece, times_ms = self.piece, [packet.time_us // 1000 for packet in segment.packets]
        shown_ms = [
            ms for ms, one in zip(times_ms, segment.packets, strict=True) if not one.hidden
        ] or times_ms
        if not self._bytes:
            piece.from_ms, piece.codec, piece.keyed = (
                min(shown_ms),
                segment.codec,
                segment.packets[0].key_frame,
            )
        piece.from_ms, piece.to_ms = min(piece.from_ms, *shown_ms), max(piece.to_ms, max(shown_ms) + 1)
        piece.reached_ms = max(piece.reached_ms, *times_ms)
        self._content.segments.append(segment)
        self._bytes += segment.ByteSize()

    def write(self, vault: Vault, tape: Tape, keep_ms: int, taken_ms: int | None = None) -> None:
        """One that is barred is left out. Its time counts from `taken_ms`, by the wall clock."""
        piece = self.piece
        piece.stored_ms = taken_ms or now_ms()
        tape.expires_ms = piece.stored_ms + keep_ms
        piece.expires_ms = 0 if is_file(tape) else tape.expires_ms
        check_room(vault.config)
        if not Bars(vault.shelves, vault.rules.refresh(), tape.camera).against(tape, piece):
            vault.put(tape, piece, self._content.SerializeToString())


def conclude(vault: Vault, tape: Tape, reached_ms: int) -> None:
    """All of a file has come, so this tape takes the place of its others.

    Its stream had come to `reached_ms` at its end.
    """
    if not (pieces := vault.pieces(tape)):
        return
    joints = [one.reached_ms for one in pieces] == [*(one.after_ms for one in pieces[1:]), reached_ms]
    has_start = pieces[0].position == 0 or pieces[0].from_ms <= tape.start_ms

    def complete(stored: Tape) -> None:
        stored.complete, stored.pieces = True, len(pieces) if joints and has_start else 0
        stored.due_ms = stored.expires_ms

    vault.edit(tape, complete)
    for other in vault.tapes(tape.camera, tape.recording):
        if other.take != tape.take:
            vault.remove(other)
