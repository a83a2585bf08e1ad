"""NumPy's own ways of doing these cost a sixth of a plate's reading, on pictures this small."""

from collections.abc import Sequence

import numpy as np

from roadmesh.domain.boxes import Floats, Image


def percentiles(values: Image, percents: Sequence[float]) -> list[float]:
    ordered = np.sort(values, axis=None, kind="stable" if values.dtype == np.uint8 else None)
    return [float(_at(ordered, percent)) for percent in percents]


def percentile_along(values: Image, percent: float, axis: int) -> Floats:
    return _at(np.sort(values, axis=axis).swapaxes(0, axis), percent)


def _at(ordered: Image, percent: float) -> Floats:
    index, share = divmod(percent / 100 * (len(ordered) - 1), 1)
    between: Floats = (1 - share) * ordered[int(index)] + share * ordered[int(index) + (share > 0)]
    return between
