"""What retention, erasure and holds do to kept video."""

import logging
from collections.abc import Iterator, Sequence

from roadmesh.config import Config
from roadmesh.domain.errors import UnavailableError
from roadmesh.domain.plurals import counted
from roadmesh.domain.sighting import Sighting
from roadmesh.domain.times import now_ms
from roadmesh.store import Store, blanks
from roadmesh.v1.stored_video_pb2 import Piece, Tape
from roadmesh.video.bars import MARGIN_MS
from roadmesh.video.moments import Around, Moment, locate
from roadmesh.video.reader import Reader, has_expired
from roadmesh.video.vault import LostError, Vault, check_room

logger = logging.getLogger(__name__)


def sweep(store: Store, config: Config) -> None:
    """Deletes what has expired or is barred. An outage of the storage must not hold up other deleting."""
    blanks.settle(store.shelves)
    vault = Vault(store.shelves, config)
    if not (cameras := vault.cameras()):
        return
    reader = Reader(vault)
    try:
        for camera in cameras:
            for tape in vault.tapes(camera):
                if tape.due_ms <= now_ms() or reader.bars(camera).may_touch(tape):
                    _sweep_tape(reader, tape)
    except UnavailableError as error:
        logger.warning("Video that has expired or was removed could not be deleted this time: %s", error)


def remains(store: Store, config: Config, erased: Sequence[Sighting], dry_run: bool) -> Iterator[str]:
    """For `erase`, after its sweep."""
    vault = Vault(store.shelves, config)
    if not (cameras := vault.cameras()):
        return
    if dry_run:
        reader = Reader(vault)
        if shown := sum(bool(locate(reader, Moment.of_sighting(one), Around()).found) for one in erased):
            yield f"The kept video around {counted(shown)} would go too, with whatever else it shows."
        return
    reader = Reader(vault)
    for camera in {one.camera or "" for one in erased}.intersection(cameras):
        bars = reader.bars(camera)
        tapes = filter(bars.may_touch, vault.tapes(camera))
        if any(bars.against(tape, piece) for tape in tapes for piece in vault.pieces(tape)):
            yield (
                f"Kept video of camera {camera!r} could not be deleted from the storage yet. Nobody is given "
                "it, and the next sweep tries again."
            )
    yield (
        f"Kept video is deleted from {MARGIN_MS // 1000} s before each sighting to as long after. Other kept "
        "video may show the vehicle where its plate was not read, until that expires."
    )


def hold(store: Store, config: Config, name: str, sightings: Sequence[Sighting]) -> None:
    """Copies the video around them to where it does not expire, and no erasure or amendment reaches it."""
    kept, held = Vault(store.shelves, config), Vault(store.shelves, config, name)
    reader, copied = Reader(kept), dict[tuple[str, str], set[str]]()
    for sighting in sightings:
        for tape, piece in locate(reader, Moment.of_sighting(sighting), Around()).found:
            if (key := (tape.recording, tape.take)) not in copied:
                copied[key] = {one.sha256 for one in held.pieces(tape)}
            if piece.sha256 not in copied[key]:
                copied[key].add(piece.sha256)
                _copy(kept, held, tape, piece)


def release(store: Store, config: Config, name: str) -> None:
    Vault(store.shelves, config, name).clear()


def _copy(kept: Vault, held: Vault, tape: Tape, piece: Piece) -> None:
    check_room(held.config)
    lasting_tape, lasting_piece = Tape(), Piece()
    lasting_tape.CopyFrom(tape)
    lasting_piece.CopyFrom(piece)
    lasting_tape.due_ms = lasting_tape.expires_ms = lasting_piece.expires_ms = 0
    try:
        held.put(lasting_tape, lasting_piece, kept.content(tape, piece))
    except LostError as error:
        logger.warning("A piece of the video of camera %r could not be held: %s", tape.camera, error)


def _sweep_tape(reader: Reader, tape: Tape) -> None:
    vault, bars = reader.vault, reader.bars(tape.camera)
    pieces = vault.pieces(tape)
    gone = {one.position: one for one in pieces if has_expired(tape, one) or bars.against(tape, one)}
    left = [one for one in pieces if one.position not in gone]
    # One that is still being written may have an object that no piece describes yet.
    if has_expired(tape, Piece()) or (tape.complete and not left):
        vault.remove(tape)
        return
    vault.drop(tape, gone.values())
    due_ms = min((one.expires_ms or tape.expires_ms for one in left), default=tape.expires_ms)

    def postpone(stored: Tape) -> None:
        stored.due_ms = due_ms

    if due_ms != tape.due_ms:
        vault.edit(tape, postpone)
