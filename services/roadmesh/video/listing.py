"""What is kept, as people think of it: files, and unbroken stretches of live video."""

from collections.abc import Iterator

from roadmesh.domain.period import Period
from roadmesh.v1.stored_video_pb2 import Piece, Tape
from roadmesh.v1.video_pb2 import KeptVideo
from roadmesh.video.reader import Found, Reader, is_file, is_whole


def listed(reader: Reader, camera: str, period: Period) -> Iterator[KeptVideo]:
    rows: list[KeptVideo] = []
    last: Found | None = None
    for tape in reader.tapes(camera, period):
        pieces = reader.pieces(tape)
        if is_file(tape) and pieces:
            rows.insert(-1 if last else len(rows), row := _row(tape, pieces[0]))
            row.recording, row.name, row.sha256 = tape.recording, tape.name, tape.file.sha256
            for piece in pieces:
                _extend(row, piece)
            if is_whole(tape, pieces):
                row.whole, row.to_ms = True, max(row.to_ms, tape.start_ms + tape.file.duration_ms)
        for piece in () if is_file(tape) else pieces:
            if not (last and Found(tape, piece).follows(last)):
                rows.append(_row(tape, piece))
            _extend(rows[-1], piece)
            last = Found(tape, piece)
    for row in sorted(rows, key=lambda row: row.from_ms):
        if row.from_ms < period.to_ms and period.from_ms < row.to_ms:
            yield row


def _row(tape: Tape, first: Piece) -> KeptVideo:
    expires_ms = first.expires_ms or tape.expires_ms
    return KeptVideo(camera=tape.camera, from_ms=first.from_ms, codec=first.codec, expires_ms=expires_ms)


def _extend(row: KeptVideo, piece: Piece) -> None:
    row.to_ms = max(row.to_ms, piece.to_ms)
    row.size_bytes += piece.size_bytes
