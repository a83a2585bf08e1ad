"""What counts and journeys need of many sightings, as columns."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Kind(NamedTuple):
    """What many sightings have in common."""

    camera: str | None
    label: str | None
    mobile: bool
    parked: bool | None
    """Its direction is `stationary`. None where it has no direction."""


class Facts(NamedTuple):
    """Sightings in no order. Each array is (N,)."""

    vehicle: NDArray[np.int64]
    """Throughout one read, equal exactly where vehicle keys are. Negative where there is no plate.

    Its size is under 2**43, so that a grid cell's number fits beside it.
    """
    time_ms: NDArray[np.int64]
    last_seen_ms: NDArray[np.int64]
    lat: NDArray[np.float64]
    lon: NDArray[np.float64]
    kind: NDArray[np.int64]
    """Indexes `kinds`, and means the same throughout one read. `kinds` may list others, even hidden ones."""
    kinds: Sequence[Kind]
    plate_key: Callable[[int], str]
    """Of a `vehicle` that has a plate. It works after the read too."""
