"""Pictures from which the quantiser learns the ranges of a network's activations.

They are drawn, so that preparing a model needs no data set and gives everyone the same weights. Overlapping
shapes whose sizes follow a power law ("dead leaves") have the edge and contrast statistics of photographs.
"""

import cv2
import numpy as np

from roadmesh.domain.boxes import Image

_SHAPES = 4000


def calibration_picture(seed: int, width: int, height: int) -> Image:
    rng = np.random.default_rng(seed)
    picture = np.full((height, width, 3), 128, np.uint8)
    radii = 3 / np.sqrt(rng.uniform(1 / 60**2, 1, _SHAPES))
    radii[:40] = rng.uniform(30, 160, 40)  # Sky, road and walls.
    contrast, saturation = rng.uniform(40, 90), rng.uniform(5, 40)
    for radius in radii[: rng.integers(300, _SHAPES)]:
        color = (rng.normal(120, contrast) + rng.normal(0, saturation, 3)).clip(0, 255).tolist()
        centre = (rng.uniform(0, width), rng.uniform(0, height))
        outline = (
            centre,
            (2 * radius, radius * rng.uniform(0.2, 2)),
            rng.choice([0, 90, rng.uniform(0, 180)]),
        )
        if rng.random() < 0.5:
            cv2.ellipse(picture, outline, color, cv2.FILLED, cv2.LINE_AA)
        else:
            cv2.fillConvexPoly(picture, cv2.boxPoints(outline).astype(np.int32), color, cv2.LINE_AA)
    blurred = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.3, 1.2))
    noisy: Image = (blurred + rng.normal(0, rng.uniform(1, 6), (height, width, 1))).clip(0, 255)
    return noisy.astype(np.uint8)
