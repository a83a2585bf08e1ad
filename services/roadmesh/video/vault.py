"""Where video is kept: its pieces as objects, and on shelves what describes them.

Writes go in this order, so that any may be the last before a crash:

1. The tape, whose expiry also takes any object that nothing describes.
2. The object.
3. The piece. It replaces one at the same position, so a writer that begins again doubles nothing.
"""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from roadmesh.config import Config
from roadmesh.config.storage import Storage
from roadmesh.domain.digest import digest
from roadmesh.domain.errors import NotFoundError, UnavailableError
from roadmesh.domain.times import now_ms
from roadmesh.runtime.disk import Disk, DiskFullError
from roadmesh.store.rules import Rules
from roadmesh.store.shelves import Shelves, change
from roadmesh.v1.records_pb2 import SegmentRecord
from roadmesh.v1.stored_video_pb2 import Piece, PieceContent, Tape

if TYPE_CHECKING:
    from roadmesh.storage import Blobs

KEPT, HELD = "video", "held-video"
"""The prefixes of objects."""
_RESERVES_LEFT = 2  # Intake stops at one, and kept video must never be what stops it.


class LostError(NotFoundError):
    """A piece is listed, but its object is gone or has changed."""


def storage_of(config: Config) -> Storage:
    return config.storage or Storage(url=str(config.data.absolute() / "kept"))


def check_room(config: Config, *also: Path) -> None:
    storage = storage_of(config)
    for folder in (*also, *(() if storage.is_bucket else [Path(storage.url)])):
        space = Disk(folder, config.ingest.reserve_mb).space()
        if space.free_bytes < _RESERVES_LEFT * space.reserve_bytes:
            raise DiskFullError(
                f"the disk of {folder} is down to twice its reserve of {space.reserve_bytes / 1e6:,.0f} MB "
                "(ingest.reserve_mb), so no video is kept until there is room"
            )


