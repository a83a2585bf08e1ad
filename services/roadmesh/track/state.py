"""What is remembered of one object."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from roadmesh.domain.boxes import Floats
from roadmesh.track.candidates import Flags

LOST_PATIENCE_MS = 3000
_UNCONFIRMED_PATIENCE_MS = 500
_PARKED_PATIENCE_MS = 30_000
_PARKED_AFTER_MS = 1000

# In log odds above those of an indifferent detection: two at 0.9, four at 0.8 or eight at 0.7.
_CONFIRMING_EVIDENCE = 3.5
_INDIFFERENT = 0.6
_LEAST_CONFIDENCE, _MOST_CONFIDENCE = 0.3, 0.95


@dataclass
class Track:
    """Its arrays are replaced, never written to, as they may be views of arrays that tracks share."""

    key: str
    kind: str
    mean: Floats
    """(8,) the filter's state at `seen_ms`."""
    covariance: Floats
    box: Floats
    """(4,) its last detection."""
    cut: Flags
    """(4,) the edges of that box beyond which the object may have gone on."""
    seen_ms: int
    rest: Floats
    """(4,) the box where it has stood since `rest_ms`."""
    rest_ms: int
    confidence: float
    """A running mean of its detections'."""
    evidence: float = 0.0
    confirmed: bool = False
    missed: bool = False
    """It had no detection in the last frame."""

    @property
    def parked(self) -> bool:
        return self.confirmed and self.seen_ms - self.rest_ms >= _PARKED_AFTER_MS

    def patience_ms(self, view_moving: bool = False) -> int:
        """How long it may go undetected. In a moving view, no place is kept for a parked vehicle."""
        if self.parked and not view_moving:
            return _PARKED_PATIENCE_MS
        return LOST_PATIENCE_MS if self.confirmed else _UNCONFIRMED_PATIENCE_MS

    def credit(self, confidence: float) -> None:
        """Counts a fresh detection. One alone is never enough, and weak ones count against."""
        self.confidence = (self.confidence + confidence) / 2
        chance = min(max(confidence, _LEAST_CONFIDENCE), _MOST_CONFIDENCE)
        self.evidence = max(self.evidence + _log_odds(chance) - _log_odds(_INDIFFERENT), 0)
        self.confirmed |= self.evidence >= _CONFIRMING_EVIDENCE

    def to_json(self) -> dict[str, Any]:
        return {name: v.tolist() if isinstance(v, np.ndarray) else v for name, v in vars(self).items()}

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Self:
        fields: dict[str, Any] = {
            name: np.array(v) if isinstance(v, list) else v for name, v in values.items()
        }
        return cls(**fields)


def _log_odds(chance: float) -> float:
    return math.log(chance / (1 - chance))
