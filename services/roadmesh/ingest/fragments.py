"""Lets FFmpeg read a fragmented MP4 beyond damage, where it would stop without a word."""

import mmap
import os
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

_BOX = struct.Struct(">I4s")
# The head of a fragment's first child, which is always this long.
_FRAGMENT_HEADER = _BOX.pack(16, b"mfhd")


class Mended(mmap.mmap):
    """A file with some bytes changed in memory. PyAV takes a container's name from `name`."""

    name: str


def mended(path: Path) -> Mended | None:
    """With each damaged stretch marked as free space, up to the next fragment. None if there is none."""
    with path.open("rb") as file:
        if not (stretches := list(_damaged(file))):
            return None
        view = Mended(file.fileno(), 0, access=mmap.ACCESS_COPY)
    view.name = str(path)
    for start, end in stretches:
        _BOX.pack_into(view, start, min(end - start, 2**32 - 1), b"free")
    return view


def _damaged(file: BinaryIO) -> Iterator[tuple[int, int]]:
    """Each begins where the last whole fragment ends."""
    at, whole_to, is_fragmented, file_bytes = 0, 0, False, os.fstat(file.fileno()).st_size
    while at + _BOX.size <= file_bytes:
        file.seek(at)
        size, kind = _BOX.unpack(file.read(_BOX.size))
        size = int.from_bytes(file.read(8)) if size == 1 else size
        if kind.isalnum() and _BOX.size <= size <= file_bytes - at:
            is_fragmented |= kind == b"moof"
            at += size
            whole_to = whole_to if kind == b"moof" else at
            continue
        if not is_fragmented:
            return
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            at = data.find(_FRAGMENT_HEADER, at + 2 * _BOX.size) - _BOX.size
        if at < 0:
            return
        yield whole_to, at
        whole_to = at
