"""Checks a bundle against its own lists, as a ZIP file or unpacked. Nothing is extracted."""

import hashlib
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO

from pydantic import ValidationError

from roadmesh.cases.manifest import MANIFEST, SUMS, Manifest
from roadmesh.domain.errors import InputError
from roadmesh.domain.times import parse_time

_MAX_LIST_BYTES = 100_000_000
_PART_BYTES = 2**20
_UNREADABLE = (OSError, EOFError, zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError)

Members = list[tuple[str, Callable[[], IO[bytes]]]]


@dataclass
class Verdict:
    files: int
    manifest_sha256: str = ""
    made_ms: int = 0
    faults: list[tuple[str, str]] = field(default_factory=list)
    """Each is a file and what is wrong with it."""


def verify(path: Path) -> Verdict:
    with _opened(path) as members:
        found, verdict = dict(members), Verdict(len(members))
        if MANIFEST not in found and SUMS not in found:
            raise InputError(f"{path}: is not a case's bundle; it has neither {MANIFEST} nor {SUMS}")
        if (manifest := _manifest(found, verdict)) is None:
            return verdict
        hashes = {name: one.sha256 for name, one in manifest.files.items()} | {
            MANIFEST: verdict.manifest_sha256
        }
        sums = "".join(f"{sha256}  {name}\n" for name, sha256 in hashes.items()).encode()
        expected = {name: (one.sha256, one.size_bytes) for name, one in manifest.files.items()}
        expected[SUMS] = hashlib.sha256(sums).hexdigest(), len(sums)
        for name, (sha256, size_bytes) in expected.items():
            if name not in found:
                verdict.faults.append((name, "missing"))
            elif _hash(found[name], size_bytes) != sha256:
                verdict.faults.append(
                    (name, f"does not agree with {MANIFEST}" if name == SUMS else "changed")
                )
        for name, count in Counter(name for name, _ in members).items():
            if count > 1 or not (name in expected or name == MANIFEST):
                verdict.faults.append((name, "added"))
    return verdict


def _manifest(found: dict[str, Callable[[], IO[bytes]]], verdict: Verdict) -> Manifest | None:
    if MANIFEST not in found:
        verdict.faults.append((MANIFEST, "missing"))
        return None
    try:
        with found[MANIFEST]() as file:
            content = file.read(_MAX_LIST_BYTES)
        verdict.manifest_sha256 = hashlib.sha256(content).hexdigest()
        manifest = Manifest.model_validate_json(content)
        verdict.made_ms = parse_time(manifest.made)
    except (*_UNREADABLE, ValidationError, InputError):
        verdict.faults.append((MANIFEST, "changed, or from a newer roadmesh"))
        return None
    return manifest


def _hash(opener: Callable[[], IO[bytes]], size_bytes: int) -> str | None:
    """It stops past the size that is listed, so that a member cannot unpack without end."""
    hashed = hashlib.sha256()
    try:
        with opener() as file:
            while size_bytes >= 0 and (part := file.read(_PART_BYTES)):
                hashed.update(part)
                size_bytes -= len(part)
    except _UNREADABLE:
        return None
    return None if size_bytes else hashed.hexdigest()


@contextmanager
def _opened(path: Path) -> Iterator[Members]:
    if path.is_dir():
        files = sorted(one for one in path.rglob("*") if one.is_symlink() or not one.is_dir())
        yield _unwrapped([(one.relative_to(path).as_posix(), partial(_regular, one)) for one in files])
        return
    try:
        archive = zipfile.ZipFile(path) if path.is_file() or not path.exists() else None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        archive = None
    if archive is None:
        raise InputError(f"{path}: is neither a folder nor a ZIP file, or has been cut short")
    with archive:
        files_inside = (one for one in archive.infolist() if one.file_size or not one.is_dir())
        yield _unwrapped([(one.filename, partial(archive.open, one)) for one in files_inside])


def _regular(path: Path) -> IO[bytes]:
    if path.is_symlink() or not path.is_file():
        raise OSError
    return path.open("rb")


def _unwrapped(members: Members) -> Members:
    """One that was unpacked and packed again lies in a folder of its own."""
    roots = [name.removesuffix(MANIFEST) for name, _ in members if f"/{name}".endswith(f"/{MANIFEST}")]
    root = min(roots, key=len, default="")
    return [
        (name.removeprefix(root) if name.startswith(root) else f"../{name}", opener)
        for name, opener in members
    ]
