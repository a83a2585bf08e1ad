"""The video that holds keep. Other kept video is too large to copy, and soon expires."""

from pathlib import Path

from roadmesh.backup.files import opened
from roadmesh.backup.manifest import HELD_VIDEO
from roadmesh.config import Config
from roadmesh.domain.errors import InputError
from roadmesh.storage import Blobs
from roadmesh.video.vault import HELD, storage_of


def save(config: Config, folder: Path) -> None:
    """After the shelves, since an object is written before the piece that lists it."""
    blobs = Blobs(storage_of(config))
    with opened(folder / HELD_VIDEO) as db:
        db.executescript("PRAGMA journal_mode = OFF; CREATE TABLE objects (name, content, shared); BEGIN")
        for name, _ in blobs.list(HELD) if blobs.exists else ():
            if (content := blobs.get(name)) is not None:
                db.execute("INSERT INTO objects VALUES (?, ?, ?)", (name, content, bool(config.storage)))
        db.commit()


def restore(folder: Path, config: Config) -> None:
    """An object is named by its content, so this overwrites nothing."""
    with opened(folder / HELD_VIDEO) as db:
        if not config.storage and db.execute("SELECT 1 FROM objects WHERE shared").fetchone():
            raise InputError(f"{folder} has held video from shared storage; give a --config with `storage`")
        blobs = Blobs(storage_of(config))
        for name, content in db.execute("SELECT name, content FROM objects"):
            blobs.put(name, content)
