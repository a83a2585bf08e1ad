"""The crops that are in shared storage. The store's own copy holds only a mark for each."""

import logging
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from roadmesh.backup.files import opened
from roadmesh.backup.manifest import CROPS, SUMS, Manifest
from roadmesh.config.storage import Storage
from roadmesh.domain.batches import chunks
from roadmesh.domain.errors import InputError
from roadmesh.domain.files import sha256_of
from roadmesh.domain.plurals import counted
from roadmesh.domain.times import now_ms
from roadmesh.storage import Blobs
from roadmesh.store import crop_dues
from roadmesh.store.crops import MARK, crop_name
from roadmesh.store.shelves import Shelves

__all__ = ["MARK", "note_dues", "restoring", "save"]

_AT_ONCE, _THREADS = 500, 16

logger = logging.getLogger(__name__)


def save(marked: Iterable[tuple[str, int]], storage: Storage | None, folder: Path) -> int:
    """`marked` has each sighting's id and expiry. Counts the crops."""
    saved = missing = 0
    with opened(folder / CROPS) as db, ThreadPoolExecutor(_THREADS) as pool:
        db.executescript("PRAGMA journal_mode = OFF; CREATE TABLE crops (id, expires_ms, jpeg); BEGIN")
        blobs = Blobs(storage) if storage else None
        for some in chunks(marked, _AT_ONCE):
            if blobs is None:
                raise InputError("the store keeps crops in shared storage; give the --config that names it")
            jpegs = pool.map(blobs.get, [crop_name(id) for id, _ in some])
            rows = [(*one, jpeg) for one, jpeg in zip(some, jpegs, strict=True) if jpeg is not None]
            db.executemany("INSERT INTO crops VALUES (?, ?, ?)", rows)
            saved, missing = saved + len(rows), missing + len(some) - len(rows)
        db.commit()
    if missing:
        logger.warning("The storage lacks %s: deleted meanwhile, or lost", counted(missing, "crop"))
    return saved


@contextmanager
def restoring(folder: Path, manifest: Manifest, storage: Storage | None) -> Iterator[None]:
    """Fills the storage. Until it is left without an error, the same restore may be run again.

    Crops that were there would either never expire, or be another site's to lose.
    """
    if storage is None:
        if manifest.stored_crops:
            raise InputError(f"{folder} has crops from shared storage; give a --config with `storage`")
        yield
        return
    blobs, mark = Blobs(storage), f"checks/restoring-{sha256_of(folder / SUMS)}"
    blobs.check()
    if blobs.get(mark) is None and next(blobs.list("crops"), None):
        raise InputError(
            f"the storage {blobs.name} is in use: it holds crops, and a restore overwrites nothing. "
            "Set storage.url to a new folder or prefix"
        )
    blobs.put(mark, b"unfinished")
    with opened(folder / CROPS) as db:
        rows = db.execute("SELECT id, jpeg FROM crops WHERE expires_ms > ?", [now_ms()])
        for some in chunks(rows, _AT_ONCE):
            blobs.put_many({crop_name(id): jpeg for id, jpeg in some})
    yield
    blobs.delete([mark])


def note_dues(folder: Path, shelves: Shelves) -> None:
    """Cassandra's shelves are copied before its sightings, and so lack the notes of the latest crops."""
    with opened(folder / CROPS) as db:
        for some in chunks(db.execute("SELECT id, expires_ms FROM crops"), _AT_ONCE):
            crop_dues.note(shelves, dict(some))
