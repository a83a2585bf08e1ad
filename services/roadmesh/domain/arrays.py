"""Arrays that may be NumPy's, or CuPy's on a GPU."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from roadmesh.domain.errors import UnavailableError

Array = NDArray[Any]


def namespace(array: Array) -> Any:
    """The module whose functions work on the array, where it lies."""
    return np if isinstance(array, np.ndarray) else sys.modules["cupy"]


def on_host(array: Array) -> Array:
    """In one block of the host's memory."""
    return np.ascontiguousarray(array if isinstance(array, np.ndarray) else array.get())


def strongest(channels: Array) -> Array:
    """The largest of three channels. NumPy's max along a last axis this short is far slower."""
    largest: Array = np.maximum(np.maximum(channels[..., 0], channels[..., 1]), channels[..., 2])
    return largest


@contextmanager
def gpu_faults() -> Iterator[None]:
    """torch, CuPy and DALI all raise RuntimeError. It is no fault of a record, which must not be given up."""
    try:
        yield
    except RuntimeError as error:
        raise UnavailableError(f"the GPU failed: {error}") from error


def resize(image: Array, size: tuple[int, int]) -> Array:
    """(H, W, 3) uint8 to (width, height), as the detector's input is made on a CPU: halved, then blended."""
    xp = namespace(image)
    levels = image.astype(np.float32)
    while levels.shape[1] >= 2 * size[0] and levels.shape[0] >= 1.8 * size[1]:
        levels = _blended(levels, (levels.shape[1] // 2, levels.shape[0] // 2))
    resized: Array = xp.rint(_blended(levels, size)).astype(np.uint8)
    return resized


def _blended(levels: Array, size: tuple[int, int]) -> Array:
    for axis, length in enumerate(size[::-1]):
        before, after, share = _taps(namespace(levels), levels.shape[axis], length, axis)
        near = levels.take(before, axis)
        levels = near + (levels.take(after, axis) - near) * share
    return levels


@lru_cache(256)
def _taps(xp: Any, source: int, length: int, axis: int) -> tuple[Array, Array, Array]:
    at = ((np.arange(length) + 0.5) * source / length - 0.5).clip(0, source - 1)
    share = (at % 1).astype(np.float32).reshape(-1, *[1] * (2 - axis))
    return xp.asarray(np.floor(at).astype(int)), xp.asarray(np.ceil(at).astype(int)), xp.asarray(share)


@dataclass(frozen=True)
class DeviceFrame:
    """A frame that stays where it was decoded. Only the parts that are cut from it come to the host."""

    array: Array
    """(H, W, 3) BGR."""
    resizer: Callable[[Array, tuple[int, int]], Array] = resize

    @property
    def shape(self) -> tuple[int, ...]:
        return self.array.shape

    @property
    def ndim(self) -> int:
        return self.array.ndim

    @gpu_faults()
    def __getitem__(self, part: Any) -> Array:
        return on_host(self.array[part])

    @gpu_faults()
    def resized(self, size: tuple[int, int]) -> Array:
        """To (width, height), still on the device."""
        return self.resizer(self.array, size)
