"""A photograph's file, as pixels for the models."""

import warnings
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image as pillow
from PIL import ImageOps, UnidentifiedImageError

from roadmesh.domain.boxes import Image
from roadmesh.domain.errors import InputError

MAX_SENT_PIXELS = 64_000_000
"""Of a picture sent to a service, where a few kilobytes of PNG could otherwise take gigabytes."""

# Pillow knows dozens more, and hands some of them to other programs.
_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "PPM", "AVIF")


def decode_photo(file: bytes | Path, max_pixels: int | None = None) -> Image:
    """Upright, as its EXIF data says. Pillow itself refuses more than about 179 million pixels."""
    source = file if isinstance(file, Path) else BytesIO(file)
    try:
        with warnings.catch_warnings(action="ignore"), pillow.open(source, formats=_FORMATS) as photo:
            if max_pixels and photo.width * photo.height > max_pixels:
                raise InputError(
                    f"{photo.width}x{photo.height} is more than {max_pixels:,} pixels; scale it down"
                )
            upright = ImageOps.exif_transpose(photo)
            if upright.mode.startswith("I;16"):  # Pillow would clip these to white.
                upright = pillow.fromarray((np.asarray(upright) >> 8).astype(np.uint8))
            return np.ascontiguousarray(np.asarray(upright.convert("RGB"))[..., ::-1])
    except UnidentifiedImageError:
        size = file.stat().st_size if isinstance(file, Path) else len(file)
        cause = "not a picture; use JPEG, PNG, WebP, TIFF or BMP" if size else "the file is empty"
        raise InputError(cause) from None
    except (OSError, SyntaxError, ValueError, pillow.DecompressionBombError) as error:
        raise InputError(getattr(error, "strerror", None) or str(error)) from None
