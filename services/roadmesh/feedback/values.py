"""Checks what a person has typed or drawn."""

import hashlib
import unicodedata

from roadmesh.domain.colors import COLORS, canonical_color
from roadmesh.domain.errors import InputError
from roadmesh.domain.labels import labels_like
from roadmesh.domain.patterns import MAX_PATTERN_CHARS
from roadmesh.privacy.finding import key_of
from roadmesh.store.cutting import Fractions, decoded, encoded, in_pixels
from roadmesh.store.ledger import Drawn
from roadmesh.v1 import feedback_pb2 as pb

LABELS = ("car", "truck", "bus", "motorcycle")
MAX_REASON_CHARS = 200
_LEAST_SIDE_PX = 8
_MARGIN = 0.25
_SLACK = 1e-4  # For sums of rounded fractions.


def plate(text: str) -> str:
    if len(text := " ".join(text.upper().split())) > MAX_PATTERN_CHARS:
        raise InputError(f"a plate may have at most {MAX_PATTERN_CHARS} characters")
    if any(unicodedata.category(character).startswith("C") for character in text):
        raise InputError("a plate cannot have control or invisible characters")
    if text:
        key_of(text)
    return text


def color(word: str) -> str:
    if word.strip() and not canonical_color(word[:100]):
        raise InputError(f"{word[:100]!r} is not a colour; use {', '.join(COLORS)}")
    return canonical_color(word[:100]) or ""


def label(word: str) -> str:
    word = " ".join(word[:100].lower().split())
    if not (found := [name for name in LABELS if word in labels_like(name)]):
        raise InputError(f"{word!r} is not a type of vehicle; use {', '.join(LABELS)}")
    return found[0]


def reason(text: str) -> str:
    if len(text := text.strip()) > MAX_REASON_CHARS:
        raise InputError(f"a reason may have at most {MAX_REASON_CHARS} characters")
    return text


def drawn(box: pb.PictureBox, jpeg: bytes) -> tuple[Drawn, bytes]:
    """With the picture to keep. Of a frame that is the box and a margin: the rest shows other vehicles."""
    x, y, width, height = asked = box.x, box.y, box.width, box.height
    if not (x >= 0 and y >= 0 and 0 < width <= 1 + _SLACK - x and 0 < height <= 1 + _SLACK - y):
        raise InputError(
            "a box is x, y, width and height as fractions of the picture, and must lie inside it"
        )
    image = decoded(jpeg)
    left, top, columns, rows = in_pixels(image, asked)
    if min(columns, rows) < _LEAST_SIDE_PX:
        raise InputError(f"the box is {columns}x{rows} pixels, and each side needs at least {_LEAST_SIDE_PX}")
    frame_ms, inner = box.frame_ms if box.HasField("frame_ms") else None, asked
    if frame_ms is not None:
        across, down = round(columns * _MARGIN), round(rows * _MARGIN)
        from_x, from_y = max(left - across, 0), max(top - down, 0)
        part = image[from_y : top + rows + down, from_x : left + columns + across]
        high, wide = part.shape[:2]
        inner = (left - from_x) / wide, (top - from_y) / high, columns / wide, rows / high
        jpeg = encoded(part)
    name = hashlib.sha256(jpeg).hexdigest()[:24]
    return Drawn(box=asked, frame_ms=frame_ms, picture=name, box_in_picture=inner), jpeg


def box_text(box: Fractions) -> str:
    return ",".join(f"{round(part, 4):g}" for part in box)
