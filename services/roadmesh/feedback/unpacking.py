"""From an exported training set's ZIP file to its folder."""

import json
import tempfile
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path

from roadmesh.domain.errors import InputError
from roadmesh.v1.feedback_pb2 import ExportTrainingSetResponse


def unpack(folder: Path, export: Callable[[], Iterable[ExportTrainingSetResponse]]) -> dict[str, object]:
    """Whole or not at all, and only for its owner. Gives what `set.json` says."""
    try:
        if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
            raise InputError(f"{folder} exists; choose a new or an empty folder")
        with tempfile.TemporaryDirectory(prefix=".roadmesh-", dir=folder.resolve().parent) as scratch:
            with Path(scratch, "set.zip").open("w+b") as file:
                file.writelines(reply.data for reply in export())
                (unfinished := Path(scratch, "set")).mkdir(mode=0o700)
                zipfile.ZipFile(file).extractall(unfinished)
            about: dict[str, object] = json.loads((unfinished / "set.json").read_text())
            unfinished.replace(folder.resolve())
    except OSError as error:
        raise InputError(f"{folder}: cannot be written: {error.strerror}") from None
    return about
