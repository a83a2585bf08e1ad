"""Sightings and their crops as a ZIP file, which is streamed and never held whole."""

import hashlib
import io
import json
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any
from urllib.parse import quote

from roadmesh.domain.sheets import csv_lines
from roadmesh.domain.sighting import Sighting, sighting_row

File = tuple[str, Iterable[bytes]]
"""Its name and its parts."""

_PART_BYTES = 256 * 1024


def zipped(files: Iterable[File]) -> Iterator[bytes]:
    """The last member is SHA256SUMS, which `sha256sum -c` checks."""
    out, sums = _Outlet(), []
    with zipfile.ZipFile(out, "w") as archive:
        for name, parts in files:
            hashed = hashlib.sha256()
            with archive.open(_member(name), "w") as member:
                for part in parts:
                    hashed.update(part)
                    member.write(part)
                    yield from out.parts(at_least=_PART_BYTES)
            sums.append(f"{hashed.hexdigest()}  {name}\n")
        archive.writestr(_member("SHA256SUMS"), "".join(sums))
    yield from out.parts(at_least=1)


def sighting_files(
    sightings: Sequence[Sighting], crop_of: Callable[[str], bytes | None], folder: str = ""
) -> Iterator[File]:
    cropped = {}
    for sighting in sightings:
        if crop := crop_of(sighting.id):
            cropped[sighting.id] = f"crops/{quote(sighting.id, safe='')}.jpg"
            yield folder + cropped[sighting.id], [crop]
    rows = [{**sighting_row(one), "crop": cropped.get(one.id)} for one in sightings]
    yield f"{folder}sightings.csv", map(str.encode, csv_lines(rows))
    yield json_file(f"{folder}sightings.json", rows)


def json_file(name: str, value: object) -> File:
    return name, map(str.encode, json.JSONEncoder(indent=1, ensure_ascii=False).iterencode(value))


def _member(name: str) -> zipfile.ZipInfo:
    member = zipfile.ZipInfo(name, time.localtime()[:6])
    # Java's streaming reader takes no stored member whose size follows it, so JPEGs are deflated too.
    member.compress_type, member.external_attr = zipfile.ZIP_DEFLATED, 0o100600 << 16
    return member


class _Outlet(io.RawIOBase):
    def __init__(self) -> None:
        self._waiting = bytearray()

    def write(self, data: Any) -> int:
        self._waiting += data
        return len(data)

    def parts(self, at_least: int) -> Iterator[bytes]:
        while len(self._waiting) >= at_least:
            yield bytes(self._waiting[:_PART_BYTES])
            del self._waiting[:_PART_BYTES]
