"""What each preset trades. docs/performance.md has their measured effects."""

from typing import Literal, NamedTuple

Preset = Literal["fast", "balanced", "accurate"]


class Effort(NamedTuple):
    sample_fps: float
    input_pixels: int
    """Of the detector's input, unless the model takes only one size."""


INPUT_PIXELS = 640 * 384
EFFORTS: dict[Preset, Effort] = {
    "fast": Effort(3, INPUT_PIXELS),
    "balanced": Effort(5, INPUT_PIXELS),
    "accurate": Effort(8, 832 * 480),
}
