"""The permuterm index: a plate is filed under each rotation of its key, with a mark where it ends.

Any known stretch of a plate then begins one of its rotations. Codes are part of the stored format.
"""

import re
import zlib
from functools import lru_cache

from roadmesh.domain.patterns import Pattern

_END = "$"
_CODE_BYTES = 5
_LONGEST = 32
_ALL_LONGER = b"\0"
_LAST_BYTE = b"\xff"

Slice = tuple[bytes, bytes]
"""The first and last code of a range."""


def codes(key: str) -> set[bytes]:
    if len(key) > _LONGEST:
        return {_ALL_LONGER}
    twice = _code(key + _END) * 2
    return {twice[start : start + min(len(key) + 1, _CODE_BYTES)] for start in range(len(key) + 1)}


def slices_like(pattern: Pattern) -> set[Slice]:
    runs = re.split(r"[?*]", pattern.glob)
    # A pattern covers the whole key, so its last run leads round to its first.
    stretches = [*runs[1:-1], runs[-1] + _END + runs[0]] if runs[1:] else [runs[0] + _END]
    best = max(stretches, key=lambda stretch: (len(stretch.replace(_END, "")), len(stretch)))
    return {_starting(best), (_ALL_LONGER, _ALL_LONGER)}


def slices_near(key: str) -> set[Slice]:
    """An edit touches at most two neighbours, so what lies on one side of the middle character is intact."""
    middle = len(key) // 2
    found = {_starting(_END + key[:middle]), _starting(key[middle + 1 :] + _END)}
    return found | {(_ALL_LONGER, _ALL_LONGER)} if len(key) >= _LONGEST else found


def _starting(stretch: str) -> Slice:
    code = _code(stretch[:_CODE_BYTES])
    return code, code + _LAST_BYTE * _CODE_BYTES


def _code(text: str) -> bytes:
    """A byte for each character, so that keys, tombstones and the servers' logs spell out no plate."""
    return bytes(map(_byte, text))


@lru_cache(4096)
def _byte(character: str) -> int:
    return zlib.crc32(character.encode()) % 255 + 1
