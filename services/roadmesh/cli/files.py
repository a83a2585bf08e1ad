"""Files that commands write."""

import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from roadmesh.cli.output import emit
from roadmesh.domain.errors import InputError
from roadmesh.domain.files import sha256_of

Out = Annotated[Path, typer.Option("--out", metavar="FILE.zip", help="The file to make.")]


def check_new(out: Path) -> None:
    """Before the export is audited. An earlier one may be the only copy of its evidence."""
    if out.exists():
        raise InputError(f"--out: {out} exists; choose another name")
    if not out.parent.is_dir():
        raise InputError(f"--out: the folder {out.parent} does not exist")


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


def save_zip(out: Path, parts: Iterable[bytes], as_json: bool) -> None:
    save(out, parts)
    row = {"file": str(out), "bytes": out.stat().st_size, "sha256": sha256_of(out)}
    emit([row], as_json, list(row))