class Vault:
    """Any thread or process may call it. It gives what has expired too: `Reader` is for reading."""

    def __init__(self, shelves: Shelves, config: Config, hold: str | None = None) -> None:
        """A hold has copies of its own."""
        self.shelves, self.config, self.is_held = shelves, config, hold is not None
        self._root = f"{KEPT}/1" if hold is None else f"{HELD}/1/{digest(hold)}"
        self.rules = Rules(shelves)
        self._listed: set[str] = set()

    def cameras(self) -> list[str]:
        """Those that have ever had a tape."""
        return [camera for camera, _ in self.shelves.scan(self._root)]

    def tapes(self, camera: str, recording: str | None = None) -> list[Tape]:
        """Oldest first."""
        ends = () if recording is None else (f"{digest(recording)}/", f"{digest(recording)}0")
        found = (Tape.FromString(value) for _, value in self.shelves.scan(self._shelf(camera), *ends))
        return sorted(found, key=lambda tape: (tape.from_ms, tape.index, tape.begun_ms))

    def pieces(self, tape: Tape) -> list[Piece]:
        return [Piece.FromString(value) for _, value in self.shelves.scan(self._folder(tape))]

    def segments(self, tape: Tape, piece: Piece) -> Sequence[SegmentRecord]:
        return PieceContent.FromString(self.content(tape, piece)).segments

    def content(self, tape: Tape, piece: Piece) -> bytes:
        if not self._reaches(tape) or (content := self._blobs.get(self._name(tape, piece))) is None:
            is_apart = (self.config.kafka or self.config.cassandra) and not self.config.storage
            advice = "; a mesh's processes need the same `storage` to share video" if is_apart else ""
            raise LostError(f"it is listed, but storage {self._blobs.name} does not have it{advice}")
        if hashlib.sha256(content).hexdigest() != piece.sha256:
            raise LostError(f"it has been damaged or changed in storage {self._blobs.name}")
        return content

    def has_objects(self, tape: Tape, pieces: Iterable[Piece]) -> bool:
        return {self._name(tape, piece) for piece in pieces} <= set(self._names(tape))

    def put(self, tape: Tape, piece: Piece, content: bytes) -> None:
        def widen(stored: Tape) -> None:
            stored.begun_ms = min(stored.begun_ms, piece.stored_ms)
            stored.shared = bool(self.config.storage)
            stored.from_ms = min(stored.from_ms or piece.from_ms, piece.from_ms)
            stored.to_ms = max(stored.to_ms, piece.to_ms)
            expires_ms = piece.expires_ms or tape.expires_ms
            stored.due_ms = min(stored.due_ms or expires_ms, expires_ms)
            stored.expires_ms = max(stored.expires_ms, expires_ms)

        self.edit(tape, widen)
        piece.size_bytes, piece.sha256 = len(content), hashlib.sha256(content).hexdigest()
        earlier = Piece.FromString(self.shelves.get(self._folder(tape), _key(piece)) or b"")
        self._blobs.put(self._name(tape, piece), content)
        self.shelves.put(self._folder(tape), {_key(piece): piece.SerializeToString()})
        if earlier.sha256 not in ("", piece.sha256):
            self._blobs.delete([self._name(tape, earlier)])

    def edit(self, tape: Tape, edit: Callable[[Tape], None]) -> None:
        """Changes the stored tape, which begins as this one. `edit` may run more than once."""

        def edited(old: bytes | None) -> bytes:
            stored = Tape.FromString(old or tape.SerializeToString())
            stored.begun_ms = stored.begun_ms or now_ms()
            edit(stored)
            return stored.SerializeToString()

        if tape.camera not in self._listed:
            self.shelves.put(self._root, {tape.camera: b"1"})
            self._listed.add(tape.camera)
        change(self.shelves, self._shelf(tape.camera), _tape_key(tape), edited)

    def drop(self, tape: Tape, pieces: Iterable[Piece]) -> None:
        """Objects go first, while their pieces can lead a second try to them."""
        if keys := {_key(piece) for piece in pieces}:
            self._blobs.delete(name for name in self._names(tape) if name.rpartition("/")[2][:20] in keys)
            self.shelves.delete(self._folder(tape), keys)

    def remove(self, tape: Tape) -> None:
        """The tape itself stays if a writer has added to it meanwhile."""
        self._blobs.delete(self._names(tape))
        self.shelves.delete(self._folder(tape), map(_key, self.pieces(tape)))
        change(
            self.shelves,
            self._shelf(tape.camera),
            _tape_key(tape),
            lambda old: old if old and Tape.FromString(old).to_ms > tape.to_ms else None,
        )
        if not (storage := storage_of(self.config)).is_bucket:
            with suppress(OSError):
                Path(storage.url, self._folder(tape)).rmdir()

    def clear(self) -> None:
        for camera in (cameras := self.cameras()):
            for tape in self.tapes(camera):
                self.remove(tape)
        if cameras:
            self.shelves.delete(self._root, cameras)

    def _names(self, tape: Tape) -> list[str]:
        return [name for name, _ in self._blobs.list(self._folder(tape))] if self._reaches(tape) else []

    def _reaches(self, tape: Tape) -> bool:
        """False for a data folder with no objects, as after a restore."""
        if tape.shared and not self.config.storage:
            raise UnavailableError(
                "this video is in shared storage; give the --config that has its `storage`"
            )
        return bool(self.config.storage) or self._blobs.exists

    @cached_property
    def _blobs(self) -> "Blobs":
        from roadmesh.storage import Blobs

        return Blobs(storage_of(self.config))

    def _shelf(self, camera: str) -> str:
        return f"{self._root}/cameras/{digest(camera)}"

    def _folder(self, tape: Tape) -> str:
        return f"{self._root}/{digest(tape.camera, tape.recording, tape.take)}"

    def _name(self, tape: Tape, piece: Piece) -> str:
        return f"{self._folder(tape)}/{_key(piece)}-{piece.sha256[:16]}"


def _tape_key(tape: Tape) -> str:
    return f"{digest(tape.recording)}/{tape.take}"


def _key(piece: Piece) -> str:
    return f"{piece.position:020}"
