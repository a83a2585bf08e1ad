"""Files that commands write."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

from roadmesh.domain.errors import InputError


def save(path: Path, parts: Iterable[bytes]) -> None:
    """Whole or not at all, and readable only by its owner, since it may hold plates."""
    try:
        with tempfile.TemporaryDirectory(prefix=".roadmesh-", dir=path.parent) as folder:
            unfinished = Path(folder, "part")
            unfinished.touch(mode=0o600)
            with unfinished.open("wb") as file:
                file.writelines(parts)
            unfinished.replace(path)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
