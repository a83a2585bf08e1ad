"""A photograph's file, as pixels for the models."""

import warnings
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import ExifTags, UnidentifiedImageError
from PIL import Image as pillow

from roadmesh.domain.boxes import Image
from roadmesh.domain.errors import InputError

MAX_SENT_PIXELS = 64_000_000
"""Of a picture sent to a service, where a few kilobytes of PNG could otherwise take gigabytes."""

# Pillow knows dozens more, and hands some of them to other programs.
_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "PPM", "AVIF")
_DAMAGED = (OSError, RuntimeError, SyntaxError, TypeError, ValueError, pillow.DecompressionBombError)
# Pillow's `exif_transpose` also writes the other tags again, and fails if a camera gave one a wrong type.
_TURNS: dict[object, pillow.Transpose] = {
    2: pillow.Transpose.FLIP_LEFT_RIGHT,
    3: pillow.Transpose.ROTATE_180,
    4: pillow.Transpose.FLIP_TOP_BOTTOM,
    5: pillow.Transpose.TRANSPOSE,
    6: pillow.Transpose.ROTATE_270,
    7: pillow.Transpose.TRANSVERSE,
    8: pillow.Transpose.ROTATE_90,
}


def decode_photo(file: bytes | Path, max_pixels: int | None = None) -> Image:
    """Upright, as its EXIF data says. Pillow itself refuses more than about 179 million pixels."""
    source = file if isinstance(file, Path) else BytesIO(file)
    try:
        with warnings.catch_warnings(action="ignore"), pillow.open(source, formats=_FORMATS) as photo:
            if max_pixels and photo.width * photo.height > max_pixels:
                raise InputError(
                    f"{photo.width}x{photo.height} is more than {max_pixels:,} pixels; scale it down"
                )
            photo.load()  # Turns a TIFF upright, and drops its tag.
            turn = _TURNS.get(photo.getexif().get(ExifTags.Base.Orientation))
            upright = photo if turn is None else photo.transpose(turn)
            if upright.mode.startswith("I;16"):  # Pillow would clip these to white.
                upright = pillow.fromarray((np.asarray(upright) >> 8).astype(np.uint8))
            return np.ascontiguousarray(np.asarray(upright.convert("RGB"))[..., ::-1])
    except UnidentifiedImageError:
        size = file.stat().st_size if isinstance(file, Path) else len(file)
        cause = "not a picture; use JPEG, PNG, WebP, TIFF or BMP" if size else "the file is empty"
        raise InputError(cause) from None
    except _DAMAGED as error:
        raise InputError(getattr(error, "strerror", None) or str(error)) from None
