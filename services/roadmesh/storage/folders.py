"""A folder of files that is published whole, such as a prepared detector."""

import json
from pathlib import Path

from roadmesh.domain.errors import UnavailableError
from roadmesh.domain.files import sha256_of
from roadmesh.storage.blobs import Blobs

_INDEX = "files.json"


def publish(blobs: Blobs, prefix: str, folder: Path) -> None:
    """Files are named by their content and listed last, so that no reader gets half of each of two."""
    sums = {path.name: sha256_of(path) for path in sorted(folder.iterdir()) if path.is_file()}
    sizes = dict(blobs.list(prefix)) if blobs.exists else {}
    for file, checksum in sums.items():
        if sizes.get(name := f"{prefix}/{checksum}") != (folder / file).stat().st_size:
            blobs.put(name, folder / file)
    if blobs.get(name := f"{prefix}/{_INDEX}") != (index := json.dumps(sums).encode()):
        blobs.put(name, index)


def fetch(blobs: Blobs, prefix: str, folder: Path) -> bool:
    """Fills an empty folder. False if nothing is published there."""
    if not blobs.exists or (index := blobs.get(f"{prefix}/{_INDEX}")) is None:
        return False
    damaged = UnavailableError(
        f"storage {blobs.name}: {prefix}/ is damaged; delete it, and run `roadmesh models` again"
    )
    try:
        files = [(folder / Path(file).name, str(checksum)) for file, checksum in json.loads(index).items()]
    except (ValueError, AttributeError):
        raise damaged from None
    present = dict(blobs.list(prefix))
    for path, checksum in files:
        if (name := f"{prefix}/{checksum}") not in present:
            raise damaged
        blobs.download(name, path)
        if sha256_of(path) != checksum:
            raise damaged
    return True
