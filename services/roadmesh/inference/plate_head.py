"""A small network that corrects the text reader's scores for plates. `python -m training` makes its weights.

PP-OCR learnt from prose, so it expects a letter among letters, and reads emblems and frames as characters.
"""

import string
from pathlib import Path

import numpy as np

from roadmesh.domain.boxes import Floats

ALPHABET = string.digits + string.ascii_uppercase + "ÄÖÜÅÆØČĆŠŽ"
FEATURES = {"shapes": ("p2o.pd_op.pool2d.1.0", 384), "context": ("p2o.pd_op.add.78.0", 120)}
"""The reader's inner tensors that the head looks at, with their names in its graph and their channels."""
WEIGHTS = Path(__file__).with_suffix(".npz")
REACH = 2
"""Steps to either side."""

# The head tells shapes apart. Between O and 0, or A and Ä, the reader's choice stands.
TO_SHAPE = str.maketrans("OIÄÖÜÅÆØČĆŠŽ", "01A0UAA0CCSZ")
SHAPES = sorted(set(ALPHABET.translate(TO_SHAPE)))
_SHAPE_OF = np.array([[c.translate(TO_SHAPE) == shape for shape in SHAPES] for c in ALPHABET], np.float32)
_FLOOR = 1e-4
_TIE_BREAK = np.array([1e-8 if c in SHAPES else 0 for c in ALPHABET], np.float32)
# It has seen only drawn plates, so the reader keeps an equal say.
_SAY = 0.5


def shape_scores(letters: Floats) -> Floats:
    """From (T, ALPHABET) probabilities to the logarithms of those of each shape, and then of none."""
    shapes = letters @ _SHAPE_OF
    scores: Floats = np.log(np.column_stack([shapes, (1 - shapes.sum(axis=1)).clip(0)]) + _FLOOR)
    return scores


def by_step(features: list[Floats]) -> Floats:
    """From the (channels, 1, T) tensors of FEATURES to (T, channels)."""
    return np.hstack([tensor[:, 0].T for tensor in features])


class PlateHead:
    def __init__(self) -> None:
        with np.load(WEIGHTS) as stored:
            self._weights = {name: stored[name].astype(np.float32) for name in stored}

    def corrected(self, letters: Floats, features: list[Floats]) -> Floats:
        """(T, ALPHABET) probabilities, in and out. What a step lacks of 1 is that of no character."""
        own = np.pad(self._layer("step", by_step(features)).clip(0), ((REACH, REACH), (0, 0)))
        near = np.lib.stride_tricks.sliding_window_view(own, 2 * REACH + 1, axis=0).reshape(len(letters), -1)
        stock = shape_scores(letters)
        learnt = self._layer("out", self._layer("near", near).clip(0)) + self._weights["trust"] * stock
        scores = _SAY * learnt + (1 - _SAY) * stock
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        shapes = odds[:, :-1] / odds.sum(axis=1, keepdims=True)
        shares = letters + _TIE_BREAK
        corrected: Floats = shares * ((shapes / (shares @ _SHAPE_OF)) @ _SHAPE_OF.T)
        return corrected

    def _layer(self, name: str, values: Floats) -> Floats:
        # NumPy would wake its pool of threads, which then spin.
        product = np.einsum("ti,oi->to", values, self._weights[f"{name}.weight"])
        summed: Floats = product + self._weights[f"{name}.bias"]
        return summed
