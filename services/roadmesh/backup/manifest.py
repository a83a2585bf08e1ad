"""What a backup's folder holds, and checking that it is whole."""

import re
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from roadmesh.domain.errors import InputError
from roadmesh.domain.files import sha256_of, sync
from roadmesh.store.sqlite import schema, shelves

Kind = Literal["sqlite", "cassandra", "cameras"]

FORMAT = 2
MANIFEST, SUMS, CAMERAS, CROPS = "backup.json", "SHA256SUMS", "cameras.jsonl", "crops.sqlite"
STORE, SITE, VERSIONS = schema.LAYOUT.file_name, shelves.LAYOUT.file_name, "cassandra.sqlite"
HELD_VIDEO = "held-video.sqlite"
_FILES: dict[Kind, tuple[str, ...]] = {
    "sqlite": (CAMERAS, SITE, STORE, CROPS, HELD_VIDEO),
    "cassandra": (CAMERAS, SITE, VERSIONS, CROPS, HELD_VIDEO),
    "cameras": (CAMERAS,),
}
_MOST_TEXT_BYTES = 100_000


class _Versioned(BaseModel):
    format: int


class Manifest(_Versioned):
    kind: Kind
    roadmesh: str
    made_ms: int
    """When it began. All that was stored before then is in it."""
    sightings: int
    cameras: int
    stored_crops: int
    """Those from shared storage. Others are with their sightings."""

    @property
    def files(self) -> tuple[str, ...]:
        """Format 1 has no held video."""
        return (MANIFEST, *(name for name in _FILES[self.kind] if self.format > 1 or name != HELD_VIDEO))


def seal(folder: Path, manifest: Manifest) -> None:
    """Writes the manifest and the sums, and waits until all is on disk."""
    (folder / MANIFEST).write_text(manifest.model_dump_json(indent=2) + "\n")
    (folder / SUMS).write_text("".join(f"{sha256_of(folder / name)}  {name}\n" for name in manifest.files))
    for path in folder.iterdir():
        if path.name in (*manifest.files, SUMS):
            path.chmod(0o600)
            sync(path)
        else:
            path.unlink()  # SQLite's and our own locks.
    sync(folder)


def checked(folder: Path) -> Manifest:
    """It reads every byte."""
    if not any((folder / name).is_file() for name in (MANIFEST, SUMS)):
        raise InputError(f"{folder} is not a folder that `roadmesh backup` made: it has no {MANIFEST}")
    lines = re.findall(r"^([0-9a-f]{64})  (\S+)", _text(folder, SUMS), re.MULTILINE)
    sums = {name: digest for digest, name in lines}

    def check(name: str) -> None:
        if not (folder / name).is_file():
            raise _damaged(folder, f"{name} is missing")
        if sums.get(name) != sha256_of(folder / name):
            raise _damaged(folder, f"{name} does not match {SUMS}")

    check(MANIFEST)
    try:
        text = _text(folder, MANIFEST)
        if (found := _Versioned.model_validate_json(text).format) > FORMAT:
            raise InputError(f"{folder} was made by a newer roadmesh (format {found}); upgrade roadmesh")
        manifest = Manifest.model_validate_json(text)
    except ValidationError:
        raise _damaged(folder, f"{MANIFEST} cannot be read") from None
    for name in manifest.files:
        check(name)
    return manifest


def _text(folder: Path, name: str) -> str:
    if not (folder / name).is_file():
        raise _damaged(folder, f"{name} is missing")
    with (folder / name).open(errors="replace") as file:
        return file.read(_MOST_TEXT_BYTES)


def _damaged(folder: Path, cause: str) -> InputError:
    return InputError(f"the backup {folder} is damaged: {cause}")
