"""What is kept and may be read: nothing that has expired or is barred, whether or not it is deleted yet."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from roadmesh.domain.period import ALWAYS, Period
from roadmesh.domain.times import now_ms
from roadmesh.store.search import Hidden
from roadmesh.v1.stored_video_pb2 import Piece, Tape
from roadmesh.video.bars import Bars
from roadmesh.video.policy import concealment
from roadmesh.video.vault import Vault

_NOTHING_HIDDEN = Hidden()


class Found(NamedTuple):
    tape: Tape
    piece: Piece

    def follows(self, earlier: "Found") -> bool:
        """Nothing is missing between them."""
        same = (self.tape.recording, self.tape.stream) == (earlier.tape.recording, earlier.tape.stream)
        return same and self.piece.after_ms == earlier.piece.reached_ms


class Reader:
    """For one request."""

    def __init__(self, vault: Vault, hidden: Hidden = _NOTHING_HIDDEN) -> None:
        self.vault, self._hidden = vault, hidden
        self._rules = vault.rules.refresh()
        self._bars: dict[str, Bars] = {}
        self._tapes: dict[str, list[Tape]] = {}

    def bars(self, camera: str) -> Bars:
        if camera not in self._bars:
            self._bars[camera] = Bars(self.vault.shelves, self._rules, camera)
        return self._bars[camera]

    def tapes(self, camera: str, period: Period = ALWAYS) -> list[Tape]:
        """Oldest first, and one of each file: the latest that is complete, or else the latest."""
        if camera not in self._tapes:
            is_shown = camera not in self._hidden.cameras and not concealment(self.vault.config, camera)
            tapes = [one for one in self.vault.tapes(camera) if self._is_open(one)] if is_shown else []
            ranked = sorted(tapes, key=lambda one: (one.complete, one.begun_ms))
            best = {one.recording: one for one in ranked}
            self._tapes[camera] = [one for one in tapes if not is_file(one) or best[one.recording] is one]
        return [one for one in self._tapes[camera] if _overlaps(one, period)]

    def pieces(self, tape: Tape) -> list[Piece]:
        stored = self.vault.pieces(tape)
        if self.vault.is_held:
            return stored
        bars = self.bars(tape.camera)
        return [one for one in stored if not (has_expired(tape, one) or bars.against(tape, one))]

    def found(self, tapes: Iterable[Tape], period: Period = ALWAYS) -> Iterator[Found]:
        """Those in the period, each tape's from the key frame before it."""
        for tape in tapes:
            own = [Found(tape, piece) for piece in self.pieces(tape)]
            wanted = [index for index, one in enumerate(own) if _overlaps(one.piece, period)]
            if wanted:
                first = wanted[0]
                while first and not own[first].piece.keyed and own[first].follows(own[first - 1]):
                    first -= 1
                yield from own[first : wanted[-1] + 1]

    def _is_open(self, tape: Tape) -> bool:
        return tape.recording not in self._hidden.recordings and not has_expired(tape, Piece())


def is_file(tape: Tape) -> bool:
    return tape.HasField("file")


def is_whole(tape: Tape, pieces: list[Piece]) -> bool:
    return tape.complete and 0 < len(pieces) == tape.pieces


def has_expired(tape: Tape, piece: Piece) -> bool:
    return 0 < (piece.expires_ms or tape.expires_ms) <= now_ms()


def _overlaps(one: Tape | Piece, period: Period) -> bool:
    return one.from_ms < period.to_ms and period.from_ms < one.to_ms
